import sqlite3
from contextlib import closing

import pytest

from ghostroom_rules.store import Store
from ghostroom_shared.problems import Problem


def test_a_file_from_a_newer_release_is_refused(tmp_path):
    Store(tmp_path).database.dispose()
    with closing(sqlite3.connect(tmp_path / "rules.db")) as file, file:
        file.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Problem, match="newer Ghostroom"):
        Store(tmp_path)


def test_a_file_that_is_no_database_is_reported_and_left_alone(tmp_path):
    (tmp_path / "rules.db").write_text("shopping list " * 100)
    with pytest.raises(Problem, match="Cannot open"):
        Store(tmp_path)
    assert (tmp_path / "rules.db").read_text() == "shopping list " * 100


def test_any_folder_name_will_do(tmp_path):
    folder = tmp_path / "100% Spaß? #1: a b"
    folder.mkdir()
    assert Store(folder).head == 0
    assert (folder / "rules.db").is_file()

import os
import shutil
import tracemalloc
from zipfile import ZIP_BZIP2, ZipFile

import pytest

from ghostroom_ops.cli.backups import back_up_to, restore_from
from ghostroom_shared.errors import Problem
from tests.support.backups import Parts, first_release, listing

DAMAGED, FOREIGN, NEWER = "damaged or incomplete", "not a Ghostroom backup", "newer Ghostroom"


@pytest.fixture
def must_refuse(folder, tmp_path):
    def must_refuse(file, saying):
        before = listing(folder)
        for data_dir in (folder, tmp_path / "new" / "room"):
            with pytest.raises(Problem, match=f"^Nothing was restored from .*{saying}[^\n]*$"):
                restore_from(file, data_dir)
        assert listing(folder) == before
        assert set(tmp_path.iterdir()) <= {folder, file}

    return must_refuse


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        (lambda content: b"", FOREIGN),
        (lambda content: b"truth,dare,penalty\n", FOREIGN),
        (lambda content: content[:100], DAMAGED),
        (lambda content: content[: len(content) // 2], DAMAGED),
        (lambda content: content[:-1], DAMAGED),
        (lambda content: content[:9000] + bytes([content[9000] ^ 1]) + content[9001:], DAMAGED),
        (lambda content: content.replace(b"\n", b"\r\n"), DAMAGED),
        # Sent as text, with a line's end in the first member's checksum, so that its name moves.
        (lambda content: (content[:14] + b"\n" + content[15:]).replace(b"\n", b"\r\n"), DAMAGED),
        (lambda content: (content[:14] + b"\r\n" + content[16:-1]).replace(b"\r\n", b"\n"), DAMAGED),
    ],
)
def test_a_file_that_is_cut_short_or_garbled_is_refused(must_refuse, backup, tmp_path, change, saying):
    (tmp_path / "file").write_bytes(change(backup.read_bytes()))
    must_refuse(tmp_path / "file", saying)


def test_another_zip_a_pipe_and_a_missing_file_are_refused(must_refuse, tmp_path):
    must_refuse(file := tmp_path / "file", "no such file")
    os.mkfifo(file)
    must_refuse(file, "no such file")
    file.unlink()
    for name in ("holiday.jpg", "not-ghostroom.json"):
        with ZipFile(file, "w") as archive:
            archive.writestr(name, "sand")
        must_refuse(file, FOREIGN)


def renamed(parts):
    parts.members["dashboard.db"] = parts.members["dashboard.db"].replace(b"Mia", b"Max")


def miscounted(parts):
    parts.put("bridge", (bridge := parts.members["bridge.db"])[:36] + b"\0\0\0\7" + bridge[40:])


CHANGES = [
    (NEWER, lambda parts: parts.manifest.update(format=2, databases=None)),
    (NEWER, lambda parts: parts.manifest["databases"]["deck"].update(revision="9999")),
    (NEWER, lambda parts: parts.run("deck", "UPDATE alembic_version SET version_num = '9999'")),
    ("has been changed", renamed),
    ("integrity check", miscounted),
    ("what it says", lambda parts: parts.manifest["counts"].update(games=3)),
    ("too long", lambda parts: parts.manifest.update(padding=" " * 2**20)),
    (DAMAGED, lambda parts: parts.manifest.update(device_port=70000)),
    (DAMAGED, lambda parts: parts.manifest.update(taken="9999-12-31T23:59:59-12:00")),
    ("files that it lists", lambda parts: parts.members.pop("deck.db")),
    ("files that it lists", lambda parts: parts.members.update({"../rules.db": b"boo"})),
    ("files that it lists", lambda parts: parts.manifest["databases"]["deck"].update(size=4096)),
    ("deck.db is missing", lambda parts: parts.drop("deck")),
    ("not a whole database", lambda parts: parts.put("deck", bytes(2**22))),
    ("not a whole database", lambda parts: parts.put("deck", parts.members["deck.db"] + bytes(2**22))),
    ("tables that it should", lambda parts: parts.run("deck", "DROP TABLE bans")),
    ("tables that it should", lambda parts: parts.run("deck", "CREATE TABLE more (boo)")),
    ("no such table", lambda parts: parts.run("deck", "DROP TABLE alembic_version")),
    ("a view", lambda parts: parts.run("deck", "CREATE VIEW boo AS SELECT 1")),
    ("a trigger", lambda parts: parts.run("rules", "CREATE TRIGGER boo UPDATE ON room BEGIN SELECT 1; END")),
    ("other code", lambda parts: parts.run("deck", "CREATE INDEX boo ON bans (length(card))")),
    ("other code", lambda parts: parts.run("deck", "CREATE INDEX boo ON bans (card) WHERE(card > 1)")),
    ("other code", lambda parts: parts.run("deck", "ALTER TABLE bans ADD boo AS (1)")),
    ("other code", lambda parts: parts.run("deck", "ALTER TABLE bans ADD boo check(1)")),
    ("another room", lambda parts: parts.run("deck", "UPDATE games SET id = 'boo' || id")),
    ("yet to read", lambda parts: parts.run("deck", "UPDATE cursor SET position = 0")),
    (
        "rules.db holds something",
        lambda parts: parts.run("rules", "UPDATE entries SET entry = '{}' WHERE rowid = 2"),
    ),
    ("more of the log", lambda parts: parts.run("scoring", "UPDATE cursor SET position = 99999")),
    ("there once", lambda parts: parts.run("deck", "INSERT INTO cursor VALUES (0)")),
    ("rows that it does not have", lambda parts: parts.run("dashboard", "DELETE FROM games")),
    ("is garbled", lambda parts: parts.run("rules", "UPDATE entries SET entry = '{' WHERE rowid = 2")),
    ("rules.db holds something", lambda parts: parts.run("rules", "UPDATE states SET state = '{}'")),
    ("bridge.db holds something", lambda parts: parts.run("bridge", "INSERT INTO signing_key VALUES (1, 1)")),
    ("dashboard.db holds something", lambda parts: parts.run("dashboard", "DELETE FROM pin")),
    ("dashboard.db holds something", lambda parts: parts.run("dashboard", "DELETE FROM household")),
]


@pytest.mark.parametrize(("saying", "change"), CHANGES)
def test_a_tampered_newer_or_inconsistent_backup_is_refused(must_refuse, backup, tmp_path, saying, change):
    change(parts := Parts(backup))
    must_refuse(parts.write(tmp_path / "file"), saying)


def test_a_member_that_is_there_twice_or_packed_in_another_way_is_refused(must_refuse, backup, tmp_path):
    parts = Parts(backup)
    must_refuse(parts.write(tmp_path / "file", ("deck.db", parts.members["deck.db"])), "files that it lists")
    must_refuse(parts.write(tmp_path / "file", compression=ZIP_BZIP2), "another way")


def test_an_older_backup_that_lacks_a_table_is_refused(must_refuse, tmp_path_factory, tmp_path):
    back_up_to(tmp_path / "file", first_release(tmp_path_factory.mktemp("old")))
    (parts := Parts(tmp_path / "file")).run("deck", "DROP TABLE seen")
    must_refuse(parts.write(tmp_path / "file"), "tables that it should")


def test_a_zip_with_an_endless_directory_is_not_read_into_memory(must_refuse, backup, tmp_path):
    file = Parts(backup).write(tmp_path / "file", *((f"{number:60000}", "") for number in range(200)))
    tracemalloc.start()
    try:
        must_refuse(file, DAMAGED)
        assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 4
    finally:
        tracemalloc.stop()


def test_a_restore_that_would_not_fit_is_refused(must_refuse, backup, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    must_refuse(backup, "not enough space")


def test_a_backup_that_was_unzipped_and_zipped_again_is_accepted(backups, backup, tmp_path):
    with ZipFile(backup) as ours, ZipFile(tmp_path / "file", "w") as theirs:
        for name in sorted(ours.namelist()):
            theirs.writestr(name, ours.read(name))
    assert backups.examine(tmp_path / "file").games == 2

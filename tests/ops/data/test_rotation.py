import shutil
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from ghostroom_deck import store as deck_store
from ghostroom_ops.cli.files import export_pack
from ghostroom_ops.data import backup as taking
from ghostroom_ops.data.access import open_database, open_history
from ghostroom_ops.data.automatic import AutomaticBackups
from ghostroom_ops.data.backup import LATEST, STRIDES, numbers_to_keep
from ghostroom_ops.data.backup_store import FolderBackupStore
from ghostroom_ops.data.folder import process_lock
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.errors import Problem
from tests.support.backups import Parts, first_release, rows, scribble, sql, upgraded
from tests.support.logins import enrol
from tests.support.room import Room


def free(monkeypatch, megabytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * 2**20))


def test_an_idle_room_writes_nothing_even_after_a_restart(tmp_path):
    for _ in range(2):
        with closing(Room(tmp_path)) as room:
            automatic = AutomaticBackups(tmp_path)
            automatic.look()
            written = {
                path: path.stat().st_mtime_ns for path in tmp_path.rglob("*") if "-shm" not in path.name
            }
            room.wait(60)
            automatic.look()
            assert {path: path.stat().st_mtime_ns for path in written} == written
    assert [backup.occasion for backup in FolderBackupStore(tmp_path).kept()] == ["automatic"]


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: sql(folder, "rules", "INSERT INTO entries VALUES (NULL, '{}', 'new', '{}')"),
        lambda folder: sql(folder, "dashboard", "UPDATE players SET stays_seated = 1"),
        lambda folder: sql(folder, "deck", "INSERT INTO bans VALUES ('boo')"),
        lambda folder: enrol(folder, "pad-1"),
        lambda folder: (folder / "device.port").write_text("8888"),
    ],
)
def test_whatever_the_family_changes_is_backed_up(folder, backups, change):
    automatic = AutomaticBackups(folder)
    automatic.look()
    change(folder)
    automatic.look()
    assert len(backups.kept()) == 2


def test_a_backup_that_has_rotted_is_passed_over_and_made_again(folder, backups):
    good, rotten = backups.take(), backups.take().file
    rotten.write_bytes((content := rotten.read_bytes())[:9000] + bytes(50) + content[9050:])
    assert backups.newest_good() == good
    AutomaticBackups(folder).look()
    assert backups.newest_good().occasion == "automatic"


def test_an_automatic_backup_waits_for_plenty_of_space(folder, backups, monkeypatch, caplog):
    automatic = AutomaticBackups(folder)
    free(monkeypatch, 150)
    automatic.look()
    assert (backups.kept(), "not enough space" in caplog.text) == ([], True)
    free(monkeypatch, 250)
    automatic.look()
    assert len(backups.kept()) == 1


def test_a_damaged_room_is_reported_once_and_not_copied_again_and_again(folder, backups, caplog):
    scribble(folder / "deck.db")
    automatic = AutomaticBackups(folder)
    automatic.look()
    automatic.look()
    assert (backups.kept(), caplog.text.count("deck.db")) == ([], 1)


def test_rotation_goes_by_number_and_occasion_whatever_the_date(folder, backups, monkeypatch):
    years = iter([2030, 2029, 1970, 2028, 1999, 2027, 1971])
    monkeypatch.setattr(
        taking, "datetime", SimpleNamespace(now=lambda _: datetime(next(years), 1, 1, tzinfo=UTC))
    )
    backups.take("before_upgrade")
    (mine := folder / "backups" / "mine.ghostroom").touch()
    for _ in range(6):
        backups.take()
    assert [backup.taken.year for backup in backups.kept()] == [1971, 2027, 1999, 2028, 2030]
    assert mine.exists()


def test_ten_automatic_backups_at_most_reach_far_back():
    kept = []
    for number in range(1, 1000):
        kept = sorted(numbers_to_keep([number, *kept], STRIDES), reverse=True)
        assert len(kept) <= 10
        assert kept[:LATEST] == list(range(number, 0, -1))[:LATEST]
        assert kept[-1] <= max(1, number - 128)


@pytest.fixture
def old(tmp_path):
    return first_release(tmp_path / "old")


def export(folder):
    with open_history(folder):
        pass


@pytest.mark.parametrize("command", [export, lambda folder: export_pack("everyone", folder)])
def test_a_command_backs_up_the_whole_room_once_before_it_migrates(old, evening, command):
    revisions = {service: sql(old, service, "SELECT * FROM alembic_version")[0][0] for service in SERVICES}
    command(old)
    with open_database("bridge", upgraded(old)):
        (backup,) = FolderBackupStore(old).kept()
    assert backup.occasion == "before_upgrade"
    assert {
        name: each["revision"] for name, each in Parts(backup.file).manifest["databases"].items()
    } == revisions
    assert rows(old) == rows(evening)


def test_setting_up_a_device_backs_up_before_it_migrates(folder, backups):
    sql(folder, "bridge", "DROP TABLE accounts")
    sql(folder, "bridge", "UPDATE alembic_version SET version_num = '0003'")
    with open_database("bridge", folder):
        assert [backup.occasion for backup in backups.kept()] == ["before_upgrade"]


def test_without_a_backup_nothing_is_migrated(old, monkeypatch):
    before = rows(old)
    free(monkeypatch, 1)
    with pytest.raises(Problem, match=r"have not been upgraded.*not enough space"):
        export(old)
    assert rows(old) == before


def test_nothing_is_migrated_under_an_older_release_that_still_runs(old):
    before = rows(old)
    with process_lock(old, "scoring service"), pytest.raises(Problem, match="already running"):
        export(old)
    assert rows(old) == before


def test_a_migration_that_keeps_failing_does_not_rotate_out_the_backup_from_before(old, monkeypatch):
    def fail(_):
        raise Problem("No.")

    monkeypatch.setattr(deck_store, "Store", fail)
    for _ in range(LATEST + 2):
        with pytest.raises(Problem, match="No"):
            export(old)
    assert FolderBackupStore(old).kept()[-1].file.name == "000001-before_upgrade.ghostroom"

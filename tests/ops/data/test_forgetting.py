"""Forgetting a player holds for everything that the room keeps."""

import shutil
import threading
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest

from ghostroom_dashboard.system.backups import Backups
from ghostroom_ops.data import archive
from ghostroom_ops.data.backup_store import FolderBackupStore
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.amendments import AmendRequest, ForgetPlayer
from ghostroom_shared.contracts.commands import StartGame, StopGame
from tests.support.backups import holding, listing, restored, scribble, with_a_safe
from tests.support.family import gather, play_to_a_win, player_of
from tests.support.parent import Parent
from tests.support.room import Room

NAME = "Zebulon"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    with closing(Room(folder)) as room:
        tv, _ = gather(room, "finger")
        phones = [tv.phone("his", NAME), tv.phone("hers", "Mia")]
        tv.act("start_game")
        play_to_a_win(tv, phones)
        room.wait(2)
        return folder, player_of(phones[0]), tv.table.id


@pytest.fixture
def home(played, tmp_path):
    """Zebulon has played Mia, and that is in a backup in the room and in one elsewhere."""
    original, player, table = played
    folder = shutil.copytree(original, tmp_path / "home")
    kept = FolderBackupStore(folder).take("automatic").file
    elsewhere = shutil.copy(kept, tmp_path / "elsewhere.ghostroom")
    return SimpleNamespace(folder=folder, player=player, table=table, kept=kept, elsewhere=elsewhere)


def forget(home, status=204):
    with closing(Room(home.folder)) as room:
        with_a_safe(room)
        answer = Parent(room).api("DELETE", f"/players/{home.player}", status)
        if status == 204:
            assert holding(home.folder, NAME) == []
    return answer


def forget_over_mqtt(room, player):
    room.bus.publish(topics.AMEND, AmendRequest(amendment=ForgetPlayer(player=player)), "test")
    room.wait(0)


def must_be_forgotten_in(folder, home):
    with closing(Room(folder)) as room:
        room.wait(3)
        parent = Parent(room)
        assert [each["name"] for each in parent.api("GET", "/players")["players"]] == ["Mia"]
        assert [each.forgotten for each in next(room.dashboard.history.all()).players] == [True, False]
        assert home.player not in [each["player"] for each in parent.api("GET", "/statistics")["players"]]
        assert room.tables[home.table].setup.seat_of(home.player) is None
    assert holding(folder, NAME) == []


def test_their_age_leaves_a_backups_open_table(home, tmp_path):
    def ages_in(backup):
        folder = Path(mkdtemp(dir=tmp_path))
        archive.unpack(backup, archive.manifest_of(backup), folder)
        return (folder / "rules.db").read_bytes().count(f'"{home.player}":{{"age":'.encode())

    forget(home)
    assert ages_in(home.kept) == 0 < ages_in(home.elsewhere)


def test_the_name_leaves_every_copy_and_all_else_stays(home):
    folder = home.folder
    shutil.copy(home.kept, folder / "backups" / "renamed.zip")
    (folder / "replaced-000001").mkdir()
    for name in ("replaced-000001/dashboard.db", "dashboard.db.aside-1"):
        shutil.copy(folder / "dashboard.db", folder / name)
    copies = [each for each in holding(folder, NAME) if each != "dashboard.db"]
    assert len(copies) == 4
    forget(home)
    assert set(copies) < set(holding(folder, "Mia"))
    assert [(each.games, each.players) for each in FolderBackupStore(folder).kept()] == [(1, 1)]


def test_a_copy_that_is_too_damaged_to_be_changed_is_deleted(home):
    aside = shutil.copy(home.folder / "dashboard.db", home.folder / "dashboard.db.aside-1")
    aside.write_bytes(bytes(100) + aside.read_bytes()[100:])
    (home.folder / "dashboard.db.aside-2-wal").write_text(NAME)
    home.kept.write_bytes(home.kept.read_bytes()[:-200])
    forget(home)
    assert not aside.exists()
    assert not home.kept.exists()


def test_but_not_for_somebody_who_was_forgotten_before_it_was_made(home):
    forget(home)
    scribble(home.folder / "dashboard.db")
    restored(home.kept, home.folder)
    before = listing(home.folder / "replaced-000001")
    FolderBackupStore(home.folder).wipe()
    assert listing(home.folder / "replaced-000001") == before != {}


@pytest.mark.parametrize("which", ["kept", "elsewhere"])
def test_no_restore_into_the_same_room_brings_them_back(home, which):
    forget(home)
    must_be_forgotten_in(restored(getattr(home, which), home.folder), home)


def test_nor_one_after_a_backup_that_never_knew_them(home, backup):
    forget(home)
    restored(backup, home.folder)
    must_be_forgotten_in(restored(home.elsewhere, home.folder), home)


def test_nor_a_kept_backup_in_another_house(home, tmp_path):
    forget(home)
    must_be_forgotten_in(restored(home.kept, tmp_path / "new"), home)


def test_a_second_profile_that_was_merged_into_theirs_goes_too(home):
    with closing(Room(home.folder)) as room:
        double = room.dashboard.players.add(f"{NAME}e", guest=True)
        FolderBackupStore(home.folder).take()
        Parent(room).api("POST", f"/players/{double}/merge", json={"into": home.player})
    forget(home)


def test_a_game_that_was_on_in_the_backup_goes_on_without_the_name(home):
    with closing(Room(home.folder)) as room:
        room.do(StartGame(), table=home.table)
        during = FolderBackupStore(home.folder).take_to(home.elsewhere).file
        room.do(StopGame(game=room.tables[home.table].game.id), table=home.table)
    forget(home)
    with closing(Room(restored(during, home.folder))) as room:
        room.wait(3)
        assert room.tables[home.table].prompt
    assert holding(home.folder, NAME) == []


def test_a_backup_that_is_taken_before_the_dashboard_has_heard_does_not_have_them(home, tmp_path):
    with closing(Room(home.folder)) as room:
        room.dashboard.close()
        room.kill("dashboard")
        forget_over_mqtt(room, home.player)
    FolderBackupStore(home.folder).take_to(home.elsewhere)
    assert home.elsewhere.name not in holding(tmp_path, NAME)


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_it_is_done_when_a_program_asks_and_after_a_power_cut(home, is_cut_off):
    with closing(Room(home.folder)) as room:
        if not is_cut_off:
            with_a_safe(room)
        forget_over_mqtt(room, home.player)
        room.wait(3)
        if is_cut_off:
            with_a_safe(room)
            room.wait(30)
        for thread in threading.enumerate():
            if thread.name == "wiping":
                thread.join(60)
    assert holding(home.folder, NAME) == []


def test_without_space_the_parent_is_told_no_backup_is_lost_and_it_is_done_later(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        patch.setattr(Backups, "wipe_in_the_background", lambda _: None)
        assert "still in the backups" in forget(home, 503)["reason"]
    FolderBackupStore(home.folder).wipe()
    assert holding(home.folder, NAME) == []
    assert FolderBackupStore(home.folder).newest_good().file == home.kept


def test_with_nobody_to_remove_nothing_is_written(home):
    before = listing(home.folder)
    FolderBackupStore(home.folder).wipe()
    assert listing(home.folder) == before

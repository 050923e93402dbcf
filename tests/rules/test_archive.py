import json
import sqlite3
from contextlib import closing

import pytest

from ghostroom_rules import archive
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.commands import ChooseGame, OpenTable, Undo
from ghostroom_shared.contracts.log import LogPull
from ghostroom_shared.contracts.prompts import Chosen, Verdict
from ghostroom_shared.contracts.tables import Setup
from ghostroom_shared.messaging.rpc import HOST, new_command


@pytest.fixture
def file(room):
    with closing(sqlite3.connect(room.settings.data_dir / "rules.db", isolation_level=None)) as file:
        yield file


def push_into_the_archive(room):
    """All that has happened so far, by moves at another table."""
    room.do(OpenTable(setup=Setup(game="grab")), table="other")
    for _ in range(archive.BLOCK_ENTRIES + archive.PLAIN_ENTRIES):
        room.do(ChooseGame(game="grab"), table="other")
    room.wait(1)


def fail_a_dare(room):
    room.start_game("finger")
    room.answer(Chosen(move="spin"))
    room.wait(5)
    room.answer(Chosen(move="dare"), room.table.game.board["round"]["active"])
    room.answer(Verdict(done=False))


def pull(room):
    room.bus.publish(topics.PULL, LogPull(after=0), "reader")
    room.wait(0)
    return room.heard(topics.PAGE, "reader")


def test_archived_entries_and_commands_read_back_as_they_were(room, file):
    fail_a_dare(room)
    room.start_game("finger", table="second")
    before = file.execute("SELECT position, entry, command FROM entries").fetchall()
    push_into_the_archive(room)
    plain = file.execute("SELECT entry FROM entries WHERE position <= ? AND entry NOT NULL", [len(before)])
    assert [json.loads(entry)["facts"][0]["kind"] for (entry,) in plain] == ["game_started"] * 2
    assert list(archive.read_rows(file.execute, count=len(before))) == before
    answers = (command.action.answer for command in room.heard(topics.COMMAND, "deck"))
    dealt = {card["id"] for answer in answers if answer.kind == "dealt" for card in answer.cards}
    assert file.execute("SELECT count(*) FROM dealt_cards").fetchone() == (len(dealt),)
    (page,) = pull(room)
    assert list(page.entries) == room.heard(topics.ENTRY)


def test_a_table_whose_deal_is_archived_restarts_and_undoes(room):
    fail_a_dare(room)
    before = room.table
    push_into_the_archive(room)
    room.restart("rules")
    room.wait(1)
    assert room.table == before
    room.do(Undo(verdict=before.last_verdict))
    assert room.table.game.board["wording"]["dare"] == before.game.board["wording"]["dare"]


def test_an_archived_command_is_not_carried_out_again(room):
    room.do(OpenTable(setup=Setup(game="grab")))
    command = new_command("table", ChooseGame(game="grab"), HOST)
    room.bus.publish(topics.COMMAND, command, "twice")
    push_into_the_archive(room)
    room.bus.publish(topics.COMMAND, command, "twice")
    room.wait(0)
    assert [reply.code for reply in room.heard(topics.REPLY, "twice")] == [None, "duplicate"]


@pytest.mark.parametrize(
    "damage",
    ["UPDATE archive SET block = substr(block, 2)", "DELETE FROM archive"],
    ids=["garbled", "missing"],
)
def test_a_damaged_block_is_found_and_no_page_is_served_from_it(room, file, damage):
    fail_a_dare(room)
    push_into_the_archive(room)
    archive.verify(file.execute)
    file.execute(damage)
    with pytest.raises(ValueError, match="archive"):
        archive.verify(file.execute)
    assert pull(room) == []
    assert (room.settings.data_dir / "rules.damaged").exists()


def test_a_garbled_entry_is_not_hidden_in_a_block(room, file):
    fail_a_dare(room)
    file.execute("UPDATE entries SET entry = '{' WHERE position = 4")
    push_into_the_archive(room)
    assert file.execute("SELECT entry FROM entries WHERE position IN (4, 5)").fetchall() == [("{",), (None,)]

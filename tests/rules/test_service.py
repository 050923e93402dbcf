import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ghostroom_rules.service import MAX_TABLES
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.cards import Audience
from ghostroom_shared.contracts.commands import (
    AnswerPrompt,
    CloseTable,
    OpenTable,
    PauseGame,
    SitDown,
    StartGame,
    Undo,
)
from ghostroom_shared.contracts.prompts import Chosen, Verdict, Voted
from ghostroom_shared.contracts.tables import BOTS, Setup
from ghostroom_shared.messaging.rpc import HOST, new_command
from tests.support.table import players

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


def send(room, payload):
    room.network.traffic.clear()
    room.network.carry(topics.COMMAND.path("stranger"), payload)
    room.wait(0)
    (reply,) = room.heard(topics.REPLY, "stranger")
    return reply


def command(action, table="table"):
    return new_command(table, action, HOST).model_dump_json().encode()


def reach_a_vote(room):
    room.start_game("finger")
    room.answer(Chosen(move="spin"))
    room.wait(5)
    active = room.table.game.board["round"]["active"]
    room.answer(Chosen(move="dare"), active)
    return active


@pytest.mark.parametrize(
    ("payload", "outcome", "code"),
    [
        (b"", "refused", "malformed"),
        (b"\xff\xfe", "refused", "malformed"),
        (b"[" * 100_000, "refused", "malformed"),
        (b'{"id": "x", "table": "table", "action": {"kind": "win"}}', "refused", "malformed"),
        (b'{"id": "x", "table": "a/#", "action": {"kind": "gather"}}', "refused", "malformed"),
        (
            b'{"id": "x", "table": "table", "action": {"kind": "undo", "verdict": 1e400}}',
            "refused",
            "malformed",
        ),
        (b" " * 300_000, "refused", "oversized"),
        pytest.param(command(CloseTable(), "elsewhere"), "refused", "no_such_table", id="another table"),
        pytest.param(
            command(AnswerPrompt(prompt="old-1", answer=Verdict(done=True))), "stale", "too_late", id="late"
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_message_is_refused_with_a_reason_and_changes_nothing(room, payload, outcome, code):
    room.start_game("finger")
    before = room.table
    reply = send(room, payload)
    room.wait(1)
    assert (reply.outcome, reply.code) == (outcome, code)
    assert 0 < len(reply.reason) < 300
    assert room.heard(topics.TABLE, "table") == [before]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.sampled_from(["id", "table", "action", "by"]), JSON)
def test_any_json_in_any_field_gets_a_reply(room, field, value):
    message = json.loads(command(CloseTable())) | {field: value}
    assert send(room, json.dumps(message).encode()).outcome == "refused"


def test_a_repeated_command_counts_once_even_across_a_restart(room):
    room.start_game("finger")
    pause = command(PauseGame(game=room.table.game.id))
    assert send(room, pause).outcome == "accepted"
    room.restart("rules")
    reply = send(room, pause)
    assert (reply.outcome, reply.code, reply.took_effect) == ("stale", "duplicate", True)


def test_after_a_restart_the_table_is_as_it_was_and_an_earlier_verdict_can_be_undone(room):
    active = reach_a_vote(room)
    room.answer(Verdict(done=False))
    room.answer(Voted(done=False), (active + 1) % 3)
    before = room.table
    room.network.traffic.clear()
    room.restart("rules")
    assert room.heard(topics.TABLE, "table") == [before]
    room.do(Undo(verdict=before.last_verdict))
    assert room.table.game.board["phase"] == "task"


def test_the_log_is_gapless_and_holds_no_secret(room):
    reach_a_vote(room)
    log = room.heard(topics.ENTRY)
    assert [entry.position for entry in log] == list(range(1, len(log) + 1))
    text = "".join(entry.model_dump_json() for entry in log)
    card = room.table.game.board["round"]["card"]
    assert text.count("little-") == text.count(card) > 0
    assert '"penalty":"' not in text


def test_tables_play_side_by_side(room):
    games = {"one": "finger", "two": "grab", "three": "grab"}
    for table, game in games.items():
        room.start_bots(game, table=table, quick=False)
    assert {table: room.finished_game(table).game for table in games} == games
    assert len({entry.table for entry in room.heard(topics.ENTRY)[20:40]}) == 3


def test_the_number_of_open_tables_is_limited(room):
    open_table = OpenTable(setup=Setup(game="grab"))
    for number in range(MAX_TABLES):
        room.do(open_table, table=f"table-{number}")
    assert room.ask(open_table).code == "invalid"
    room.do(CloseTable(), table="table-0")
    room.do(open_table)


def test_a_new_deal_for_a_young_latecomer_outlasts_a_restart_and_an_undo(room):
    def cards():
        return room.table.game.board["stock"] + sum(room.table.game.scores)

    room.do(OpenTable(setup=Setup(game="finger", players=players(2))))
    room.do(StartGame(audience=Audience(youngest=10)))
    room.answer(Chosen(move="spin"))
    room.wait(5)
    room.answer(Chosen(move="dare"), room.table.game.board["performer"])
    room.answer(Verdict(done=True))
    room.do(SitDown(player=BOTS[0], audience=Audience(youngest=4)))
    for _ in range(2):
        room.restart("rules")
        room.do(Undo(verdict=room.table.last_verdict))
        room.answer(Verdict(done=True))
    deals = [state.prompt.question for state in room.heard(topics.TABLE, "table") if state.prompt]
    assert [deal.audience.youngest for deal in deals if deal.kind == "deal"] == [10, 4, 4, 4]
    assert (cards(), sum(room.table.game.scores), room.table.game.joined) == (92, 1, {2: 1})

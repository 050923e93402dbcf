import pytest
from sqlalchemy import event

from ghostroom_scoring.game import Attempt
from ghostroom_scoring.head_starts import FEWEST_ROUNDS, RECENT_ROUNDS, suggest
from ghostroom_scoring.store import Store
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.commands import Undo
from ghostroom_shared.contracts.sheets import HeadStartRequest
from tests.support.races import Races, head_starts


def test_a_child_who_is_always_too_late_is_offered_the_gap_to_the_quickest_who_was_asked_about(room):
    Races(room, "teen", "dad", "mia", "gran").run(FEWEST_ROUNDS, teen=600, dad=930, mia=1880, gran=5000)
    assert head_starts(room, "teen", "dad", "mia", "gran") == {"dad": 300, "mia": 1300, "gran": 3000}
    assert head_starts(room, "mia", "dad", "newcomer") == {"mia": 1000}
    assert head_starts(room, "mia", "mia") == head_starts(room) == {}


def test_a_gap_that_rounds_to_nothing_is_no_head_start(room):
    Races(room, "dad", "mum").run(FEWEST_ROUNDS, dad=900, mum=940)
    assert head_starts(room, "dad", "mum") == {}


def test_a_few_daydreams_do_not_count(room):
    Races(room, "dad", "mia").run(7, dad=900, mia=1400).run(4, dad=900, mia=5900)
    assert head_starts(room, "dad", "mia") == {"mia": 500}


def test_only_the_first_touch_of_a_right_friend_is_timed(room):
    races = Races(room, "dad", "mia")
    for _ in range(FEWEST_ROUNDS):
        right = races.flip().right
        guess = next(friend for friend in FRIENDS if friend not in right)
        touches = [("mia", friend, 1500 + 400 * place, "touch") for place, friend in enumerate(right)]
        races.answer([("mia", guess, 100, "touch"), ("dad", right[0], 900, "touch"), *touches])
    assert head_starts(room, "dad", "mia") == {"mia": 600}


def test_it_takes_enough_rounds_and_an_undone_one_is_not_among_them(room):
    Races(room, "dad", "mia").run(FEWEST_ROUNDS, dad=900, mia=1400)
    assert head_starts(room, "dad", "mia") == {"mia": 500}
    room.do(Undo(verdict=room.table.last_verdict))
    assert head_starts(room, "dad", "mia") == {}


@pytest.mark.parametrize("unreal", [{"simulated": True}, {"bots": ["dad"]}])
def test_simulated_games_and_bots_say_nothing_of_people(room, unreal):
    Races(room, "dad", "mia", **unreal).run(FEWEST_ROUNDS, dad=900, mia=1400)
    assert head_starts(room, "dad", "mia") == {}


def test_times_are_compared_within_one_kind_of_input_the_latest_that_is_shared(room):
    races = Races(room, "dad", "mia")
    races.run(FEWEST_ROUNDS, by={"dad": "keyboard", "mia": "touch"}, dad=500, mia=1400)
    assert head_starts(room, "dad", "mia") == {}
    races.run(FEWEST_ROUNDS, by="touch", dad=900)
    assert head_starts(room, "dad", "mia") == {"mia": 500}
    races.run(FEWEST_ROUNDS, by="pad", dad=700, mia=900)
    assert head_starts(room, "dad", "mia") == {"mia": 200}


def test_a_child_who_gets_quicker_outgrows_the_old_times(room):
    races = Races(room, "dad", "mia").run(RECENT_ROUNDS, dad=900, mia=2900)
    races.run(RECENT_ROUNDS // 2 + 1, dad=900, mia=1200)
    assert head_starts(room, "dad", "mia") == {"mia": 300}


def rounds(count, ms=None, is_spoilt=False):
    """With one right touch each, or with no time none."""
    return [Attempt("touch" if ms else None, (ms,) if ms else (), is_spoilt)] * count


@pytest.mark.parametrize(
    ("mia", "dad", "ages", "style", "ms", "is_guess"),
    [
        ([], [], {"mia": 4, "dad": 40}, "head_start", 2300, True),
        ([], [], {"mia": 8, "dad": 18}, "head_start", 1100, True),
        ([], rounds(10, 1400), {"mia": 4}, "head_start", 2000, True),
        (rounds(10, 1400), [], {"mia": 4, "dad": 40}, "head_start", 300, False),
        ([], [], {"mia": 30, "dad": 60}, None, 0, False),
        ([], [], {"mia": 4, "dad": 4}, None, 0, False),
        ([], [], {}, None, 0, False),
        ([], [], {"mia": 4}, "family", 0, False),
        (rounds(20), rounds(20, 900), {}, "family", 0, False),
        (rounds(10, 4500), rounds(10, 900), {}, "family", 3000, False),
        # Her quickest touches earned nothing.
        (rounds(10, 1000, is_spoilt=True) + rounds(10, 2000), rounds(20, 900), {}, "head_start", 1100, False),
        # Most races closed before she had touched anything, so her few times flatter her.
        (rounds(10, 1500) + rounds(90), rounds(100, 900), {"mia": 4}, "head_start", 2500, False),
    ],
)
def test_the_suggestion_goes_by_history_then_by_age_and_else_is_family(mia, dad, ages, style, ms, is_guess):
    suggestion = suggest({"mia": mia, "dad": dad}, ages)
    assert (suggestion.style, suggestion.ms) == (style, {"mia": ms} if ms else {})
    assert suggestion.from_age == (("mia",) if is_guess else ())


def test_every_year_of_age_shortens_the_first_guess():
    ages = {"four": 4, "five": 5, "seven": 7, "twelve": 12, "dad": 40}
    suggestion = suggest(dict.fromkeys(ages, ()), ages)
    assert suggestion.ms == {"four": 1700, "five": 1400, "seven": 1000, "twelve": 400}


@pytest.mark.parametrize(("others", "ms"), [((), 1500), (("mum", "gran"), 1000)])
def test_against_one_rival_a_child_must_also_be_in_time_for_second_friends(others, ms):
    mia = [Attempt("touch", (1900, 2400), False), Attempt("touch", (1900, 2400), True), *rounds(1, 1900)] * 4
    history = {"mia": mia, "dad": rounds(12, 900)} | dict.fromkeys(others, ())
    assert suggest(history, {}).ms == {"mia": ms}


def test_ages_come_with_the_request(room):
    request = HeadStartRequest(players=("mia", "dad"), ages={"mia": 4, "dad": 18, "absent": 40})
    room.bus.publish(topics.HEAD_START_REQUEST, request, "test")
    room.wait(0)
    answer = room.heard(topics.HEAD_STARTS, "test")[-1]
    assert (answer.style, answer.ms, answer.from_age) == ("head_start", {"mia": 2300}, ("mia",))


def test_recent_games_are_found_without_sorting_the_rest(tmp_path):
    store, asked = Store(tmp_path), []
    event.listen(store.database, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
    store.suggestion(["mia"], {})
    query, values = asked[0]
    with store.database.connect() as connection:
        plan = " ".join(
            step.detail for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", values)
        )
    assert "USING INDEX seats_by_player (player=?)" in plan
    assert "TEMP B-TREE" not in plan


def test_a_request_for_more_than_a_table_is_refused(room):
    room.network.carry(topics.HEAD_START_REQUEST.path("test"), b'{"players": [' + b'"a",' * 8 + b'"a"]}')
    room.wait(0)
    assert room.heard(topics.REPLY, "test")[-1].code == "malformed"

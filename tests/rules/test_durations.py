from datetime import timedelta

import pytest
from sqlalchemy import text

from ghostroom_shared.contracts.commands import CloseTable, PauseGame, SitOut, StartGame, StopGame, Undo
from ghostroom_shared.contracts.prompts import Chosen, Resumed, Verdict


@pytest.fixture
def game(room):
    room.start_game("finger", seats=2)
    return room.table.game.id


def duration(room):
    if not room.table.game.ending:
        room.do(StopGame(game=room.table.game.id))
    return room.finished_game().duration_seconds


def test_a_game_lasts_from_its_start_to_its_end_and_the_next_begins_at_zero(room, game):
    room.wait(20)
    assert duration(room) == 20
    room.wait(9)
    room.do(StartGame())
    room.wait(4)
    room.do(CloseTable())
    room.wait(1)
    assert [each.duration_seconds for each in room.dashboard.history.all()] == [20, 4]


def test_a_pause_is_left_out_and_so_is_waiting_for_a_second_player(room, game):
    room.wait(5)
    room.do(PauseGame(game=game))
    room.wait(10)
    room.answer(Resumed())
    room.wait(2)
    room.do(SitOut(game=game, seat=1))
    room.wait(10)
    room.do(SitOut(game=game, seat=1, out=False))
    room.wait(1)
    assert duration(room) == 8


def test_a_table_that_is_left_for_over_ten_minutes_counts_as_paused(room, game):
    room.wait(3)
    room.answer(Chosen(move="spin"))
    room.wait_until(lambda: room.question.kind == "choose")
    spun = room.clock.now()
    for name in ("deck", "scoring", "bridge"):  # which would only make the wait slow
        room.kill(name)
    room.wait(601)
    assert duration(room) == pytest.approx(spun - 1000, abs=1)


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_step_of_the_wall_clock_changes_nothing(room, game, hours):
    room.wait(6)
    room.clock.wall_error = timedelta(hours=hours)
    room.wait(6)
    assert duration(room) == 12


def test_a_restart_of_rules_loses_nothing_and_keeps_a_pause(room, game):
    room.wait(7)
    room.restart("rules")
    room.wait(3)
    room.do(PauseGame(game=game))
    room.restart("rules")
    room.wait(20)
    assert duration(room) == 10


def restart_with(room, change):
    with room.services["rules"]._store.database.begin() as connection:
        connection.execute(text(f"UPDATE states SET state = {change}"))
    room.restart("rules")


def test_a_restart_of_the_machine_loses_only_the_wait_for_one_move(room, game):
    room.wait(7)
    room.do(PauseGame(game=game))
    room.answer(Resumed())
    room.wait(2)
    restart_with(room, "json_set(state, '$.stopwatch.running_since', 86400)")
    assert duration(room) == 7


def test_a_game_that_an_older_release_began_has_no_duration(room, game):
    restart_with(room, "json_remove(state, '$.stopwatch')")
    room.wait(5)
    assert duration(room) is None


def test_after_an_undo_the_time_runs_on_from_the_ending_that_was_taken_back(room):
    room.win_at_finger(seats=2)
    first = duration(room)
    room.wait(30)
    room.do(Undo(verdict=room.table.last_verdict))
    room.wait(4)
    room.answer(Verdict(done=True))
    room.wait(1)
    assert first > 20
    assert duration(room) == first + 4

from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from random import Random
from shutil import copy, copytree

import pytest

from ghostroom_ops.data.access import open_history
from ghostroom_ops.demo.history import fill_history
from ghostroom_ops.demo.schedule import calendar
from ghostroom_shared.contracts.tables import PRESETS, preset_of
from ghostroom_shared.errors import Problem
from tests.support.room import Room

NOW = datetime(2026, 3, 14, 19, tzinfo=UTC)
GAMES = 60


def records(data_dir):
    with open_history(data_dir) as history:
        return list(history.all())


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("past")
    fill_history(data_dir, GAMES, now=NOW, uncounted=1)
    return data_dir


def test_every_statistic_has_something_to_show(past):
    games = records(past)
    rounds = [played for game in games for played in game.rounds]

    assert len(games) == GAMES
    assert all(game.simulated for game in games)
    assert {preset_of(game.options["house_rules"], game.ended) for game in games} == set(PRESETS)
    assert {(game.game, game.options["advanced"]) for game in games} == {
        ("finger", False),
        ("grab", False),
        ("grab", True),
    }
    assert len({touch["input"] for played in rounds for touch in played.get("touches", ())}) > 2
    assert [game.counts for game in games].count(False) == 1
    assert games[0].duration_seconds is None
    assert all(0 < game.duration_seconds <= 20 * 60 for game in games[10:])
    assert any(played.get("held") for played in rounds)
    assert any(game.ended == "last_round" for game in games)
    assert any(seated.joined for game in games for seated in game.players)
    assert any(played.get("swapped") for played in rounds)
    assert any(played.get("joker_to") is not None for played in rounds)
    assert any(played.get("result") == "refused" for played in rounds)
    assert any(
        len(played.get("playing") or played["present"]) < len(played["scores"])
        for game in games
        for played in game.rounds
    )


def test_the_services_rebuild_the_same_past_from_the_log_alone(past, tmp_path):
    (tmp_path / "rebuilt").mkdir()
    copy(past / "rules.db", tmp_path / "rebuilt")
    with (
        closing(Room(copytree(past, tmp_path / "filled"))) as filled,
        closing(Room(tmp_path / "rebuilt")) as rebuilt,
    ):
        rebuilt.wait_until(lambda: rebuilt.dashboard.follower.position == filled.dashboard.follower.position)

        for game, again in zip(filled.dashboard.history.all(), rebuilt.dashboard.history.all(), strict=True):
            assert game.but(players=()) == again.but(players=())
            assert filled.sheet(game.id) == rebuilt.sheet(game.id)
            assert filled.sheet(game.id).rows[-1].totals == game.scores


def test_a_room_plays_on_after_its_made_up_past(past, tmp_path):
    with closing(Room(copytree(past, tmp_path / "room"))) as room:
        assert room.tables == {}
        room.start_bots("finger", seats=2)
        game = room.finished_game()

    assert records(tmp_path / "room")[GAMES:] == [game]


def test_a_seed_plays_the_same_games_which_may_count_as_real(tmp_path):
    def played(folder, seed):
        fill_history(tmp_path / folder, 4, seed, simulated=False, now=NOW)
        assert not any(game.simulated for game in records(tmp_path / folder))
        return [(game.started, game.rounds) for game in records(tmp_path / folder)]

    assert played("one", 1) == played("same", 1) != played("other", 2)


def test_a_folder_with_a_past_is_given_no_second_one(past):
    with pytest.raises(Problem, match="already played"):
        fill_history(past, 1)
    assert len(records(past)) == GAMES


@pytest.mark.parametrize("hour", [time(0, 0, 5), time(0, 40), time(23, 59)])
def test_a_year_of_mostly_weekends_ends_today_and_before_now(hour):
    now = datetime.combine(NOW.date(), hour).astimezone()
    *earlier, tonight = evenings = calendar(200, now, Random(0))
    starts = [slot.start for evening in evenings for slot in evening]

    assert len(starts) == 200
    assert starts == sorted(starts)
    assert timedelta(330) < now - starts[0] < timedelta(366)
    assert all(slot.start.date() == now.date() and slot.start + slot.length <= now for slot in tonight)
    assert sum(evening[0].start.weekday() >= 5 for evening in earlier) > len(earlier) / 2

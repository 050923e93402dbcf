import time
from datetime import date
from math import exp, sqrt

import pytest

from ghostroom_scoring.statistics.report import PERIODS, PLAYERS
from ghostroom_shared.contracts.statistics import RATINGS_KEPT
from tests.support.scoring import turn, values

ANN_WINS, BEN_WINS = {"ann": 6, "ben": 2}, {"ann": 2, "ben": 6}


def test_a_room_without_games_has_nothing_in_any_list(book):
    found = book.read()
    assert (found.games, found.scope.simulated, found.evening, found.finger) == (0, False, None, None)
    assert found.scopes == found.players == found.periods == found.records == ()


def test_presets_and_simulated_games_are_kept_apart_and_each_is_counted_where_it_is(book):
    book.play(ANN_WINS, turn(0), turn(1))
    book.play(BEN_WINS, game="grab")
    book.play(ANN_WINS, house_rules=["fair_turns"])
    book.play(ANN_WINS, turn(0), how="stopped", house_rules=["fair_turns"])
    book.play(BEN_WINS, simulated=True)
    assert values(book.read(), "games", "rounds") == (2, 2)
    assert book.careers("games", "wins") == {"ann": (2, 1), "ben": (2, 1)}
    assert book.careers("games", "wins", game="grab") == {"ann": (1, 0), "ben": (1, 1)}
    assert book.careers("games", "wins", preset="family") == {"ann": (1, 1), "ben": (1, 0)}
    assert book.careers("games", "wins", preset="stopped") == {"ann": (1, 0), "ben": (1, 0)}
    assert book.careers("games", "wins", simulated=True) == {"ann": (1, 0), "ben": (1, 1)}
    assert list(map(values, book.read(preset="head_start").scopes)) == [
        ("finger", "classic", False, 1),
        ("finger", "classic", True, 1),
        ("finger", "family", False, 1),
        ("finger", "stopped", False, 1),
        ("grab", "classic", False, 1),
    ]


def test_simulated_games_are_shown_unasked_only_until_a_real_one_is_finished(book):
    book.play(ANN_WINS, simulated=True)
    assert (book.read().games, book.read(simulated=False).games) == (1, 0)
    book.play(ANN_WINS, turn(0), how="stopped")
    assert (book.read().scope.simulated, book.read().games) == (False, 0)


def test_a_first_win_moves_two_ratings_as_the_published_model_does(book):
    book.play(ANN_WINS)
    assert book.careers("mu", "sigma", "rating") == {
        "ann": pytest.approx((27.63539, 8.06590, 1034), abs=1e-5),
        "ben": pytest.approx((22.36461, 8.06590, 982), abs=1e-5),
    }


def rated_as_in_the_manual(before, scores):
    variance = {who: before.get(who, (25, 25 / 3))[1] ** 2 + (25 / 300) ** 2 for who in scores}
    mu = {who: before.get(who, (25,))[0] for who in scores}
    c = sqrt(sum(each + (25 / 6) ** 2 for each in variance.values()))
    for i in scores:
        omega = delta = 0
        for q in (q for q in scores if scores[q] >= scores[i]):
            p = exp(mu[i] / c) / sum(exp(mu[j] / c) for j in scores if scores[j] <= scores[q])
            tied = list(scores.values()).count(scores[q])
            omega, delta = omega + ((q == i) - p) / tied, delta + p * (1 - p) / tied
        shrink = max(1 - delta * variance[i] ** 1.5 / c**3, 0.0001)
        yield i, (mu[i] + omega * variance[i] / c, sqrt(variance[i] * shrink))


def test_the_library_rates_as_the_manual_says_also_when_unequal_players_tie(book):
    expected = {}
    for scores in (BEN_WINS, ANN_WINS, {"ann": 3, "ben": 3, "cat": 6}, {"cat": 5, "ben": 5, "ann": 1}):
        book.play(scores)
        expected |= dict(rated_as_in_the_manual(expected, scores))
    assert book.careers("mu", "sigma") == {who: pytest.approx(each) for who, each in expected.items()}


def test_ratings_go_by_place_not_by_margin_and_equal_scores_share_a_place(book):
    book.play({"ann": 6, "ben": 5, "cat": 5, "dan": 0})
    book.play({"eva": 30, "fay": 2, "gus": 2, "hal": 1})
    mu = {player: each for player, (each,) in book.careers("mu").items()}
    assert mu["ann"] == mu["eva"] > mu["ben"] == mu["cat"] == mu["fay"] > mu["dan"] == mu["hal"]


def test_ratings_and_streaks_follow_the_order_of_the_log_and_not_the_dates(book):
    book.play(BEN_WINS, on="2026-01-31T19:00")
    book.play(ANN_WINS, on="2020-01-01T19:00")
    assert book.careers("streak", "ratings") == {"ann": (1, (982, 1019)), "ben": (0, (1034, 1011))}


def test_a_streak_survives_a_missed_game_and_a_shared_win_but_not_a_loss(book):
    for scores in (ANN_WINS, {"ben": 6, "cat": 0}, {"ann": 9, "cat": 9}, ANN_WINS, BEN_WINS, ANN_WINS):
        book.play(scores)
    assert book.careers("streak", "longest_streak") == {"ann": (1, 3), "ben": (0, 1), "cat": (1, 1)}


def test_head_to_head_compares_scores_whoever_won(book):
    book.play({"ann": 6, "ben": 3, "cat": 1})
    book.play({"ann": 6, "ben": 2, "cat": 2})
    book.play({"ben": 0, "dan": 6})
    met = {(each.player, each.other): values(each)[2:] for each in book.read().head_to_head}
    assert (met["ben", "cat"], met["cat", "ben"], met["ben", "dan"]) == ((2, 1, 0), (2, 0, 1), (1, 0, 1))
    assert ("ann", "dan") not in met


def test_a_bot_is_an_opponent_but_is_listed_only_among_simulated_games(book):
    for simulated in (False, True):
        book.play({"bot-1": 6, "ann": 2}, turn(0, "dare"), turn(1), simulated=simulated)
    real = book.read()
    assert book.careers("rating") == {"ann": (982,)}
    assert {each.player for each in (*real.records, *real.evening.players)} == {"ann"}
    assert values(real.finger.tasks[0]) == (None, 1, 1, 0, 0)
    assert [each.picked for each in real.finger.picks_by_seat] == [1, 1]
    assert book.careers("rating", simulated=True) == {"ann": (982,), "bot-1": (1034,)}


def test_only_the_most_active_are_listed_and_whoever_is_in_focus(book):
    guests = [f"guest-{number:02}" for number in range(PLAYERS)]
    for guest in guests:
        book.play({"zoe": 6, guest: 0})
    assert (list(book.careers()), book.read().more_players) == (["zoe", *guests[:-1]], True)
    in_focus = book.read(player=guests[-1])
    assert ([each.player for each in in_focus.players], in_focus.more_players) == (["zoe", *guests], False)
    assert len(in_focus.evening.players) == PLAYERS


def test_time_series_end_with_the_latest_games(book):
    for day in range(1, 32):
        book.play(ANN_WINS, on=f"2026-01-{day:02}T19:00")
    found = book.read()
    assert [each.name for each in found.periods] == [f"2026-01-{day}" for day in range(32 - PERIODS, 32)]
    assert (len(found.players[0].ratings), found.players[0].ratings[-1]) == (
        RATINGS_KEPT,
        found.players[0].rating,
    )


def test_games_and_wins_are_told_by_evening_until_there_are_three_months(book):
    book.play(ANN_WINS, on="2025-12-31T23:00")
    book.play({"ann": 0, "cat": 6}, on="2026-01-01T01:00")
    assert [(each.name, each.games) for each in book.read().periods] == [("2025-12-31", 2)]
    book.play(BEN_WINS, on="2026-03-01T12:00")
    assert [each.name for each in book.read().periods] == ["2025-12", "2026-01", "2026-03"]
    _, year = book.read(per="year").periods
    assert (year.games, list(map(values, year.players))) == (2, [("ann", 2, 0), ("ben", 1, 1), ("cat", 1, 1)])


@pytest.fixture
def in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("in_berlin")
def test_an_evening_lasts_until_four_by_the_wall_clock_even_when_summer_time_begins(book):
    book.play(ANN_WINS, on="2026-03-28T03:59")
    book.play(BEN_WINS, on="2026-03-28T04:00")
    book.play({"ann": 1, "cat": 6}, on="2026-03-29T03:59")
    book.play(ANN_WINS, on="2027-01-01T19:00")
    evening = book.read(now="2026-03-29T03:59").evening
    assert values(evening, "date", "is_tonight", "games") == (date(2026, 3, 28), True, 2)
    assert list(map(values, evening.players)) == [("ben", 1, 1), ("cat", 1, 1), ("ann", 2, 0)]
    assert book.read(now="2026-03-29T04:00").evening == evening.but(is_tonight=False)
    assert book.read(now="2025-01-01T12:00").evening is None


def test_a_record_stands_until_it_is_beaten_and_everybody_has_their_own_best(book):
    behind = [turn(0) | {"scores": scores} for scores in ([0, 3], [1, 4], [6, 4])]
    first = book.play({"ann": 6, "ben": 4}, *behind)
    book.play({"ann": 1, "ben": 6}, *[turn(1, "dare")] * 4)
    assert book.records() == {
        "highest_score": ("ann", 6),
        "widest_win": ("ben", 5),
        "greatest_comeback": ("ann", 3),
        "quickest_win": ("ann", 3),
        "most_truths": ("ann", 3),
        "most_dares": ("ben", 4),
    }
    assert book.read().records[0].game_id == first
    assert book.records(player="ben")["quickest_win"] == ("ben", 4)


def test_a_game_that_scoring_does_not_know_has_the_general_statistics(book):
    book.play(ANN_WINS, {"dice": 6}, game="ludo")
    assert book.careers("wins", "rating", game="ludo") == {"ann": (1, 1034), "ben": (0, 982)}
    assert book.records() == {"highest_score": ("ann", 6), "widest_win": ("ann", 4)}

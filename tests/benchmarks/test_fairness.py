"""A sample of `ops/bench fairness`, and proof that it notices a worse clock."""

from random import Random
from statistics import median

import pytest

from benchmarks import mixed_ages
from benchmarks.congestion import Link, SimulatedClock
from benchmarks.fairness import measure_touches, run
from ghostroom_bridge import device_clock
from ghostroom_scoring import head_starts
from ghostroom_shared.contracts.games.grab import SPARE_STEPS

RACES = 300


def test_the_first_touch_wins_where_arrival_would_often_err():
    figures = measure_touches(RACES, gaps_ms=[10]).figures
    assert figures["races"] == RACES
    assert figures["right_at_10ms"] >= 0.99
    assert 0.55 < figures["arrival_right_at_10ms"] < 0.75
    assert figures["beyond_error"] == 0


def test_a_seed_gives_the_same_races_and_a_wrong_call_is_owned_up_to():
    tally = run(1, 60, seed=2)
    assert tally == run(1, 60, seed=2) != run(1, 60, seed=3)
    assert tally.wrong_but_too_close == tally.wrong > 0


def test_without_the_clock_correction_it_fails(monkeypatch):
    monkeypatch.setattr(device_clock.DeviceClock, "stamp_at", lambda _, instant: round(instant * 1e6))
    assert run(10, 60, seed=1).right < 0.6 * 60


@pytest.mark.slow
def test_and_so_it_does_if_only_the_last_probe_is_believed(monkeypatch):
    monkeypatch.setattr(device_clock, "SAMPLES", 1)
    assert run(10, RACES, seed=1).right < 0.9 * RACES


@pytest.mark.slow
def test_every_age_wins_under_the_suggestion_and_not_without_it():
    findings = mixed_ages.measure(families=12, games=5)
    assert findings.figures["least_win_share"] >= 0.1  # of so few games
    assert findings.figures["least_win_share_classic"] == 0


@pytest.mark.slow
def test_a_team_needs_its_youngest_and_wins_less_often_the_harder_it_is():
    figures = mixed_ages.measure_together(games=40).figures
    assert figures["together_easy"] > figures["together_medium"] > figures["together_hard"] > 0
    assert figures["together_easy_youngest_idle"] == 0


def test_the_model_of_a_team_fails_if_the_night_is_too_short(monkeypatch):
    monkeypatch.setitem(SPARE_STEPS, "easy", -1)
    monkeypatch.setattr(mixed_ages, "TEAM_TARGETS", {"easy": mixed_ages.TEAM_TARGETS["easy"]})
    assert not mixed_ages.measure_together(games=5).passed


def test_the_model_of_ages_fails_if_head_starts_are_too_small(monkeypatch):
    monkeypatch.setattr(head_starts, "STEP_MS", 10_000)
    findings = mixed_ages.measure(families=1, games=4)
    assert (findings.passed, findings.figures["win_share_at_4"]) == (False, 0)


@pytest.mark.parametrize("in_order", [False, True])
def test_the_network_is_as_bad_as_is_claimed(in_order):
    clock, arrivals = SimulatedClock(), []
    link = Link(clock, Random(1), in_order)
    for number in range(5_000):
        link.carry(lambda number=number: arrivals.append((number, clock.now())))
    clock.run_until(lambda: len(arrivals) == 5_000)
    assert (arrivals == sorted(arrivals)) == in_order
    if not in_order:
        delays = [at for _, at in arrivals]
        assert 0.010 < median(delays) < 0.025
        assert 0.01 < sum(delay > 0.2 for delay in delays) / len(delays) < 0.06

import pytest

from ghostroom_shared.clock import AT_ONCE, every, spread
from tests.support.network import FakeClock


def test_rhythms_that_begin_apart_come_to_beat_together():
    clock, beats = FakeClock(start=100.25), {1: [], 2: []}
    for seconds, times in beats.items():
        every(clock, seconds, lambda times=times: times.append(clock.now()))
        clock.advance(0.25)
    clock.advance(5.5)
    assert beats == {1: [101.25, 102, 103, 104, 105, 106], 2: [102.5, 104, 106]}


def test_a_timer_that_rings_a_hair_early_makes_no_second_beat():
    clock, beats = FakeClock(start=99.9999), []
    every(clock, 1, lambda: beats.append(clock.now()))
    clock.advance(2.5)
    assert beats == pytest.approx([100.9999, 102])


def test_a_family_is_dealt_with_at_once_and_a_crowd_in_turn():
    clock, times = FakeClock(start=0), {}
    spread(clock, 2, range(4 * AT_ONCE), lambda thing: times.update({thing: clock.now()}))
    assert list(times) == list(range(AT_ONCE))
    clock.advance(10)
    assert list(times.values()) == [time for time in (0, 0.5, 1, 1.5) for _ in range(AT_ONCE)]

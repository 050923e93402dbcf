"""Made-up children who do and do not improve. Each evening has a mood, which all of its rounds share."""

from collections import Counter, defaultdict
from random import Random

import pytest

from ghostroom_scoring.statistics.courses import course_of_means, course_of_shares
from ghostroom_scoring.statistics.tallies import Tally

CHILDREN = 200
EVENINGS, ROUNDS = 3, 20  # in a month, and in an evening


def by_month(luck, months, draw):
    values = defaultdict(list)
    for month in range(months):
        for _ in range(EVENINGS):
            mood = luck.lognormvariate(0, 0.12)
            values[f"2026-{month + 1:02}"] += [draw(month / 11, mood) for _ in range(ROUNDS)]
    return values


def tallies(values, power=1):
    return {month: Tally(len(each), sum(n**power for n in each)) for month, each in values.items()}


def reaction_times(luck, gain, months=12):
    values = by_month(
        luck, months, lambda at, mood: round(2000 * (1 - gain * at) * mood * luck.lognormvariate(0, 0.3))
    )
    return course_of_means(tallies(values), tallies(values, 2))


def accuracy(luck, gain, months=12):
    values = by_month(luck, months, lambda at, mood: luck.random() > 0.35 * (1 - 2 * gain * at) * mood)
    return course_of_shares(tallies(values))


def claims(course, **how):
    luck = Random(1)
    trends = (course(luck, **how).trend for _ in range(CHILDREN))
    return Counter(trend and trend.direction for trend in trends)


@pytest.mark.parametrize("course", [reaction_times, accuracy])
@pytest.mark.parametrize("months", [5, 12])
def test_a_child_who_does_not_change_is_hardly_ever_said_to(course, months):
    assert claims(course, gain=0, months=months)[None] >= 0.95 * CHILDREN


@pytest.mark.parametrize(("course", "direction"), [(reaction_times, "down"), (accuracy, "up")])
def test_a_child_who_improves_over_a_year_is_nearly_always_said_to(course, direction):
    found = claims(course, gain=0.3)
    assert (found.keys() <= {direction, None}, found[direction] >= 0.85 * CHILDREN) == (True, True), found


def test_four_months_are_never_enough():
    assert claims(reaction_times, gain=0.9, months=4) == {None: CHILDREN}

"""H6. Card X has a right frog and a right chicken."""

import pytest

from ghostroom_shared.contracts.commands import ChooseGame
from ghostroom_shared.contracts.tables import Ending, preset_of
from tests.support.table import CHICKEN, FROG, GHOST, A, B, C, D, GrabTable, Y, refused


def together(level="easy", **more):
    return GrabTable(together=level, **more).flip()


def win_a_card(table, *helpers):
    table.grab(*((seat, friend) for seat in helpers for friend in (FROG, CHICKEN)))


@pytest.mark.parametrize(
    ("touches", "stars", "moon"),
    [
        ([(A, FROG), (A, CHICKEN)], [A], 0),
        ([(A, FROG), (B, CHICKEN)], [B], 0),
        ([(A, FROG), (A, CHICKEN), (C, FROG)], [C], 0),
        ([(A, FROG), (B, FROG)], [], 1),
        ([(A, FROG), (A, CHICKEN), (B, GHOST)], [], 1),
        ([], [], 1),
    ],
)
def test_a_card_is_won_with_every_right_friend_and_no_wrong_one_or_else_the_moon_moves(touches, stars, moon):
    table = together()
    table.grab(*touches)
    record = table.last_round.record
    assert (record["won"], record["sky"]["stars"], record["sky"]["moon"]) == (not moon, stars, moon)
    assert table.board["sky"] == record["sky"]
    assert "too_late" not in [touch["verdict"] for touch in record["touches"]]


def test_the_slowest_lights_as_many_stars_as_the_quickest_and_everybody_wins():
    table = together()
    for _ in range(12):
        win_a_card(table, A, B, C)
    assert (table.scores, table.ending) == ((4, 4, 4), Ending(how="won", winners=(A, B, C)))
    assert preset_of(table.facts[0].setup.options["house_rules"], "won") == "together"


def test_the_others_cannot_light_the_stars_of_the_smallest():
    table = together()
    for _ in range(12):
        win_a_card(table, A, B)
    assert (table.scores, table.board["sky"]["kept"], table.ending) == ((4, 4, 0), [C] * 4, None)
    assert (table.board["last"]["won"], table.board["sky"]["moon"]) == (True, 0)
    for _ in range(55 - 12):
        win_a_card(table, A, B)
    assert table.ending == Ending(how="lost")


@pytest.mark.parametrize("sits_out", [True, False])
def test_no_star_waits_for_somebody_who_sits_out_or_is_absent(sits_out):
    table = together()
    if sits_out:
        table.sit_out(C)
    for _ in range(12):
        table.grab((A, FROG), (B, CHICKEN), present=(A, B))
    assert (table.scores, table.ending.winners) == ((6, 6, 0), (A, B, C))


@pytest.mark.parametrize(("level", "steps"), [("easy", 7), ("medium", 5), ("hard", 3)])
def test_the_night_wins_with_the_moons_last_step_and_undo_takes_that_back(level, steps):
    table = together(level)
    for _ in range(steps):
        table.grab((A, GHOST))
    assert table.ending == Ending(how="lost")
    table.undo()
    assert (table.ending, table.board["sky"]["moon"]) == (None, steps - 1)


def test_a_void_card_leaves_the_moon_where_it_is():
    table = together()
    table.grab(present=())
    assert table.board["sky"]["moon"] == 0


def test_a_latecomer_gets_the_next_stars_and_lengthens_the_night_and_no_star_goes_out():
    table = together()
    for _ in range(9):
        win_a_card(table, A, B, C)
    table.join()
    win_a_card(table, A, B, C)  # this card was drawn without them
    sky = table.board["sky"]
    assert (len(sky["stars"]), sky["kept"], sky["steps"]) == (10, [D, D], 8)
    for _ in range(2):
        win_a_card(table, D, A)
    assert table.ending.winners == (A, B, C, D)


@pytest.mark.parametrize(("cards_won", "winners"), [(2, (A, B, C)), (1, ())])
def test_after_the_last_round_the_team_wins_unless_the_moon_is_further_along(cards_won, winners):
    table = together()
    table.call_last_round()
    for card in range(3):
        table.grab((A, FROG), (A, CHICKEN if card < cards_won else GHOST))
    assert table.ending == Ending(how="last_round", winners=winners)


def test_an_advanced_black_ghost_is_won_by_keeping_still_and_a_wrong_friend_costs_no_star():
    table = together(every_card=Y, advanced=True)
    table.grab()
    table.grab((C, FROG))
    assert (table.scores, table.board["sky"]["moon"]) == ((0, 0, 1), 1)


def test_with_real_figures_the_star_goes_to_a_holder():
    table = together(real_figures=True)
    table.hold(frog=A, chicken=A)
    table.flip().hold(frog=B, chicken=A)
    table.flip().hold(frog=B)
    assert (table.scores, table.board["sky"]["moon"]) == ((1, 1, 0), 1)


def test_the_house_rule_alone_is_the_easiest_and_an_earlier_length_does_not_count():
    table = GrabTable(house_rules=["together"], goal=20)
    options = table.facts[0].setup.options
    assert (options["together"], options["house_rules"], table.stock) == ("easy", ["together"], 55)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"together": "easy", "house_rules": ["head_start"]}, "a style of its own"),
        ({"together": "hard", "house_rules": ["everyone_scores"]}, "a style of its own"),
        ({"together": "tricky"}, "together"),
        ({"together": "easy", "house_rules": 7}, "house_rules"),
    ],
)
def test_what_does_not_go_with_it_is_refused(options, reason):
    with refused("invalid", reason):
        GrabTable(start=False).do(ChooseGame(game="grab", options=options))

"""D11."""

import pytest

from ghostroom_shared.contracts.commands import SitDown, StartGame
from ghostroom_shared.contracts.tables import BOTS
from tests.support.table import HOST, A, B, C, GrabTable, X, Y, refused


def real(**options):
    return GrabTable(real_figures=True, **options)


def test_the_card_is_shown_and_the_host_is_asked_about_each_friend_and_can_go_back():
    table = real()
    assert table.board["card"] is None
    table.flip()
    assert (table.board["card"]["figures"], table.board["asking"]) == (
        [each.as_json() for each in X],
        "ghost",
    )
    with refused("out_of_turn"):
        table.choose(A, "holds", A)
    table.choose(HOST, "holds")
    table.choose(HOST, "holds", B)
    assert (table.board["holders"], table.board["asking"]) == ({"ghost": None, "frog": B}, "chicken")
    table.choose(HOST, "back")
    assert (table.board["holders"], table.board["asking"]) == ({"ghost": None}, "frog")


def test_the_room_judges_and_records_no_times_and_waits_until_the_figures_are_back():
    table = real().flip()
    table.hold(ghost=A, frog=A, chicken=B)
    record = table.last_round.record
    assert (table.scores, record["touches"], record["present"]) == ((0, 1, 0), [], [A, B, C])
    assert [tuple(each.values()) for each in record["held"]] == [
        (A, "ghost", "wrong", "R3"),
        (A, "frog", "right", "R3"),
        (B, "chicken", "right", "R3"),
    ]
    assert [each["seat"] for each in record["forfeits"]] == [A]
    assert table.board["last"]["taken"] == {"ghost": A, "frog": A, "chicken": B}
    assert [choice.move for choice in table.question.choices] == ["flip"]


def test_empty_hands_earn_a_card_for_a_black_ghost_unless_they_sit_out():
    table = real(every_card=Y, advanced=True).lay_out([3, 0, 0]).flip()
    table.sit_out(C)
    table.hold(frog=A)
    assert table.scores == (2, 1, 0)


@pytest.mark.parametrize("is_late", [False, True])
def test_a_bot_has_no_hands_so_it_neither_holds_a_friend_nor_keeps_still(is_late):
    table = real(seats=2, every_card=Y, advanced=True, start=is_late)
    table.do(SitDown(player=BOTS[0]))
    if not is_late:
        table.do(StartGame())
    assert [choice.target for choice in table.flip().question.choices] == [A, B, None]
    table.hold()
    assert table.scores == (1, 1, 0)


def test_cards_that_nobody_takes_go_back_and_never_pause_the_game():
    table = real()
    for _ in range(4):
        table.flip().hold()
    assert (table.stock, table.last_round.record["held"]) == (55, [])


def test_undo_asks_about_the_same_card_again():
    table = real().flip()
    card = table.board["card"]
    table.hold(frog=A)
    table.undo()
    assert (table.board["card"], table.board["asking"]) == (card, "ghost")
    table.hold(frog=B)
    assert table.scores == (0, 1, 0)


@pytest.mark.parametrize("house_rule", ["head_start", "everyone_scores"])
def test_house_rules_that_need_buttons_are_refused(house_rule):
    with refused("invalid", "Real figures"):
        real(house_rules=[house_rule])

"""D9, from the profiles to the card on the table."""

from random import Random

import pytest

from ghostroom_deck.builtin_packs import builtin_cards
from tests.support.cards import ENGLISH, dealt_cards
from tests.support.family import gather, player_of, spin

CARDS = {card.id: card for card in builtin_cards()}
PACK_AT = {4: "little", 7: "everyone", 12: "ten-up", 40: "ten-up"}


def seat(tv, name, age, **more):
    phone = tv.phone(name, name)
    assert phone.send(kind="edit_profile", player=player_of(phone), age=age, **more) is None
    return phone


def table_of(room, *ages, **options):
    tv, _ = gather(room, "finger", goal=12, **options)
    return tv, [seat(tv, f"Aged {age}", age) for age in ages]


def card_up(tv):
    return tv.table.game.board["round"]["card"]


def play(room, tv, phones, rounds):
    """With swaps, jokers and Undos. Yields the performer whenever a card is up for them."""
    luck = Random(1)
    for _ in range(rounds):
        if tv.table.game.ending:
            tv.act("start_game")
        active, *_ = spin(tv, phones)
        yield active
        if luck.random() < 0.5:
            active.act("chosen", move="swap")
            yield active
        if tv.table.game.board["performer"] not in tv.table.game.board["jokers_spent"]:
            active.act("chosen", move="joker")
            active = phones[tv.table.game.board["performer"]]
            yield active
        active.act("chosen", move="dare")
        tv.act("verdict", done=True)
        if luck.random() < 0.3:
            tv.act("undo")
            yield active
            tv.act("verdict", done=True)


def test_each_gets_cards_for_their_own_age_after_a_swap_a_joker_and_an_undo(room):
    tv, phones = table_of(room, *PACK_AT)
    tv.act("start_game")
    assert len(dealt_cards(room)) == 92
    given = {(phones.index(who), card_up(tv).rpartition("-")[0]) for who in play(room, tv, phones, 25)}
    assert given == set(enumerate(PACK_AT.values()))


def test_so_does_a_latecomer_who_gives_their_age_once_seated(room):
    tv, phones = table_of(room, 4, 7)
    tv.act("start_game")
    list(play(room, tv, phones, 1))
    phones.append(seat(tv, "Late", 12))
    theirs = [card_up(tv) for who in play(room, tv, phones, 15) if who is phones[-1]]
    assert {card.rpartition("-")[0] for card in theirs} == {"ten-up"}


def test_whoever_stays_seated_gets_no_card_for_standing_up(room):
    tv, phones = table_of(room, 40)
    phones.append(seat(tv, "Granny", 70, stays_seated=True))
    tv.act("start_game")
    given = {(phones.index(who), CARDS[card_up(tv)].standing) for who in play(room, tv, phones, 20)}
    assert given == {(0, False), (0, True), (1, False)}


@pytest.mark.parametrize("kept_from_the_first", ["age", "ban"])
def test_a_familys_own_card_goes_only_to_those_it_is_for(room, parent, kept_from_the_first):
    tv, phones = table_of(room, 7, 8)
    for pack in ("little", "everyone", "ten-up"):
        parent.api("PATCH", f"/packs/{pack}", json={"is_on": False})
    card = parent.api(
        "POST",
        "/cards",
        201,
        json=ENGLISH | {"pack_name": "Ours", "from_age": 8 if kept_from_the_first == "age" else 4},
    )
    if kept_from_the_first == "ban":
        parent.api("POST", f"/cards/{card['id']}/ban?player={player_of(phones[0])}")
    tv.act("start_game")
    given = []
    for _ in range(6):
        active, _ = spin(tv, phones)
        given.append((phones.index(active), card_up(tv) == card["id"]))
        active.act("chosen", move="dare")
        tv.act("verdict", done=True)
    assert (given[0], [seat for seat, is_ours in given if is_ours]) == ((0, False), [1])


def test_a_theme_is_picked_in_the_lobby_with_no_pin_and_gives_every_other_card(room):
    tv, _ = table_of(room, 4, 7, 12)
    room.wait_until(lambda: tv.views.table.themes)
    (tap,) = (
        tap
        for _, tap in tv.reading.buttons
        if tap.get("action", {}).get("options", {}).get("themes") == ["winter"]
    )
    assert tv.send(**tap) is None
    tv.act("start_game")
    themed = [card["id"].startswith("winter") for card in dealt_cards(room)]
    assert themed[:40] == [True, False] * 20
    assert {card["id"].rpartition("-")[0] for card in dealt_cards(room)} == {"winter", *PACK_AT.values()}


def test_a_small_childs_card_has_its_pictures_and_can_be_read_again(room, parent):
    tv, phones = table_of(room, 4, 5)
    tv.act("start_game")
    spin(tv, phones)
    card, stage = CARDS[card_up(tv)], tv.reading
    pictures = [each.attributes["src"] for each in stage.of_class("emoji")]
    assert [parent.get(each).headers["content-type"] for each in pictures] == ["image/svg+xml"] * 2
    (again,) = stage.of_class("again")
    assert all(text in again.attributes["data-say"] for text in (card.truth, card.dare))


def test_no_card_comes_again_until_all_of_its_band_have_been_seen_even_across_a_restart(room):
    tv, phones = table_of(room, 4, 5)
    seen = []
    for _ in range(4):
        tv.act("start_game")
        spin(tv, phones)
        for _ in range(30):
            seen.append(card_up(tv))
            tv.act("chosen", move="host_swap")
        seen.append(card_up(tv))
        tv.act("stop_game")
        room.restart("deck")
    assert len(set(seen)) == len(seen) == 124

"""A teenager who reads everything that is sent to any screen learns nothing early."""

import json
import re
from itertools import cycle

import pytest

from ghostroom_deck.builtin_packs import builtin_cards
from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.devices import REVEAL_SECONDS
from ghostroom_shared.contracts.values import LANGUAGES
from tests.support.family import gather, next_race, settle, spin
from tests.support.markup import Markup
from tests.support.screen import OpenPage

CARDS = builtin_cards()
PARTS = ("truth", "dare", "penalty")


def sent(page):
    """The regions as they stand, and every other message since the last look."""
    messages = [json.dumps(message, ensure_ascii=False) for message in page.screen.outbox]
    page.screen.outbox.clear()
    return "\n".join([Markup(page.html).everything, *messages])


def readable(pages):
    """Which parts of which cards, in either language."""
    traffic = "\n".join(map(sent, pages))
    parts = {
        (card.id, part)
        for card in CARDS
        for wording in (card, card.translations["de"])
        for part in PARTS
        if getattr(wording, part) in traffic
    }
    return parts | {(card.id, "id") for card in CARDS if re.search(rf"{card.id}\b", traffic)}


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_screen_is_sent_the_stock_or_a_penalty_that_is_not_due(room, language):
    tv, _ = gather(room, "finger", language=language)
    phones = [tv.phone(code, code, code) for code in LANGUAGES]
    pages = [tv, *phones, tv.phone("passer-by")]
    for phone in phones:
        phone.act("edit_profile", age=18)

    def must_show(*parts):
        card = (tv.table.game.board["round"] or {}).get("card")
        assert readable(pages) - {(card, "id")} == {(card, part) for part in parts}

    tv.act("start_game")
    ways = cycle(["swap", "fail", "joker", "plain", "plain"])
    while not tv.table.game.ending:
        must_show()
        active, other = spin(tv, phones)
        way = next(ways)
        if way == "swap":
            active.act("chosen", move="swap")
        elif way == "joker" and not tv.table.game.board["jokers_spent"]:
            active.act("chosen", move="joker")
            active, other = other, active
        must_show("truth", "dare")
        active.act("chosen", move="dare")
        must_show("dare")
        if way == "fail":
            other.act("voted", done=False)
            must_show("penalty")
        other.act("voted", done=True)
    room.wait(1)
    must_show()


def test_no_screen_is_sent_a_grab_card_before_its_time(room):
    tv, (teen, opa) = gather(room, "grab", "Teen", "Opa", advanced=True)
    pages = [tv, teen, tv.phone("passer-by", language="de")]
    tv.act("start_game")
    tv.act("chosen", move="flip")
    while not tv.table.game.ending:
        race, is_first = tv.table.prompt, not tv.table.game.rounds
        if not is_first:
            glance = [friends_on(page) for page in pages]
            assert glance[0] == figures(tv.table.game.board["last"]["card"])
        room.wait_until(lambda race=race: teen.pad.armed and teen.pad.armed.race == race.id)
        room.wait((teen.pad.armed.flip_at - teen.pad.stamp()) / 1e6 - REVEAL_SECONDS - 0.01)
        for page in pages:
            orders = json.dumps(list(page.screen.outbox))
            assert "flip_at" in orders
            assert not [friend for friend in FRIENDS if friend in orders]
            assert race.question.card.id not in sent(page)
            assert friends_on(page) == []
        room.wait(0.5)
        for page in pages:
            assert friends_on(page) == figures(race.question.card.as_json())
            assert not [
                mark for name in ("right", "wrong", "why") for mark in Markup(page.html).of_class(name)
            ]
        for friend in race.question.right:
            opa.pad.press(1, friend)
        settle(tv)


def figures(card):
    return [figure["colour"] for figure in card["figures"]]


def friends_on(page):
    """The colours on the card: the board's friends, but for the four who stand in the middle."""
    return re.findall(r"#coat-(\w+)", page.regions["board"])[: -len(FRIENDS)]


def test_where_everyone_scores_no_screen_is_sent_what_another_has_chosen(room):
    tv, (teen, opa, _) = gather(room, "grab", "Teen", "Opa", "Oma", house_rules=["everyone_scores"])
    big = OpenPage(room, tv.screen.table, teen.screen.browser, "tv")
    pages = [tv, teen, big, tv.phone("passer-by")]
    tv.act("start_game")
    tv.act("chosen", move="flip")
    next_race(tv)
    looks, own = [], []

    def but_for_the_star_and_the_pop(page):
        """Those say that somebody has grabbed, and no more."""
        seats = re.sub(
            r'<span class="token" [^>]*><svg [^>]*><use href="#star"/></svg></span>',
            "",
            page.regions["seats"],
        )
        return page.regions | {"cues": "", "seats": "".join(seats.split())}

    before = list(map(but_for_the_star_and_the_pop, pages))
    for friend in FRIENDS:
        opa.pad.press(1, friend)
        assert list(map(but_for_the_star_and_the_pop, pages)) == before
        looks.append(tuple(page.regions["cues"] + page.regions["seats"] for page in pages))
        own.append(opa.html)
    assert not [friend for friend in FRIENDS if friend in "".join(looks[0])]
    assert (len(set(looks)), len(set(own))) == (1, len(FRIENDS))

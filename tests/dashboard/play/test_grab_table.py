"""Whose keys are whose at a grab table, and that what it says of a race is true."""

import re
from random import Random

import pytest

from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.hardware import Gone
from ghostroom_shared.contracts.prompts import Grabbed, Touch
from ghostroom_shared.messaging.rpc import send_answer
from tests.support.fake_devices import FakeHardware
from tests.support.family import ask, gather, next_race, settle
from tests.support.markup import Markup
from tests.support.screen import OpenPage

NAMES = ("Anna", "Ben", "Mia", "Opa")


def said(page, region):
    return " ".join(Markup(page.regions[region]).text.split())


def keys(page):
    """The seat and friend of each key."""
    buttons = (each.attributes for each in Markup(page.regions["pads"]).elements if each.tag == "button")
    return {each["data-code"]: (int(each["data-seat"]), each["data-friend"]) for each in buttons}


def test_a_key_is_one_players_for_the_whole_game(room):
    tv, _ = gather(room, "grab")
    for name in NAMES:
        tv.send(kind="join", name=name)
    anna, ben, *_ = (player.id for player in tv.table.setup.players)
    tv.act("start_game")
    usual = keys(tv)
    assert (len(usual), usual["Digit1"], usual["KeyX"]) == (16, (0, "ghost"), (2, "frog"))

    def keys_of(*seats):
        return {key: use for key, use in usual.items() if use[0] in seats}

    pad = FakeHardware(room, "pad").set_up(0, table=tv.screen.table, who=[anna])
    assert keys(tv) == keys_of(1, 2, 3)
    assert Markup(tv.regions["pads"]).of_class("pads-4"), "the others' buttons keep their places"
    pad.say(Gone)
    pad.is_on = False
    room.wait(0.1)
    assert keys(tv) == usual

    phone = tv.phone("a laptop")
    phone.send(kind="request_seat", player=ben)
    tv.press("Move the seat")
    assert (keys(tv), keys(phone)) == (keys_of(0, 2, 3), keys_of(1))
    ask(tv, "sit_out", game=tv.table.game.id, seat=0, out=True)
    room.restart("dashboard")
    room.wait(1.1)
    assert keys(OpenPage(room, tv.screen.table, tv.screen.browser, "tv")) == keys_of(0, 2, 3)


@pytest.mark.parametrize("page", ["tv", "play"])
def test_so_is_the_place_of_their_buttons_on_a_shared_screen(room, page):
    host, _ = gather(room, "grab")
    for name in NAMES[:3]:
        host.join(name)
    anna, ben, mia = (player.id for player in host.table.setup.players)
    host.act("start_game")

    def places():
        """On a page that has just been loaded."""
        html = OpenPage(room, host.screen.table, host.screen.browser, page).regions["pads"]
        _, *pads = (each for each in Markup(html).elements if each.tag == "div")
        return [pad.attributes.get("data-key") for pad in pads]

    assert places() == [anna, ben, mia]
    host.phone("Anna's phone").send(kind="request_seat", player=anna)
    host.press("Move the seat")
    FakeHardware(room, "pad").set_up(0, table=host.screen.table, who=[ben])
    assert places() == [None, None, mia]
    host.act("request_seat", player=anna)
    assert places() == [anna, None, mia]


class Round:
    """What happened, worked out from the touches and the scores alone."""

    def __init__(self, grab, touches, before, after):
        self.right, self.touches = grab.right, touches
        self.scorers = {seat for seat in grab.seats if after[seat] > before[seat]}
        self.takes = [
            touch
            for touch in touches
            if grab.everyone_scores or touch is next(each for each in touches if each.friend == touch.friend)
        ]
        self.blunderers = {take.seat for take in self.takes if take.friend not in grab.right}

    def margins(self, first, second):
        """By which the one took a right friend ahead of the other, and was paid for it."""
        first, second = NAMES.index(first), NAMES.index(second)
        return [
            round(late.judged_ms - take.judged_ms, 3)
            for take in self.takes
            if take.seat == first and first in self.scorers and take.friend in self.right
            for late in self.touches
            if (late.seat, late.friend) == (second, take.friend)
        ]


def truths(played, here):
    """Every sentence that may follow a race, and when it is true on a screen with those seats."""
    return {
        r"Well grabbed!": lambda: played.right and here and here <= played.scorers,
        r"Ah-choo! Not that one\.": lambda: here and here <= played.blunderers,
        r"(\w+) scores!": lambda name: played.scorers == {NAMES.index(name)},
        r"(\d) players score!": lambda count: len(played.scorers) == int(count),
        r"A wrong friend! Nobody scores\.": lambda: played.blunderers and not played.scorers,
        r"Nobody got that one\.": lambda: played.right and not played.touches,
        r"The black ghost: hands off!": lambda: not played.right,
        r"Photo finish! (\w+) beat (\w+) by ([\d.]+) seconds\.": lambda one, other, seconds: any(
            0 < round(margin / 1000, 2) == float(seconds) <= 0.1 for margin in played.margins(one, other)
        ),
        r"Photo finish! (\w+) beat (\w+) by a whisker\.": lambda one, other: any(
            0 < margin < 1 for margin in played.margins(one, other)
        ),
        r"Photo finish! A dead heat with (\w+)\. The lot fell to (\w+)\.": lambda other, one: (
            0 in played.margins(one, other)
        ),
    }


def some_touches(grab, luck):
    eagerness = luck.choice([0, 0.2, 0.4, 0.7])
    touches = [
        Touch(
            seat=seat,
            friend=friend,
            ms=luck.choice([500, 500, 500.3, 540, 900, 1300]),
            input="touch",
            head_start_ms=grab.head_start_ms.get(seat, 0),
        )
        for seat in grab.seats
        for friend in FRIENDS
        if luck.random() < (eagerness if friend in grab.right else eagerness / 2)
    ]
    return sorted(touches, key=lambda touch: (touch.judged_ms, luck.random()))


@pytest.mark.parametrize(
    "options",
    [{}, {"advanced": True}, {"house_rules": ["everyone_scores"]}, {"house_rules": ["head_start"]}],
    ids=["classic", "advanced", "family", "head start"],
)
def test_every_sentence_follows_from_its_round(room, options):
    room.kill("bridge")
    tv, phones = gather(room, "grab", *NAMES[:2], **options)
    for name in NAMES[2:]:
        tv.send(kind="join", name=name)
    if has_head_start := "head_start" in options.get("house_rules", ()):
        head_start = {"head_start_ms": {tv.table.setup.players[0].id: 400}}
        assert ask(tv, "choose_game", game="grab", options=options | head_start) is None
    screens = {tv: {2, 3}, phones[0]: {0}, phones[1]: {1}, tv.phone("onlooker"): set()}
    luck, heard = Random(7), set()
    for _ in range(120):
        if not tv.table.prompt:
            tv.act("start_game")
        if tv.table.prompt.question.kind != "grab":
            tv.act("resumed") if tv.table.prompt.question.kind == "pause" else tv.act("chosen", move="flip")
        grab, before = tv.table.prompt.question, tv.table.game.scores
        race = Grabbed(touches=some_touches(grab, luck), present=grab.seats)
        send_answer(room.bus, "bridge", tv.table.id, tv.table.prompt.id, race)
        room.wait(0)
        if not tv.table.prompt or tv.table.prompt.question.kind != "grab":
            continue
        played = Round(grab, race.touches, before, tv.table.game.scores)
        for page, here in screens.items():
            words, _, rest = said(page, "stage").partition(" Head start included.")
            is_included = words != said(page, "stage")
            assert (is_included, rest) == (has_head_start and "Photo" in words and "Anna" in words, "")
            sentences = truths(played, here)
            (pattern,) = (each for each in sentences if re.fullmatch(each, words))
            assert sentences[pattern](*re.fullmatch(pattern, words).groups()), (words, race)
            heard.add(pattern)
        if not grab.everyone_scores:
            assert f"{55 - sum(tv.table.game.scores)} card" in said(tv, "board")
    impossible = 4 if grab.everyone_scores else 0 if options.get("advanced") else 1
    assert len(heard) == len(sentences) - impossible


def test_a_latecomer_appears_with_no_cards_beside_the_last_outcome(room):
    tv, (anna, _) = gather(room, "grab", *NAMES[:2])
    tv.act("start_game")
    tv.act("chosen", move="flip")
    anna.pad.press(0, next_race(tv).right[0])
    settle(tv)
    late = tv.phone("late", "Mia")
    assert said(tv, "seats") == said(late, "seats") == "Anna1 +1 Ben0 Mia0"
    assert {seat for seat, _ in keys(late).values()} == {2}

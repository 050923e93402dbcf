"""What a teenager tries with the page's socket, and is told. What they can read is in test_secrets.py."""

import asyncio
import json

import pytest

from ghostroom_dashboard.house import limits
from ghostroom_dashboard.web.visit import COOKIE, browser_of
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.values import MAX_SEATS
from tests.support.family import (
    answer,
    ask,
    gather,
    next_race,
    notices,
    player_of,
    settle,
    spin,
)
from tests.support.markup import Markup
from tests.support.screen import OpenPage

NOT_YOURS = "That is not your seat."
LEFT = "The host has left that seat where it is."


class Family:
    """Mia has no phone, and plays on the TV."""

    def __init__(self, room, game="finger"):
        self.tv, (self.teen, self.opa) = gather(room, game, "Teen", "Opa")
        self.tv.send(kind="join", name="Mia")
        self.phones = [self.teen, self.opa, self.tv]
        self.spare = self.tv.phone("the teen's second browser")
        self.mia = self.tv.table.setup.players[2].id

    @property
    def claims(self):
        return self.tv.room.dashboard.seating.at(self.tv.screen.table).claims

    def knock(self, page, player):
        """The host's answer, but for `let_in`."""
        assert page.send(kind="knock", player=player) is None
        number = int(Markup(page.regions["knocks"]).text.split()[-1])
        return {"kind": "answer_knock", "player": player, "number": number}


@pytest.fixture
def family(room):
    return Family(room)


@pytest.fixture
def table(room):
    """A game of three, the phones from the picked player's on."""
    tv, phones = gather(room, "finger", "Teen", "Opa", "Oma")
    tv.act("start_game")
    return tv, *spin(tv, phones)


class TestTakingAnothersSeat:
    @pytest.mark.parametrize("in_game", [False, True])
    def test_not_from_their_phone(self, family, in_game):
        opa, before = player_of(family.opa), family.claims
        if in_game:
            family.tv.act("start_game")
        for page in (family.teen, family.spare):
            assert "played from another screen" in page.send(kind="claim", player=opa)
            assert page.send(kind="release", player=opa) == NOT_YOURS
        assert family.claims == before

    def test_not_beside_ones_own(self, family):
        assert "You already have a seat" in family.teen.send(kind="claim", player=family.mia)

    def test_not_with_a_second_browser_once_the_game_has_begun(self, family):
        family.tv.act("start_game")
        assert "Once a game has begun" in family.spare.send(kind="claim", player=family.mia)

    def test_not_in_the_lobby_once_the_host_keeps_it(self, family):
        family.tv.act("claim", player=family.mia)
        assert "played from another screen" in family.spare.send(kind="claim", player=family.mia)

    def test_not_again_after_the_host_has_taken_it_back(self, family):
        family.spare.act("claim", player=family.mia)
        family.tv.act("release", player=family.mia)
        assert family.spare.send(kind="claim", player=family.mia) == "Only the host can move a seat."
        family.tv.phone("mia's").act("claim", player=family.mia)

    def test_not_in_a_game_because_it_was_freed_before(self, family):
        opa = player_of(family.opa)
        family.tv.act("release", player=opa)
        family.tv.act("start_game")
        assert "Once a game has begun" in family.spare.send(kind="claim", player=opa)

    def test_not_by_answering_ones_own_knock(self, family):
        reply = family.knock(family.spare, player_of(family.opa))
        for page in (family.spare, family.teen, family.opa):
            assert page.send(**reply, let_in=True) == "Only the host can move a seat."
        assert player_of(family.spare) is None

    def test_not_by_switching_the_knock_as_the_host_answers(self, family):
        family.tv.act("start_game")
        harmless = family.knock(family.spare, player_of(family.teen))
        family.knock(family.spare, family.mia)
        assert family.tv.send(**harmless, let_in=True) == "That screen is no longer asking."
        assert player_of(family.spare) is None

    def test_not_by_knocking_beside_its_owners_new_phone(self, family):
        family.tv.act("start_game")
        new, opa = family.tv.phone("opa's new one"), player_of(family.opa)
        false, true = family.knock(family.spare, opa), family.knock(new, opa)
        assert false != true
        assert family.tv.send(**true, let_in=True) is None
        assert [player_of(page) for page in (new, family.spare, family.opa)] == [opa, None, None]

    def test_not_after_the_host_has_turned_it_down(self, family):
        reply = family.knock(family.teen, family.mia)
        family.tv.send(**reply, let_in=False)
        assert notices(family.teen) == [LEFT]
        assert family.tv.send(**reply, let_in=True) == "That screen is no longer asking."
        family.teen.act("release")
        for page in (family.teen, family.spare):
            assert page.send(kind="claim", player=family.mia) == LEFT

    def test_not_by_rejoining_as_them(self, family):
        before = family.claims
        for player in (family.mia, player_of(family.opa)):
            assert family.spare.send(kind="rejoin", player=player) == "That player already has a seat."
        family.tv.act("start_game")
        assert "The game has begun" in family.spare.send(kind="rejoin", player=family.mia)
        assert family.claims == before

    def test_not_by_typing_their_name(self, family):
        assert family.spare.send(kind="join", name="opa") is None
        assert player_of(family.spare) != player_of(family.opa)
        assert "opa (2)" in family.spare.reading.text
        family.tv.act("start_game")
        assert "The game has begun" in family.teen.send(kind="join", name="Mia")

    def test_not_by_removing_them_or_sitting_down_uninvited(self, family):
        assert "Only the host" in ask(family.teen, "stand_up", player=family.mia)
        assert ask(family.teen, "sit_down", player={"id": "puppet"}) == "That is done from the lobby."
        assert len(family.tv.table.setup.players) == 3


class TestVoting:
    def test_not_twice_even_from_a_second_tab_or_after_a_pause(self, table):
        tv, active, teen, _ = table
        active.act("chosen", move="dare")
        teen.act("voted", done=False)
        teen.act("pause_game")
        teen.act("resumed")
        for page in (teen, tv.phone(teen.screen.browser)):
            assert answer(page, "voted", done=False) == "You have already voted."
        assert len(tv.table.prompt.votes) == 1

    def test_not_on_ones_own_task(self, table):
        tv, teen, other, _ = table
        teen.act("chosen", move="dare")
        (yes,) = other.taps("Yes")
        assert teen.send(**yes) == NOT_YOURS
        assert answer(teen, "voted", done=True) == "The other players judge this one."
        assert answer(tv.phone("spare"), "voted", done=True) == "The other players judge this one."
        assert "Only the host" in answer(teen, "verdict", done=True)
        assert tv.table.prompt.votes == {}

    def test_not_by_changing_seats_first(self, table):
        _, teen, _, _ = table
        told = teen.send(kind="release", player=player_of(teen))
        assert told == "Only the host can free a seat during a game."

    def test_not_as_a_bot(self, family):
        family.tv.act("add_bot")
        family.tv.act("start_game")
        pause = {"kind": "pause_game", "game": family.tv.table.game.id}
        assert family.teen.send(kind="act", player="bot-1", action=pause) == NOT_YOURS


class TestMovingOutOfTurn:
    def test_not_for_another_player(self, table):
        _, active, teen, _ = table
        (dare,) = active.taps("Dare")
        assert not teen.taps("Dare")
        assert teen.send(**dare) == NOT_YOURS
        assert teen.send(**dare | {"player": None}) == "It is not your turn."
        for move in ("dare", "swap", "refuse", "host_swap"):
            assert answer(teen, "chosen", move=move) == "It is not your turn."
        assert active.send(**dare) is None

    def test_not_for_the_hand(self, family):
        family.tv.act("start_game")
        family.teen.act("chosen", move="spin")
        assert answer(family.teen, "spun", seat=0) == "Only the bridge service can answer that."

    def test_not_for_the_referee(self, room):
        family = Family(room, "grab")
        family.tv.act("start_game")
        family.teen.act("chosen", move="flip")
        assert answer(family.teen, "grabbed", present=[0]) == "Only the bridge service can answer that."

    def test_not_for_the_deck(self, room, family):
        room.kill("deck")
        family.tv.act("start_game")
        assert answer(family.teen, "dealt", cards=[]) == "Only the deck service can answer that."


class TestReplayingAJoker:
    def test_not_by_sending_it_again_or_passing_it_on(self, table):
        tv, teen, named, _ = table
        target = tv.table.setup.seat_of(player_of(named))
        joker = next(tap for tap in teen.taps("") if json.dumps(tap).count(f'"target": {target}'))
        assert teen.send(**joker) is None
        assert teen.send(**joker) == "The table has moved on."
        assert answer(named, "chosen", move="joker", target=(target + 1) % 3) == "That move is not open now."

    def test_not_in_a_later_round(self, room):
        tv, phones = gather(room, "finger", "Teen", "Opa", house_rules=["fair_turns"])
        tv.act("start_game")
        teen, other = spin(tv, phones)
        teen.act("chosen", move="joker")
        active = other
        while active is not teen:
            active.act("chosen", move="dare")
            tv.act("verdict", done=True)
            active = spin(tv, phones)[0]
        assert (
            answer(teen, "chosen", move="joker", target=phones.index(other)) == "That move is not open now."
        )


def reload(page):
    page.room.dashboard.screens.remove(page.screen)
    page.phone(page.screen.browser)


def pause(page):
    page.act("pause_game")
    page.act("resumed")


def sit_out(page):
    page.act("sit_out", out=True)
    page.act("sit_out", out=False)


class TestRedrawing:
    @pytest.mark.parametrize("trick", [reload, pause, sit_out])
    def test_the_hand_and_the_card_stay(self, room, trick):
        tv, phones = gather(room, "finger", *"ABCDEFGH")
        tv.act("start_game")
        for _ in range(3):
            tv.act("chosen", move="spin")
            drawn = room.dashboard.screens.show(tv.table).seat  # the animation gives it away
            trick(tv.phone(phones[drawn].screen.browser))
            dealt = room.wait_until(lambda: tv.table.game.board["round"])
            assert dealt["active"] == drawn
            trick(tv.phone(phones[drawn].screen.browser))
            assert tv.table.game.board["round"] == dealt
            phones[drawn].act("chosen", move="dare")
            tv.act("verdict", done=True)

    def test_only_one_swap_is_free(self, table):
        _, teen, _, _ = table
        teen.act("chosen", move="swap")
        pause(teen)
        assert answer(teen, "chosen", move="swap") == "That move is not open now."
        assert answer(teen, "chosen", move="host_swap") == "It is not your turn."

    @pytest.mark.parametrize("trick", [reload, sit_out, lambda page: page.act("pause_game")])
    def test_a_lost_race_stays_lost(self, room, trick):
        tv, (teen, opa) = gather(room, "grab", "Teen", "Opa")
        tv.act("start_game")
        tv.act("chosen", move="flip")
        race = next_race(tv)
        opa.pad.press(1, race.right[0])
        trick(teen)
        assert settle(tv)["changes"] == [0, 1]


class TestPlayingTheHost:
    def powers(self, family):
        head_start = {"house_rules": ["head_start"], "head_start_ms": {player_of(family.teen): 3000}}
        return [
            {"kind": "act", "action": {"kind": "choose_game", "game": "grab", "options": head_start}},
            {"kind": "act", "action": {"kind": "move_seat", "player": family.mia, "to": 0}},
            {"kind": "add_bot"},
            {"kind": "sound_here"},
            {"kind": "act", "action": {"kind": "start_game"}},
            {"kind": "act", "action": {"kind": "close_table"}},
        ]

    def test_not_by_saying_so_or_with_the_big_screens_view(self, room, family):
        big = OpenPage(room, family.tv.screen.table, family.teen.screen.browser, "tv")
        before = family.tv.table
        for tap in self.powers(family):
            for page in (family.teen, family.spare, big):
                assert page.send(**tap, host=True, by={"host": True}).startswith("Only the host can")
        assert family.tv.table == before

    def test_not_in_a_game(self, table):
        tv, teen, _, _ = table
        teen.act("chosen", move="refuse")
        game, other = tv.table.game.id, (tv.table.game.board["performer"] + 1) % 3
        assert ask(teen, "undo", verdict=tv.table.last_verdict) == "Only the host can undo."
        assert ask(teen, "stop_game", game=game) == "Only the host can end the game."
        assert "Only the host" in ask(teen, "sit_out", game=game, seat=other)

    def test_not_with_a_wrong_pin_but_with_the_right_one_at_any_table(self, room, family):
        pin = room.dashboard.pin
        asyncio.run(pin.set_first("the room's own machine", "739146"))
        with pytest.raises(Refused, match="That is not the PIN"):
            asyncio.run(pin.enter(family.teen.screen.browser, "1234"))
        assert family.teen.send(kind="add_bot") == "Only the host can add a bot."

        asyncio.run(pin.enter("Opa", "739146"))
        other, _ = gather(room, "grab")
        other.phone("Opa").act("add_bot")
        assert [family.opa.send(**tap) for tap in self.powers(family)[:-1]] == [None] * 5
        assert (family.opa.screen.attachment.seats, family.tv.screen.attachment.seats) == ((2,), (0,))
        pausing = {"kind": "pause_game", "game": family.tv.table.game.id}
        assert family.opa.send(kind="act", player=family.mia, action=pausing) == NOT_YOURS

        pin.lock("Opa")
        assert family.opa.send(kind="sound_here") == "Only the host can move the sound."

    def test_no_page_says_who_the_audience_is(self, family):
        family.teen.act("dress", age=18)
        assert ask(family.tv, "start_game", audience={"youngest": 18}) is None
        assert family.tv.table.setup.audience.youngest == 4

    def test_the_big_screens_view_takes_the_sound_from_nobody(self, room, family):
        table = family.tv.screen.table
        big = OpenPage(room, table, family.teen.screen.browser, "tv")
        tablet = family.tv.phone(family.tv.screen.browser)
        room.dashboard.screens.remove(family.tv.screen)
        assert (tablet.regions["speaker"], big.regions["speaker"]) == ("here", "")


class TestDressingSomebodyElse:
    def test_not_at_the_table(self, room, family):
        for player in (family.mia, player_of(family.opa)):
            before = room.dashboard.players.profile(player)
            assert family.teen.send(kind="dress", player=player, age=18, language="de") == NOT_YOURS
            assert room.dashboard.players.profile(player) == before

    def test_not_from_a_table_of_ones_own(self, room, family):
        own = OpenPage.hosting(room, "finger", family.teen.screen.browser)
        dress = {"kind": "dress", "player": family.mia, "age": 18}
        assert own.send(**dress) == "That player is not at this table."
        own.act("rejoin", player=family.mia)
        assert "also sits at another table" in own.send(**dress)
        assert room.dashboard.players.profile(family.mia).age is None

    def test_a_known_player_is_made_older_only_with_the_pin(self, room, parent):
        mia = room.dashboard.players.add("Mia", guest=False)
        tv = OpenPage.hosting(room, "finger")
        tv.act("rejoin", player=mia)
        assert "needs the PIN" in tv.send(kind="dress", player=mia, age=10)
        assert room.dashboard.players.profile(mia).age is None
        unlocked = tv.phone(browser_of(parent.cookies[COOKIE]))
        assert unlocked.send(kind="dress", player=mia, age=18) is None
        assert tv.send(kind="dress", player=mia, age=10) is None
        tv.phone("a newcomer's", "Opa").act("dress", age=18)
        assert [each.age for each in room.dashboard.players] == [10, 18]

    def test_nobody_stays_new_at_a_table_that_is_never_closed(self, room, parent, monkeypatch):
        monkeypatch.setattr(limits, "NEW_SECONDS", 10)
        tim = OpenPage.hosting(room, "finger").phone("tim's", "Tim")
        room.wait(10)
        assert "needs the PIN" in tim.send(kind="dress", player=player_of(tim), age=18)

    def test_not_by_wearing_their_picture(self, room, family):
        hers = room.dashboard.players.profile(family.mia).avatar
        told = family.teen.send(kind="dress", player=player_of(family.teen), avatar=hers)
        assert told == "Somebody at this table has that picture."


class TestKnockingForEver:
    def test_one_browser_is_one_knock_with_one_number(self, family):
        replies = [family.knock(family.spare, family.mia) for _ in range(20)]
        assert replies == replies[:1] * 20
        family.tv.act("answer_knock", let_in=False)
        assert family.tv.regions["knocks"] == ""

    def test_knocking_again_goes_to_the_back_of_the_queue(self, family):
        new, opa = family.tv.phone("opa's new one"), player_of(family.opa)
        family.knock(family.spare, family.mia)
        family.knock(new, opa)
        family.tv.act("answer_knock", let_in=False)
        family.knock(family.spare, family.mia)
        family.tv.act("answer_knock", let_in=True)
        assert (player_of(new), player_of(family.spare)) == (opa, None)

    def test_many_browsers_neither_stop_the_game_nor_shut_out_a_new_phone(self, family):
        family.tv.act("start_game")
        told = [family.tv.phone(f"tab {n}").send(kind="knock", player=family.mia) for n in range(12)]
        assert told[MAX_SEATS:] == ["Too many are asking for a seat. Try again in a moment."] * 4
        family.tv.act("chosen", move="spin")
        opa = player_of(family.opa)
        family.tv.act("release", player=opa)
        family.tv.phone("opa's new one").act("claim", player=opa)

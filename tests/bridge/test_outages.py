"""Nobody loses a race to the network: a press counts, or the card is void and the screens say why."""

from random import Random

import pytest

from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.devices import Arm, Armed, Close, Report
from ghostroom_shared.contracts.hardware import Button, Buttons, Edge, Gone
from tests.support.fake_devices import FakeHardware
from tests.support.family import gather, next_race, settle
from tests.support.markup import Markup

ANNA, BEN = 0, 1
VOID = "That card does not count. Anna dropped out for a moment."


class Evening:
    """Anna and Ben have a phone each. Only Anna's Wi-Fi fails."""

    def __init__(self, room, **options):
        self.room = room
        self.tv, (self.anna, self.ben) = gather(room, "grab", "Anna", "Ben", **options)
        self.device = self.anna.screen.id
        self._outages = []
        room.network.delays = self._delays
        self.tv.act("start_game")

    def flip_in(self):
        """Starts the game, and gives the seconds until the flip."""
        self.tv.act("chosen", move="flip")
        self.room.wait(0)
        return (self.ben.pad.armed.flip_at - self.ben.pad.stamp()) / 1e6

    def outage(self, seconds, after=0, stalls=False):
        """What is sent meanwhile is lost, or is held up as TCP holds it."""
        start = self.room.clock.now() + after
        self._outages.append((start, start + seconds, stalls))

    def press(self, friend):
        self.anna.pad.press(ANNA, friend)

    def ben_takes_all(self):
        for friend in self.right:
            self.ben.pad.press(BEN, friend)

    def outcome(self):
        """Who has each friend, or what the TV says of the void card."""
        race = self.tv.table.prompt.id
        self.room.wait_until(lambda: self.tv.table.prompt.id != race, step=0.25, limit=16)
        last = self.tv.table.game.board["last"]
        return last["taken"] if last else self.said()

    def said(self, region="stage"):
        return " ".join(Markup(self.tv.regions[region]).text.split())

    @property
    def right(self):
        return self.tv.table.prompt.question.right

    def _delays(self, path):
        now = self.room.clock.now()
        if path in (topics.TO_DEVICE.path(self.device), topics.FROM_DEVICE.path(self.device)):
            for start, end, stalls in self._outages:
                if start <= now < end:
                    return [end - now] if stalls else []
        return [0]


class EveningWithPad(Evening):
    """Anna plays on a pad's first box. As the firmware does, it remembers presses for a late `arm`."""

    acknowledges = True

    def __init__(self, room):
        super().__init__(room)
        self.pad = FakeHardware(room, "pad")
        self.pad.set_up(0, table=self.tv.screen.table, who=[self.tv.table.setup.players[ANNA].id])
        self.device, self._armed, self._edges = self.pad.id, None, []
        room.bus.subscribe(topics.TO_DEVICE, self._obey, self.device)

    def press(self, friend):
        self._edges.append(Edge(input=FRIENDS.index(friend), at=self.pad.stamp()))
        self.pad.say(Button, race=self._armed, edge=self._edges[-1])

    def _obey(self, order, _):
        if isinstance(order, Arm):
            self._armed = order.race
            if self.acknowledges:
                armed = Armed(boot=order.boot, race=order.race, flip_at=order.flip_at)
                self.room.bus.publish(topics.FROM_DEVICE, armed, self.device)
        elif isinstance(order, Close):
            fields = {"edges": self._edges} if self._armed == order.race else {"unsure": range(32)}
            report = Buttons(boot=order.boot, race=order.race, **fields)
            self.room.bus.publish(topics.FROM_DEVICE, report, self.device)


class EveningWithOldPad(EveningWithPad):
    acknowledges = False


@pytest.fixture(params=[Evening, EveningWithPad, EveningWithOldPad], ids=["phone", "pad", "old pad"])
def evening(request, room):
    return request.param(room)


@pytest.mark.parametrize("stalls", [False, True], ids=["lost", "held up"])
@pytest.mark.parametrize("seconds", [0.8, 2.5, 9])
def test_a_press_in_an_outage_counts_though_nobody_else_grabs(room, evening, seconds, stalls):
    room.wait(evening.flip_in() + 0.4)
    evening.outage(seconds, stalls=stalls)
    room.wait(0.1)
    evening.press(friend := evening.right[0])
    assert evening.outcome() == {friend: ANNA}


@pytest.mark.parametrize("seed", range(8))
def test_whenever_the_outage_falls_the_quicker_player_wins_or_the_card_is_void(room, evening, seed):
    luck = Random(seed)
    lead, reaction = evening.flip_in(), luck.uniform(0.3, 2)
    start = luck.uniform(0.01, lead + reaction + 0.8)
    evening.outage(seconds := luck.choice([0.2, 0.8, 2, 5, 60]), start, stalls=luck.random() < 0.5)
    room.wait(lead + reaction)
    first, *others = evening.right
    evening.press(first)
    room.wait(0.05)
    evening.ben_takes_all()
    assert evening.outcome() == (VOID if seconds == 60 else {first: ANNA} | dict.fromkeys(others, BEN))


def test_a_pad_that_heard_nothing_of_the_race_until_it_was_over_still_wins_it(room):
    evening = EveningWithPad(room)
    evening.outage(6)
    room.wait(evening.flip_in() + 0.4)
    evening.press(friend := evening.right[0])
    room.wait(0.3)
    evening.ben_takes_all()
    assert evening.outcome()[friend] == ANNA


def test_a_pad_whose_last_will_came_just_before_the_card_is_still_waited_for(room):
    evening = EveningWithPad(room)
    evening.pad.say(Gone)
    evening.outage(6)
    room.wait(evening.flip_in() + 0.4)
    evening.press(friend := evening.right[0])
    room.wait(0.3)
    evening.ben_takes_all()
    assert evening.outcome()[friend] == ANNA


def test_a_page_that_comes_back_on_a_new_socket_wins_with_its_report(room):
    evening = Evening(room)
    room.wait(evening.flip_in() + 0.4)
    evening.outage(60)
    evening.press(friend := evening.right[0])
    room.wait(0.3)
    evening.ben_takes_all()
    room.wait(4)
    assert (evening.said(), evening.said("seats").count("away")) == ("Waiting for somebody to come back…", 1)
    room.network.delays = lambda _: [0.01]
    evening.tv.phone("Anna").pad.carry_on_from(evening.anna.pad)
    assert evening.outcome()[friend] == ANNA


@pytest.mark.parametrize(("winner", "words"), [(BEN, VOID), (ANNA, "Anna scores!")])
def test_a_page_that_did_not_have_the_card_in_time_voids_it_unless_it_won_anyway(room, winner, words):
    evening = Evening(room)
    room.wait(evening.flip_in() + 0.4)
    for friend in evening.right:
        (evening.anna, evening.ben)[winner].pad.press(winner, friend)
    room.wait(0.6)
    evening.anna.pad.is_awake = False
    room.wait(0.2)
    evening.anna.pad.send(Report(race=evening.tv.table.prompt.id, missed_flip=True))
    assert evening.said() == words


def test_a_touch_that_may_be_lost_or_backdated_neither_wins_nor_loses(room):
    evening = Evening(room)
    room.wait(evening.flip_in() + 0.4)
    evening.outage(0.001)
    evening.press(evening.right[0])
    assert evening.outcome() == VOID


def test_a_device_that_is_gone_voids_one_card_and_another_only_after_it_was_back(room, evening):
    room.wait(evening.flip_in() + 0.2)
    evening.outage(25)
    room.wait(0.1)
    evening.ben_takes_all()
    assert evening.outcome() == VOID
    back_at = room.clock.now() + 18
    while room.clock.now() < back_at:
        next_race(evening.ben)
        evening.ben_takes_all()
        assert set(evening.outcome().values()) == {BEN}
    next_race(evening.ben)
    evening.outage(60)
    room.wait(0.1)
    evening.ben_takes_all()
    assert evening.outcome() == VOID


def test_the_screens_mark_whoever_a_race_goes_on_without(room):
    evening = Evening(room)
    room.dashboard.play.screens.remove(evening.anna.screen)
    room.wait(evening.flip_in())
    assert "away" not in evening.said("seats")
    assert evening.outcome() == VOID
    next_race(evening.ben)
    assert evening.said("seats").startswith("Anna0 away")


def test_whoever_is_beaten_cannot_void_the_race_by_closing_their_page(room):
    evening = Evening(room)
    room.wait(evening.flip_in() + 0.4)
    evening.ben_takes_all()
    room.wait(0.6)
    room.dashboard.play.screens.remove(evening.anna.screen)
    assert set(evening.outcome().values()) == {BEN}


def test_three_void_cards_pause_the_game_and_nobody_is_said_to_be_idle(room):
    evening = Evening(room)
    evening.flip_in()
    for _ in range(3):
        next_race(evening.ben)
        evening.outage(14)
        evening.outcome()
    assert evening.said() == f"Paused {VOID}"


def test_an_interrupted_card_says_so(room):
    evening = Evening(room)
    room.wait(evening.flip_in())
    room.restart("bridge")
    room.wait(1.1)
    assert evening.said() == "That card does not count. The race was interrupted."


def test_t2_nobody_waits_for_a_player_who_sits_out_and_leaves(room):
    tv, (anna, ben, zoe) = gather(room, "grab", "Anna", "Ben", "Zoe", house_rules=["everyone_scores"])
    tv.act("start_game")
    tv.act("chosen", move="flip")
    anna.act("sit_out")
    room.dashboard.play.screens.remove(anna.screen)
    right = next_race(tv).right
    for friend in right:
        ben.pad.press(1, friend)
        zoe.pad.press(2, friend)
    began = room.clock.now()
    assert settle(tv)["changes"] == [0, len(right), len(right)]
    assert room.clock.now() - began < 1

"""The pad's firmware races before the real services while its Wi-Fi fails. The two clocks move in step."""

import pytest

from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.units import Calibrate, Pair
from tests.support.family import gather
from tests.support.firmware import Lockstep
from tests.support.markup import Markup

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

ANNA, BEN = 0, 1
LEAD = 1.3


class Table(Lockstep):
    """Anna has the pad's first box, and Ben a phone."""

    def __init__(self, room, pad):
        super().__init__(room, pad)
        self.pad = pad
        self.tv, _ = gather(room, "grab")
        self.tv.send(kind="join", name="Anna")
        self.ben = self.tv.phone("Ben", "Ben")

    async def start(self):
        await self.run(2.1)
        self.room.ask_of_unit(self.pad.device.id, Pair(table=self.tv.table.id))
        self.room.ask_of_unit(self.pad.device.id, Calibrate(players=[self.tv.table.setup.players[ANNA].id]))
        await self.pad.device.press(0)
        await self.run(0.5)
        self.tv.act("start_game")
        await self.run(1)
        self.tv.act("chosen", move="flip")
        return self.tv.table.prompt.question.right

    async def outcome(self):
        race = self.tv.table.prompt.id
        for _ in range(20):
            await self.run(1)
            if self.tv.table.prompt.id != race:
                last = self.tv.table.game.board["last"]
                return last["taken"] if last else " ".join(Markup(self.tv.regions["stage"]).text.split())
        raise AssertionError("the race never ended")


@pytest.mark.parametrize(
    ("since_flip", "is_contested"),
    [(-1.3, True), (-0.2, True), (0.4, False), (0.4, True)],
    ids=["from the arming", "over the flip", "in the race", "over its end"],
)
async def test_a_press_counts_though_the_wifi_was_down(room, pad, since_flip, is_contested):
    table = Table(room, pad)
    first, *others = right = await table.start()
    await table.run(LEAD + since_flip)
    await pad.device.drop_wifi()
    await table.run(0.6 - since_flip)
    await pad.device.press(FRIENDS.index(first))
    await table.run(0.6)
    await pad.device.restore_wifi()
    for friend in right if is_contested else ():
        table.ben.pad.press(BEN, friend)
    assert await table.outcome() == {first: ANNA} | dict.fromkeys(others if is_contested else (), BEN)


@pytest.mark.parametrize("mishap", ["drop_wifi", "power_cycle"])
async def test_a_press_that_is_lost_for_good_voids_one_card(room, pad, mishap):
    table = Table(room, pad)
    first, *_ = await table.start()
    await table.run(LEAD + 0.4)
    pad.device.wifi.cut()
    await pad.device.press(FRIENDS.index(first))
    await table.run(0.2)
    await getattr(pad.device, mishap)()
    assert await table.outcome() == "That card does not count. Anna dropped out for a moment."
    assert await table.outcome() == {}

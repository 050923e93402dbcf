"""What can be done to the two devices from the page. It reaches their electronics, never the broker."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from ghostroom_dashboard.table.from_page import Ping
from ghostroom_dashboard.table.viewer import Viewer
from ghostroom_ops.electronics.driver import SimulatedDevice
from ghostroom_ops.electronics.interpreter import World
from ghostroom_shared.bus import read
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.hardware import Angle, InputNumber
from ghostroom_shared.contracts.values import Model, Value
from ghostroom_shared.topics import Topic

LOW_BATTERY_MV = 4200

Mishap = Literal["no_power", "no_wifi", "held", "no_magnet", "low_battery", "stuck"]
MISHAPS: dict[Model, dict[Mishap, str]] = {
    "hand": {
        "held": "Hold it",
        "no_magnet": "Remove the magnet",
        "low_battery": "Drain the battery",
        "no_wifi": "Cut its Wi-Fi",
        "no_power": "Switch it off",
    },
    "pad": {"stuck": "Jam the first button", "no_wifi": "Cut its Wi-Fi", "no_power": "Switch it off"},
}


class Push(Value):
    kind: Literal["push"]
    model: Model
    input: InputNumber | None = None  # none for the device's own button


class Point(Value):
    kind: Literal["point"]
    angle: Angle


class Toggle(Value):
    kind: Literal["toggle"]
    model: Model
    mishap: Mishap


Deed = Push | Point | Toggle
FROM_PAGE = Topic[Deed | Ping]("the workbench's socket", Annotated[Deed | Ping, Field(discriminator="kind")])


@dataclass
class Bench:
    devices: dict[Model, SimulatedDevice]
    mishaps: set[tuple[Model, Mishap]] = field(default_factory=set)
    viewers: set[Viewer] = field(default_factory=set)
    _deeds: asyncio.Queue[Deed] = field(default_factory=asyncio.Queue)

    def handle(self, viewer: Viewer, payload: bytes) -> None:
        try:
            message = read(FROM_PAGE, payload)
        except Refused as refusal:
            viewer.notify(str(refusal))
            return
        if isinstance(message, Ping):
            viewer.send({"pong": True})
        else:
            self._deeds.put_nowait(message)

    async def keep_working(self) -> None:
        while True:
            match await self._deeds.get():
                case Push(model="pad", input=int(number)):
                    await self.devices["pad"].press(number)
                case Push(model=model):
                    await self.devices[model].press_button()
                case Point(angle=angle):
                    await self.devices["hand"].turn_by_hand(angle)
                case Toggle(model=model, mishap=mishap) if mishap in MISHAPS[model]:
                    self.mishaps ^= {(model, mishap)}
                    await _inflict(self.devices[model], mishap, (model, mishap) in self.mishaps)

    async def keep_showing(self) -> None:
        async for _ in self.devices["hand"].watch():
            for viewer in self.viewers:
                viewer.outdate()


async def _inflict(device: SimulatedDevice, mishap: Mishap, is_on: bool) -> None:
    match mishap:
        case "no_power":
            await (device.power_off() if is_on else device.power_on())
        case "no_wifi":
            await (device.drop_wifi() if is_on else device.restore_wifi())
        case "held":
            await (device.hold() if is_on else device.release())
        case "no_magnet":
            await device.set_magnet("missing" if is_on else "fine")
        case "low_battery":
            await device.set_battery(LOW_BATTERY_MV if is_on else World.battery_mv)
        case "stuck":
            await (device.jam(0) if is_on else device.jam())

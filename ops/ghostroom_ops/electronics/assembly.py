"""Puts a simulated device together: its board, its first flash and its Wi-Fi."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ghostroom_ops.electronics.driver import READING_SECONDS, SimulatedDevice
from ghostroom_ops.electronics.flash import FILESYSTEM_BYTES, fill_flash
from ghostroom_ops.electronics.interpreter import (
    ROOMY,
    Board,
    Memory,
    World,
    find_micropython,
)
from ghostroom_ops.releases.first_flash import first_flash
from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.contracts.hardware import FULL_TURN
from ghostroom_shared.contracts.values import Model
from ghostroom_shared.network import LOOPBACK


@asynccontextmanager
async def simulated_device(
    model: Model,
    broker: BrokerAddress,
    *,
    speed: float | None = 1.0,
    seed: int = 0,
    chip: str | None = None,
    settings: Mapping[str, object] | None = None,
    world: World | None = None,
    stamp: int = Board.stamp,
    files: Mapping[str, bytes] | None = None,
    flash_bytes: int = FILESYSTEM_BYTES,
    has_ota: bool = True,
    keeps_journal: bool = False,
    memory: Memory = ROOMY,
) -> AsyncIterator[SimulatedDevice]:
    """Switched on, but not yet connected. `settings` override those of its settings.json.

    `files` take the place of a first flash. Their settings hold, the broker's account included, except that
    the broker is reached through the simulated Wi-Fi, whose router is theirs unless a `world` is given.
    A device with TLS of its own dials what its settings say, since the relay could not read its packets.
    """
    find_micropython()
    luck = Random(repr((model, seed)))
    own = json.loads(files["settings.json"]) if files else {}
    router = {name: own[name] for name in ("wifi_name", "wifi_password") if name in own}
    world = world or World(angle=luck.randrange(FULL_TURN), **router)
    board = Board(model, world, (chip or luck.randbytes(6).hex()).lower(), luck.getrandbits(30), speed, stamp)
    board = replace(board, keeps_journal=keeps_journal)
    async with AsyncExitStack() as stack:
        flash = Path(stack.enter_context(TemporaryDirectory(prefix="ghostroom-flash-")))
        device = SimulatedDevice(board, broker, flash, memory)
        stack.callback(device.air.close)
        stack.push_async_callback(device.power_off)
        given = {
            "model": model,
            "wifi_name": world.wifi_name,
            "wifi_password": world.wifi_password,
            "broker_user": broker.username or "",
            "broker_password": broker.password or "",
            "topic_prefix": broker.prefix,
        }
        relay = {} if "tls_host" in own else {"broker_host": LOOPBACK, "broker_port": device.air.port}
        fresh = first_flash(model, (own or given) | relay | dict(settings or {}))
        fill_flash(flash, {**(files or fresh), "settings.json": fresh["settings.json"]}, flash_bytes, has_ota)
        await device.power_on()
        if speed is not None:
            stack.push_async_callback(_stop, asyncio.create_task(_keep_reading(device)))
        yield device


async def _keep_reading(device: SimulatedDevice) -> None:
    """Which is also how a board that has reset itself is noticed, and started again."""
    while True:
        await asyncio.sleep(READING_SECONDS)
        await device.read()


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task

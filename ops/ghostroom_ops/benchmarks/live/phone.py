"""An open page that can be asked when it came to show something."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import perf_counter

from websockets.asyncio.client import ClientConnection, connect

from ghostroom_ops.benchmarks.table_socket import BEAT_SECONDS, Tap, buttons_in, stamp

PATIENCE_SECONDS = 10


class Phone:
    def __init__(self, socket: ClientConnection) -> None:
        self.regions: dict[str, str] = {}
        self.race, self.flip_at = "", 0  # the last that it was armed for
        self._socket = socket
        self._awaited: dict[asyncio.Future[float], Callable[[], object]] = {}

    def __getitem__(self, region: str) -> str:
        return self.regions.get(region, "")

    def buttons(self, region: str = "moves") -> list[Tap]:
        return buttons_in(self[region])

    async def send(self, tap: Tap) -> None:
        await self._socket.send(json.dumps(tap))

    async def pad(self, kind: str, **fields: object) -> None:
        await self.send({"kind": "pad", "message": {"kind": kind, **fields}})

    async def until(self, holds: Callable[[], object]) -> float:
        """The time of the message that made it so. Raises `TimeoutError` if none does."""
        if holds():
            return perf_counter()
        held: asyncio.Future[float] = asyncio.Future()
        self._awaited[held] = holds
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await held
        finally:
            del self._awaited[held]

    async def listen(self) -> None:
        async for text in self._socket:
            match json.loads(text):
                case {"regions": changed}:
                    self.regions |= changed
                case {"pad": {"kind": "probe", "number": number}}:
                    await self.pad("echo", number=number, at=stamp())
                case {"pad": {"kind": "arm", "race": race, "flip_at": flip_at}}:
                    self.race, self.flip_at = race, flip_at
            arrived = perf_counter()
            for held, holds in self._awaited.items():
                if not held.done() and holds():
                    held.set_result(arrived)

    async def keep_pinging(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            await self.send({"kind": "ping"})


@asynccontextmanager
async def phone_on(dialling: connect) -> AsyncIterator[Phone]:
    async with dialling as socket:
        phone = Phone(socket)
        chores = [asyncio.create_task(phone.listen()), asyncio.create_task(phone.keep_pinging())]
        try:
            yield phone
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*chores, return_exceptions=True)

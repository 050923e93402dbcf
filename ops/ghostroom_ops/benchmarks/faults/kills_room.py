"""A real `ghostroom play` whose processes are there to be killed."""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import psutil

from ghostroom_dashboard.seating import Seating
from ghostroom_dashboard.web.visit import browser_of
from ghostroom_ops.data_folder.stored import database_of
from ghostroom_ops.running.supervisor import GHOSTROOM
from ghostroom_ops.running.tether import tethered
from ghostroom_rules.store import Store
from ghostroom_rules.table import Moment, apply
from ghostroom_shared.clock import LoopClock
from ghostroom_shared.contracts.commands import OpenTable
from ghostroom_shared.contracts.log import Entry
from ghostroom_shared.contracts.tables import Setup
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.courier import HOST, new_command
from ghostroom_shared.network import LOOPBACK, free_port
from ghostroom_shared.problems import Problem
from ghostroom_shared.settings import ENV_PREFIX

T = TypeVar("T")
BROKER = "broker"
PATIENCE_SECONDS = 90
RESTART_SECONDS = 0.1  # systemd's default


class DoomedRoom:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.said: list[str] = []
        self._play: psutil.Process | None = None
        for service in SERVICES:
            import_module(f"ghostroom_{service}.store").Store(folder).database.dispose()

    def open_table(self, setup: Setup, hosts_token: str) -> str:
        """Before the room is opened, since no page can ask for a quick table."""
        with database_of("dashboard", self.folder) as database:
            name = Seating(database).new_table(browser_of(hosts_token))
        store, command = Store(self.folder), new_command(name, OpenTable(setup=setup), HOST)
        moment = Moment(store.epoch, store.head + 1, store.table_before)
        table, facts = apply(None, command, "dashboard", moment)
        entry = Entry(position=moment.at, at=LoopClock().wall(), table=name, game=None, facts=facts)
        store.append(entry, command, table)
        store.database.dispose()
        return name

    async def keep_open(self) -> None:
        """As systemd would."""
        where = ("--host", LOOPBACK, "--port", str(self.port), "--data-dir", str(self.folder))
        environment = {name: value for name, value in os.environ.items() if not name.startswith(ENV_PREFIX)}
        while True:
            command = (*GHOSTROOM, "play", "--broker", "mosquitto", *where)
            async with tethered(command, environment, piped=True) as play:
                assert play.stdout
                self._play = psutil.Process(play.pid)
                async for line in play.stdout:
                    self.said.append(line.decode(errors="replace").rstrip())
                if await play.wait() >= 0:
                    raise Problem(f"The room closed by itself, saying: {' '.join(self.said[-3:])}")
            await asyncio.sleep(RESTART_SECONDS)

    async def find(self, names: Sequence[str]) -> list[psutil.Process]:
        """As soon as each of them has been started."""
        return [await self.until(lambda: self._child(name), f"The {name} is not running") for name in names]  # noqa: B023

    def everything(self) -> list[psutil.Process]:
        assert self._play
        return [self._play, *self._play.children(recursive=True)]

    async def until(self, look: Callable[[], T | None], otherwise: str) -> T:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while not (found := look()):
                    await asyncio.sleep(0.02)
        except TimeoutError:
            last = " ".join(self.said[-3:])
            raise Problem(f"{otherwise} after {PATIENCE_SECONDS} seconds; the room said: {last}") from None
        return found

    def _child(self, name: str) -> psutil.Process | None:
        for child in self._play.children() if self._play else ():
            with suppress(psutil.NoSuchProcess):
                words = child.cmdline()
                if words and (child.name() == "mosquitto" if name == BROKER else words[-1] == name):
                    return child
        return None

"""A whole room on this machine: the broker and the five services, each a process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from ghostroom_ops.brokers.choice import broker_for
from ghostroom_ops.brokers.device_port import with_saved_port
from ghostroom_ops.data_folder.checkup import checked
from ghostroom_ops.data_folder.databases import store_of
from ghostroom_ops.data_folder.locks import sole_use
from ghostroom_ops.data_folder.marks import is_awaited, must_know_format
from ghostroom_ops.data_folder.spare_room import waits_for_room
from ghostroom_ops.running.supervisor import GHOSTROOM, supervised
from ghostroom_ops.running.systemd import take_notifier
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.network import listen, local_url
from ghostroom_shared.settings import Settings


@dataclass(frozen=True)
class Room:
    settings: Settings  # with the broker's real address
    broker: str  # for people


@asynccontextmanager
async def open_room(settings: Settings, for_devices: bool = False) -> AsyncIterator[Room]:
    say_open = take_notifier()
    must_know_format(settings.data_dir)
    with sole_use(settings.data_dir, "room"):
        for seconds in waits_for_room(settings.data_dir):
            await asyncio.sleep(seconds)
        # So that a restore or an upgrade is done, and any fault reported, once and not five times.
        with checked(settings.data_dir, *SERVICES, starting=True):
            _make_new_files(settings.data_dir)
        listen(settings.host, settings.port).close()  # a taken port is reported before any child starts
        if for_devices:
            settings = with_saved_port(settings)
        async with broker_for(settings) as (settings, description):
            services = {f"{name} service": (*GHOSTROOM, "service", name) for name in SERVICES}
            async with supervised(
                services, lambda: asyncio.to_thread(_is_healthy, settings), settings.as_environment()
            ):
                say_open(settings)
                yield Room(settings, description)


def _make_new_files(data_dir: Path) -> None:
    """Left to themselves, all five services would load Alembic for this, and keep it in memory."""
    for service in SERVICES:
        if is_awaited(service, data_dir):
            with store_of(service, data_dir):
                pass


def status_of(page: str, settings: Settings, seconds: float) -> int:
    with closing(HTTPConnection(local_url(settings).removeprefix("http://"), timeout=seconds)) as dashboard:
        dashboard.request("GET", page)
        return dashboard.getresponse().status


def _is_healthy(settings: Settings) -> bool:
    try:
        return status_of("/healthz", settings, seconds=1) == 200
    except (OSError, HTTPException):
        return False

"""A whole room on this machine: the broker and the five services, each a process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException

from ghostroom_ops.brokers.choice import broker_for
from ghostroom_ops.data_folder.locks import sole_use
from ghostroom_ops.data_folder.marks import must_know_format
from ghostroom_ops.data_folder.spare_room import waits_for_room
from ghostroom_ops.running.apart import apart
from ghostroom_ops.running.supervisor import GHOSTROOM, supervised
from ghostroom_ops.running.systemd import take_notifier
from ghostroom_ops.running.welcome import Offer
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.network import listen, local_url
from ghostroom_shared.settings import Settings


@dataclass(frozen=True)
class Room:
    settings: Settings  # with the broker's real address
    broker: str  # for people
    offer: Offer


@asynccontextmanager
async def open_room(settings: Settings, for_family: bool = False) -> AsyncIterator[Room]:
    """A family's own room also listens for its devices, and offers a code while it has no PIN."""
    say_open = take_notifier()
    must_know_format(settings.data_dir)
    with sole_use(settings.data_dir, "room"):
        for seconds in waits_for_room(settings.data_dir):
            await asyncio.sleep(seconds)
        settings, offer = await apart(lambda: _get_ready(settings, for_family))
        listen(settings.host, settings.port).close()  # a taken port is reported before any child starts
        async with broker_for(settings) as (settings, description):
            services = {f"{name} service": (*GHOSTROOM, "service", name) for name in SERVICES}
            async with supervised(
                services, lambda: asyncio.to_thread(_is_healthy, settings), settings.as_environment()
            ):
                say_open(settings)
                yield Room(settings, description, offer)


def _get_ready(settings: Settings, for_family: bool) -> tuple[Settings, Offer]:
    from ghostroom_ops.running.preparation import get_ready  # and with it SQLAlchemy, and perhaps Alembic

    return get_ready(settings, for_family)


def status_of(page: str, settings: Settings, seconds: float) -> int:
    with closing(HTTPConnection(local_url(settings).removeprefix("http://"), timeout=seconds)) as dashboard:
        dashboard.request("GET", page)
        return dashboard.getresponse().status


def _is_healthy(settings: Settings) -> bool:
    try:
        return status_of("/healthz", settings, seconds=1) == 200
    except (OSError, HTTPException):
        return False

"""A whole room on this machine: the broker and the five services, each a process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException

from ghostroom_ops.backups import opened
from ghostroom_ops.brokers import broker_for
from ghostroom_ops.data_folder import sole_use
from ghostroom_ops.supervisor import GHOSTROOM, supervised
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.network import listen, local_url
from ghostroom_shared.settings import Settings


@dataclass(frozen=True)
class Room:
    settings: Settings  # with the broker's real address
    broker: str  # for people


@asynccontextmanager
async def open_room(settings: Settings) -> AsyncIterator[Room]:
    with sole_use(settings.data_dir, "room"):
        listen(settings.host, settings.port).close()  # a taken port is reported before anything starts
        with opened(settings.data_dir, *SERVICES):
            pass  # so that a restore or an upgrade is done, or its failure reported, once and not five times
        async with broker_for(settings) as (settings, description):
            services = {f"{name} service": (*GHOSTROOM, "service", name) for name in SERVICES}
            async with supervised(
                services, lambda: asyncio.to_thread(_is_healthy, settings), settings.as_environment()
            ):
                yield Room(settings, description)


def _is_healthy(settings: Settings) -> bool:
    try:
        with closing(HTTPConnection(local_url(settings).removeprefix("http://"), timeout=1)) as dashboard:
            dashboard.request("GET", "/healthz")
            return dashboard.getresponse().status == 200
    except (OSError, HTTPException):
        return False

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from ghostroom_ops.running.tether import tethered
from ghostroom_shared.problems import Problem

log = logging.getLogger(__name__)

# -P: a folder in the working directory must not stand in for one of our packages.
GHOSTROOM = (sys.executable, "-P", "-m", "ghostroom_ops")
START_SECONDS = 120  # a Raspberry Pi's first start compiles everything
POLL_SECONDS = 0.05
LONGEST_REST_SECONDS = 10

Command = Sequence[str] | Callable[[], Sequence[str]]  # a function is called before every start


@asynccontextmanager
async def supervised(
    commands: Mapping[str, Command],
    is_ready: Callable[[], Awaitable[bool]],
    environment: Mapping[str, str] | None = None,
) -> AsyncIterator[None]:
    """Enters once the children are ready, restarts any that dies, and stops them all on the way out."""
    ready = asyncio.Event()
    keepers = [
        asyncio.create_task(_keep(name, command, {**os.environ, **(environment or {})}, ready))
        for name, command in commands.items()
    ]
    try:
        deadline = asyncio.get_running_loop().time() + START_SECONDS
        while not await is_ready():
            given_up, _ = await asyncio.wait(keepers, timeout=POLL_SECONDS)
            for keeper in given_up:
                keeper.result()
            if asyncio.get_running_loop().time() > deadline:
                raise Problem(f"The room did not open within {START_SECONDS} seconds.")
        ready.set()
        yield
    finally:
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*keepers, return_exceptions=True)


async def _keep(name: str, command: Command, environment: Mapping[str, str], ready: asyncio.Event) -> None:
    now = asyncio.get_running_loop().time
    rest = 0.0
    while True:
        started = now()
        try:
            async with tethered(command() if callable(command) else command, environment) as child:
                status = await child.wait()
        except (OSError, Problem) as error:  # memory or disk may be short only for now
            if not ready.is_set():
                raise
            log.warning("The %s could not be started: %s", name, error)
            status = 1
        if status > 0 and not ready.is_set():
            raise Problem(f"The room cannot open without its {name}.")
        # One that was killed comes straight back. One that keeps failing by itself is given longer each time.
        failing = status > 0 and now() - started < LONGEST_REST_SECONDS
        rest = min(2 * rest + 0.5, LONGEST_REST_SECONDS) if failing else POLL_SECONDS
        log.warning("The %s stopped (status %d); starting it again.", name, status)
        await asyncio.sleep(rest)

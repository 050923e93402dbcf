"""Waiting for a broker that cannot be used yet. The log is told why, and then only if that changes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ghostroom_shared.broker_check import Unusable
from ghostroom_shared.dialling import REFUSED_SECONDS

log = logging.getLogger(__name__)

T = TypeVar("T")

FIRST_REST_SECONDS = 0.25
AWAY_SECONDS = 5  # at most, between tries at a broker whose trouble may pass


async def patiently(
    attempt: Callable[[], Awaitable[T]], is_worth_waiting: Callable[[Unusable], bool] = lambda _: True
) -> T:
    said, rest = "", FIRST_REST_SECONDS
    while True:
        try:
            return await attempt()
        except Unusable as unusable:
            if not is_worth_waiting(unusable):
                raise
            if str(unusable) != said:
                said = str(unusable)
                log.warning("%s; still trying.", said.removesuffix("."))
            rest = min(2 * rest, AWAY_SECONDS if unusable.may_pass else REFUSED_SECONDS)
        await asyncio.sleep(rest)

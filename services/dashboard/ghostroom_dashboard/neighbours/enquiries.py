"""Asking another service for what it owns, while a page waits."""

import asyncio
from typing import Generic, TypeVar

from ghostroom_shared import topics
from ghostroom_shared.bus import Bus
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.commands import Refused, Reply
from ghostroom_shared.contracts.enquiries import Enquiry, Result
from ghostroom_shared.topics import Topic

E = TypeVar("E", bound=Enquiry)
R = TypeVar("R", bound=Result)

REPEAT_SECONDS = 0.5
ATTEMPTS = 20


class Enquiries(Generic[E, R]):
    def __init__(self, asker: str, bus: Bus, clock: Clock, enquiries: Topic[E], results: Topic[R]) -> None:
        self._asker = asker
        self._bus = bus
        self._clock = clock
        self._topic = enquiries
        self._waiting: dict[str, asyncio.Future[R]] = {}
        bus.subscribe(results, self._on_result, asker)
        bus.subscribe(topics.REPLY, self._on_refusal, asker)

    async def ask(self, enquiry: E) -> R:
        """Raises `Refused` if the service does, or stays silent."""
        arrival: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting[enquiry.id] = arrival
        try:
            self._repeat(enquiry, ATTEMPTS)
            return await arrival
        finally:
            del self._waiting[enquiry.id]

    def _repeat(self, enquiry: E, attempts: int) -> None:
        if not (arrival := self._awaited(enquiry.id)):
            return
        if not attempts:
            arrival.set_exception(Refused("unavailable", "The room is not answering. Try again in a moment."))
            return
        self._bus.publish(self._topic, enquiry, self._asker)
        self._clock.after(REPEAT_SECONDS, lambda: self._repeat(enquiry, attempts - 1))

    def _on_result(self, result: R, _: str) -> None:
        if arrival := self._awaited(result.to):
            arrival.set_result(result)

    def _on_refusal(self, reply: Reply, _: str) -> None:
        if arrival := self._awaited(reply.to or ""):
            arrival.set_exception(Refused(reply.code or "invalid", reply.reason or ""))

    def _awaited(self, enquiry: str) -> asyncio.Future[R] | None:
        arrival = self._waiting.get(enquiry)
        return None if arrival is None or arrival.done() else arrival

"""Two rooms that have brokers of their own may both have the usual topic prefix, and would be one room to
Home Assistant. So a room asks before it speaks, and the one that was there first answers."""

import secrets
from collections.abc import Callable

from pydantic import ValidationError

from ghostroom_dashboard.home_assistant.messages import CLAIM, Claim
from ghostroom_shared.clock import Clock, Timer

ANSWER_SECONDS = 1.0
ASK_AGAIN_SECONDS = 10.0


class Claimant:
    def __init__(self, clock: Clock, say: Callable[[Claim], None], on_held: Callable[[], None]) -> None:
        self.is_held = False
        self.has_rival = False
        self._clock = clock
        self._say = say
        self._on_held = on_held
        self._run = secrets.token_hex(8)
        self._timer: Timer | None = None

    def ask(self) -> None:
        self.is_held = False
        self._next(ASK_AGAIN_SECONDS, self.ask)
        self._say(Claim(run=self._run, held=False))

    def hear(self, payload: bytes) -> None:
        try:
            claim = CLAIM.adapter.validate_json(payload)
        except ValidationError:
            return
        if claim.run == self._run:
            if not (claim.held or self.is_held):  # timed from the echo, since the broker may be slow
                self._next(ANSWER_SECONDS, self._hold)
        elif self.is_held and not (claim.held and claim.run < self._run):
            self._say(Claim(run=self._run, held=True))
        elif claim.held:
            self.is_held, self.has_rival = False, True
            self._next(ASK_AGAIN_SECONDS, self.ask)

    def _hold(self) -> None:
        self.is_held, self.has_rival = True, False
        self._say(Claim(run=self._run, held=True))  # of two that asked at once, the lower run keeps it
        self._on_held()

    def _next(self, seconds: float, step: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._clock.after(seconds, step)

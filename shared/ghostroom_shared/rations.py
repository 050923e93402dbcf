"""Limits on how often something may happen."""

import logging
import time
from collections.abc import Callable

WARNINGS_AT_ONCE = 10
WARNINGS_A_SECOND = 1 / 60


class Ration:
    """Saves up `rate` a second, to at most `burst`."""

    def __init__(self, rate: float, burst: float, now: Callable[[], float] = time.monotonic) -> None:
        self._rate = rate
        self._burst = burst
        self._now = now
        self._left = burst
        self._counted_at = now()

    def spend(self, amount: float = 1) -> bool:
        """False, and nothing is spent, if less than that is left."""
        now = self._now()
        self._left = min(self._burst, self._left + (now - self._counted_at) * self._rate)
        self._counted_at = now
        if self._left < amount:
            return False
        self._left -= amount
        return True


class SparingLog:
    """For warnings that somebody else can cause at will, and so could fill the disk with."""

    def __init__(self, log: logging.Logger, now: Callable[[], float] = time.monotonic) -> None:
        self._log = log
        self._ration = Ration(WARNINGS_A_SECOND, WARNINGS_AT_ONCE, now)
        self._left_out = 0

    def warning(self, message: str, *arguments: object) -> None:
        if not self._ration.spend():
            self._left_out += 1
            return
        more = f" ({self._left_out} more such warnings were left out.)" if self._left_out else ""
        self._left_out = 0
        self._log.warning(message + more, *arguments)

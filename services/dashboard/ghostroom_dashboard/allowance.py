from collections.abc import Callable

from ghostroom_dashboard.limits import Rate


class Allowance:
    """Fills up at a steady rate, and may be overdrawn."""

    def __init__(self, rate: Rate, now: Callable[[], float]) -> None:
        self._rate = rate
        self._now = now
        self._full_at = now()

    @property
    def is_full(self) -> bool:
        return self._full_at <= self._now()

    def wait_for(self, amount: float = 1) -> float:
        """The seconds until that much is there."""
        return max(0, self._missing() + amount - self._rate.at_once) / self._rate.per_second

    def spend(self, amount: float = 1) -> float:
        """Returns how long to wait before using it."""
        wait = self.wait_for(amount)
        self._full_at = max(self._full_at, self._now()) + amount / self._rate.per_second
        return wait

    def _missing(self) -> float:
        return max(0, self._full_at - self._now()) * self._rate.per_second

"""How often the PIN may be guessed. The count is the room's, so that a new cookie buys nothing."""

from contextlib import suppress
from math import ceil

from sqlalchemy import Engine, select, update

from ghostroom_dashboard.schema import pin
from ghostroom_shared.clock import Clock, Timer
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.disk import DiskTrouble

FREE_TRIES = 5
FIRST_WAIT_SECONDS = 30
LONGEST_WAIT_SECONDS = 24 * 3600
SAVE_SECONDS = 60

FORGIVE = update(pin).values(tries=0, wait_seconds=0)


class Tries:
    """Wall time can be set, so a wait runs only while the room does, and what is left of it is stored.

    A full disk must neither lock a parent out nor make guesses free, so they are then counted in memory.
    """

    def __init__(self, database: Engine, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._timer: Timer | None = None
        self._unsaved = 0
        self._is_forgiven = False  # but not yet in the file
        self._wait_for(self._stored_wait())

    @property
    def wait_seconds(self) -> int:
        is_waiting = self._unsaved or self._stored_wait()  # `ghostroom pin` may have lifted it
        return self._left() if is_waiting else 0

    def spend(self) -> None:
        """Before a guess is checked, so that simultaneous ones count. A right one is forgiven afterwards."""
        if self.wait_seconds:
            raise Refused("not_allowed", "That try came too soon and was not checked.")
        self._unsaved += 1
        with self._database.connect() as connection:
            stored = 0 if self._is_forgiven else connection.execute(select(pin.c.tries)).scalar_one()
        tries = stored + self._unsaved
        beyond = tries - FREE_TRIES
        wait = min(FIRST_WAIT_SECONDS << beyond, LONGEST_WAIT_SECONDS) if beyond >= 0 else 0
        self._wait_for(wait)
        with suppress(DiskTrouble):
            with self._database.begin() as connection:
                connection.execute(update(pin).values(tries=tries, wait_seconds=wait))
            self._unsaved, self._is_forgiven = 0, False

    def forgive(self, is_stored: bool) -> None:
        self._unsaved, self._is_forgiven = 0, not is_stored
        self._wait_for(0)

    def _stored_wait(self) -> int:
        with self._database.connect() as connection:
            return int(connection.execute(select(pin.c.wait_seconds)).scalar_one())

    def _left(self) -> int:
        return max(0, ceil(round(self._wait_ends - self._clock.now(), 3)))

    def _wait_for(self, seconds: int) -> None:
        self._wait_ends = self._clock.now() + seconds
        if self._timer:
            self._timer.cancel()
        if seconds:
            self._timer = self._clock.after(min(seconds, SAVE_SECONDS), self._save)

    def _save(self) -> None:
        left = self._left()
        with suppress(DiskTrouble), self._database.begin() as connection:
            connection.execute(update(pin).where(pin.c.wait_seconds > 0).values(wait_seconds=left))
        if self.wait_seconds:
            self._timer = self._clock.after(min(left, SAVE_SECONDS), self._save)

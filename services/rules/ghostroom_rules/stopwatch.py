"""How long a match has been played: the time from each move to the next, unless the game stood still.

The monotonic clock belongs to the machine, so a stored reading still holds after a restart of rules. After a
restart of the machine it means nothing, which costs only the wait for that one move.
"""

from typing import Self

from ghostroom_shared.contracts.values import Value

LONGEST_WAIT = 600  # seconds; with no move for longer, the family has left the table without pausing


class Stopwatch(Value):
    seconds: float = 0
    running_since: float | None = None  # on the monotonic clock

    def read(self, now: float, *, runs_on: bool) -> Self:
        waited = 0 if self.running_since is None else now - self.running_since
        played = waited if 0 <= waited <= LONGEST_WAIT else 0
        return self.but(seconds=self.seconds + played, running_since=now if runs_on else None)

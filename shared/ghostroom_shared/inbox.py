"""What has arrived and waits to be handled. It is bounded, and senders take turns.

Whatever does not fit is dropped, which is safe because everything that matters is repeated.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from ghostroom_shared.topics import KIB

Receive = Callable[[str, bytes], None]

WAITING_FOR_A_SENDER = 256 * KIB
WAITING_IN_ALL = 8192 * KIB  # for all senders together, and as much again for the news
NEWS = ""  # the lane for what is nobody's request, which stays in order


@dataclass(frozen=True)
class Letter:
    path: str
    payload: bytes
    receive: Receive

    @property
    def weight(self) -> int:
        """So that a limit on bytes is one on messages too."""
        return max(KIB, len(self.path) + len(self.payload))


class Inbox:
    """A lane that is not yet full takes a letter of any size."""

    def __init__(self) -> None:
        self._lanes: dict[str, deque[Letter]] = {}  # only those with letters, in the order of their turns
        self._weights: dict[str, int] = {}
        self._total = 0

    def put(self, letter: Letter, lane: str = NEWS) -> bool:
        """False if there is no room for it."""
        weight = self._weights.get(lane, 0)
        if lane == NEWS:
            is_full = weight >= WAITING_IN_ALL
        else:
            requests = self._total - self._weights.get(NEWS, 0)
            is_full = weight >= WAITING_FOR_A_SENDER or requests >= WAITING_IN_ALL
        if not is_full:
            self._lanes.setdefault(lane, deque()).append(letter)
            self._weights[lane] = weight + letter.weight
            self._total += letter.weight
        return not is_full

    def take(self) -> Letter | None:
        if not self._lanes:
            return None
        lane = next(iter(self._lanes))
        letters, weight = self._lanes.pop(lane), self._weights.pop(lane)
        letter = letters.popleft()
        self._total -= letter.weight
        if letters:
            self._lanes[lane], self._weights[lane] = letters, weight - letter.weight
        return letter

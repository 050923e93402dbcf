"""The narrator's script at one table: the lines of the moment, chosen so that no game hears one twice."""

from zlib import crc32

from ghostroom_dashboard.play.occasions import Topic
from ghostroom_dashboard.play.views import SpokenLine


class Script:
    def __init__(self, table: str) -> None:
        self._table = table
        self._turns: dict[str, int] = {}  # when each line was last said
        self._count = 0
        self._in_this_game: set[tuple[str, str | None]] = set()
        self.lines: tuple[SpokenLine, ...] = ()

    def begin_a_game(self) -> None:
        self._in_this_game.clear()

    def add(self, topic: Topic, player: str | None, number: int, position: int) -> bool:
        """The line that has been unheard for longest, if one is left. Each table has an order of its own."""
        hearer = player if topic.kind in ("greeting", "celebration") else None
        unheard = [
            text
            for text in topic.lines
            if (text, hearer) not in self._in_this_game and not (topic.kind == "rule" and text in self._turns)
        ]
        if not unheard:
            return False
        text = min(unheard, key=lambda text: (self._turns.get(text, 0), crc32((self._table + text).encode())))
        self._count += 1
        self._turns[text] = self._count
        self._in_this_game.add((text, hearer))
        key = f"narrator {position} {self._count}"  # the count alone would begin again after a restart
        self.lines += (SpokenLine(key, text, topic.kind, player, number, topic.friend),)
        return True

    def make_way_for_celebrations(self) -> None:
        """Scoring answers before a word has been heard, so what gives way counts as unsaid."""
        for line in self.lines:
            if line.kind not in ("greeting", "celebration"):
                self.lines = tuple(other for other in self.lines if other is not line)
                del self._turns[line.text]
                self._in_this_game.discard((line.text, None))

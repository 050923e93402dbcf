import operator
from datetime import datetime
from typing import Literal

from pydantic import Field

from ghostroom_shared.contracts.values import JsonObject, Value


class SeatedPlayer(Value):
    seat: int
    id: str
    name: str
    bot: bool = Field(default=False, exclude_if=operator.not_)
    forgotten: bool = Field(default=False, exclude_if=operator.not_)


class GameRecord(Value):
    """One line of `ghostroom export games`."""

    format: Literal[1] = 1
    id: str
    game: str
    options: JsonObject
    started: datetime
    simulated: bool
    players: tuple[SeatedPlayer, ...]
    rounds: tuple[JsonObject, ...]
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    ended: str
    ended_at: int = Field(exclude=True)


class Wording(Value):
    """A card's texts as the table saw them: `truth` and `dare`, and `penalty` if it came to that."""

    wording: dict[str, str]
    translations: dict[str, dict[str, str]] = Field(default_factory=dict)

    def in_language(self, language: str) -> dict[str, str]:
        return self.translations.get(language, self.wording)

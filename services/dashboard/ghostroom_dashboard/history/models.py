"""A finished game as the API and the exports give it."""

import operator
from datetime import datetime
from typing import Literal, cast

from pydantic import Field

from ghostroom_shared.contracts.tables import Preset
from ghostroom_shared.contracts.values import JsonObject, Value

LOGGED = "It was played with no screen and entered afterwards, so it has no rounds."
DURATION = "Without pauses. A logged game has none, nor has one from before games were timed."
COUNTS = "False if a parent has taken it out of the statistics."


class SeatedPlayer(Value):
    seat: int
    id: str
    name: str
    bot: bool = Field(default=False, exclude_if=operator.not_)
    forgotten: bool = Field(default=False, exclude_if=operator.not_)
    joined: int | None = Field(
        default=None,
        exclude_if=lambda joined: joined is None,
        description="A latecomer's first round, from 0.",
    )


class GameRecord(Value):
    """One line of `ghostroom export games`."""

    format: Literal[1] = 1
    id: str
    game: str
    options: JsonObject
    started: datetime
    simulated: bool
    logged: bool = Field(default=False, exclude_if=operator.not_, description=LOGGED)
    counts: bool = Field(default=True, exclude_if=operator.truth, description=COUNTS)
    duration_seconds: int | None = Field(
        default=None, exclude_if=lambda seconds: seconds is None, description=DURATION
    )
    players: tuple[SeatedPlayer, ...]
    rounds: tuple[JsonObject, ...]
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    ended: str
    ended_at: int = Field(exclude=True)


class GameSummary(Value):
    """A finished game without its rounds."""

    id: str
    game: str
    preset: Preset
    options: JsonObject
    started: datetime
    simulated: bool
    logged: bool = Field(default=False, description=LOGGED)
    counts: bool = Field(default=True, description=COUNTS)
    duration_seconds: int | None = Field(default=None, description=DURATION)
    players: tuple[SeatedPlayer, ...]
    rounds_played: int
    scores: tuple[int, ...] = Field(description="By seat.")
    winners: tuple[int, ...] = Field(description="Their seats.")
    ended: str = Field(description="`won`, `lost`, `last_round`, `round_limit` or `stopped`.")
    ended_at: int = Field(exclude=True)

    @property
    def house_rules(self) -> list[str]:
        return cast(list[str], self.options.get("house_rules", []))

    def head_start_ms(self, seated: SeatedPlayer) -> int:
        return cast(dict[str, int], self.options.get("head_start_ms", {})).get(seated.id, 0)


class GamesPage(Value):
    games: tuple[GameSummary, ...]
    next_page: int | None = Field(description="Null if there are no older games.")


class Wording(Value):
    """A card's texts as the table saw them: `truth` and `dare`, and `penalty` if it came to that."""

    wording: dict[str, str]
    translations: dict[str, dict[str, str]] = Field(default_factory=dict)

    def in_language(self, language: str) -> dict[str, str]:
        return self.translations.get(language, self.wording)

    def updated(self, later: "Wording") -> "Wording":
        """With the texts of a later showing, and those of this one that it lacks."""
        translations = {
            language: self.translations.get(language, {}) | later.translations.get(language, {})
            for language in self.translations | later.translations
        }
        return Wording(wording=self.wording | later.wording, translations=translations)

"""What all services know of each game, and how a service finds its own part of the games.

A game is the module `games/NAME` here and in each service that has a part in it. No file lists the games.
The name is stored in the log, so it never changes.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.values import Model, Value


class GameOptions(Value):
    model_config = ConfigDict(extra="forbid")

    advanced: bool = False
    house_rules: tuple[str, ...] = Field(default=(), max_length=0)  # a game names those that it has

    def for_players(self, players: tuple[str, ...]) -> Self:
        """Without whatever concerns somebody who is not in the game."""
        return self

    def as_played(self) -> Self:
        """As a game records them: `house_rules` also lists those that other options put in force."""
        return self

    def _listing(self, **in_force: bool) -> Self:
        others = (rule for rule in self.house_rules if rule not in in_force)
        return self.but(house_rules=(*others, *(rule for rule, is_on in in_force.items() if is_on)))

    @model_validator(mode="after")
    def _each_house_rule_once(self) -> Self:
        if len(set(self.house_rules)) < len(self.house_rules):
            raise Refused("invalid", "A house rule can only be chosen once.")
        return self


class BasicOptions(GameOptions):
    """The options of a game that has no advanced rules."""

    advanced: Literal[False] = False


@dataclass(frozen=True)
class GameContract:
    """The types behind the parts of a message that differ from game to game. They travel as plain JSON."""

    board: type[Value]  # `GameView.board`
    record: type[Value]  # `RoundPlayed.record`
    options: type[GameOptions] = BasicOptions  # `Setup.options`
    statistics: type[Value] | None = None  # the field of its name in `Statistics`
    player_figures: type[Value] | None = None  # and in `PlayerFigures`
    device: Model | None = None  # the hardware that it can be played with


def discover_games(package: str) -> dict[str, ModuleType]:
    """Imports each module or folder in a `games` package, by name. A leading underscore marks no game."""
    names = sorted(found.name for found in iter_modules(import_module(package).__path__))
    return {name: import_module(f"{package}.{name}") for name in names if not name.startswith("_")}


@cache
def game_contracts() -> dict[str, GameContract]:
    return {name: module.CONTRACT for name, module in discover_games(__name__).items()}

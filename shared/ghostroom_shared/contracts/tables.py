"""A table as the rules service shows it to the room."""

from collections.abc import Collection
from typing import Literal, get_args

from pydantic import Field

from ghostroom_shared.contracts.cards import Audience
from ghostroom_shared.contracts.prompts import Prompt
from ghostroom_shared.contracts.values import MAX_SEATS, Count, Id, JsonObject, Seat, Seats, Value


class Player(Value):
    """Only the dashboard knows names, so that renaming somebody never rewrites the log."""

    id: Id
    bot: bool = False


class Setup(Value):
    game: Id
    options: JsonObject = Field(default_factory=dict)
    players: tuple[Player, ...] = ()  # by seat, clockwise
    audience: Audience = Audience()
    simulated: bool = False  # kept apart from the family's own games
    quick: bool = False  # nobody is watching, so nothing waits for an animation

    @property
    def bots(self) -> tuple[int, ...]:
        return tuple(seat for seat, player in enumerate(self.players) if player.bot)

    def seat_of(self, player: str | None) -> int | None:
        return next((seat for seat, seated in enumerate(self.players) if seated.id == player), None)


class GameChoice(Value):
    game: Id
    options: JsonObject


class Ending(Value):
    how: Literal["won", "lost", "last_round", "round_limit", "stopped"]
    winners: Seats = ()  # nobody, if the game was stopped or a team has lost it


class GameView(Value):
    """All that a screen may know of a game."""

    id: Id
    playing: Seats
    scores: tuple[int, ...]
    rounds: Count  # played to their end
    ending: Ending | None
    joined: dict[Seat, Count] = Field(default_factory=dict)  # T3: each latecomer's first round, from 0
    newcomers: Seats = ()  # they sat down at the ending, and had no part in this game
    rounds_left: Count | None = None  # H4: once the last round is called, with the one under way
    pausing: bool = False  # once this race is over
    undone: bool = False  # a verdict has been taken back, and nobody has moved since
    board: JsonObject | None  # the game's own view, once the cards are dealt


class TableState(Value):
    """For services only: a grab prompt holds the card before its flip, and the answer."""

    id: Id
    position: Count
    setup: Setup
    choices: tuple[GameChoice, ...] = ()  # the last options of each game and set of house rules, latest first
    game: GameView | None = None  # none while the players gather
    prompt: Prompt | None = None
    last_verdict: Count | None = None  # of that game; what an undo must quote
    reseated: bool = False  # always false; it stays because it is a documented field
    closed: bool = False


BOTS = tuple(Player(id=f"bot-{number}", bot=True) for number in range(1, MAX_SEATS + 1))


Preset = Literal["classic", "family", "head_start", "together", "house_rules", "stopped"]
PRESETS: tuple[Preset, ...] = get_args(Preset)
TOGETHER = "together"  # the house rule under which a table wins or loses as one team
KEEP_THE_STYLE = frozenset({"goal", "audience_votes"})  # house rules that do not make a game a Family one


def preset_of(house_rules: Collection[str], ended: str) -> Preset:
    """Only games of one preset are compared with each other."""
    if ended == "stopped":
        return "stopped"
    if TOGETHER in house_rules:
        return "together"
    if "head_start" in house_rules:
        return "head_start"
    if not KEEP_THE_STYLE.issuperset(house_rules):
        return "family"
    return "house_rules" if house_rules or ended == "last_round" else "classic"

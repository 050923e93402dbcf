"""Changes to the past. Each is an entry in the log, so whatever is rebuilt from the log keeps them."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, model_validator

from ghostroom_shared.contracts.games import GameOptions
from ghostroom_shared.contracts.rpc import RpcRequest, RpcResult
from ghostroom_shared.contracts.tables import Ending, GameView, Player, Setup
from ghostroom_shared.contracts.values import MAX_SEATS, MIN_SEATS, Count, Id, Value

NO_TABLE = "history"  # what such an entry has for a table
HIGHEST_LOGGED_SCORE = 999


def _as_iso_8601(given: object) -> datetime:
    """Left to itself, pydantic takes 20260131 for seconds since 1970."""
    try:
        return datetime.fromisoformat(str(given))
    except ValueError:
        raise ValueError("write a time such as 2026-01-31T19:00+01:00") from None


def _plausible(time: AwareDatetime) -> AwareDatetime:
    """Far from the ends of the calendar, where converting to another time zone overflows."""
    if not 1970 <= time.year < 2200:
        raise ValueError("choose a time between 1970 and 2199")
    return time


PlausibleTime = Annotated[AwareDatetime, BeforeValidator(_as_iso_8601), AfterValidator(_plausible)]


LoggedScore = Annotated[int, Field(ge=0, le=HIGHEST_LOGGED_SCORE)]


class LogGame(Value):
    """A game that was played with no screen. It has no rounds and no house rules, and the leaders won."""

    kind: Literal["log_game"] = "log_game"
    key: str = Field(pattern=r"^[0-9a-f]{16}$")  # begins its id, where another game has the room's epoch
    game: Id  # its name
    players: tuple[Id, ...] = Field(min_length=MIN_SEATS, max_length=MAX_SEATS)
    scores: tuple[LoggedScore, ...]
    started: PlausibleTime

    @model_validator(mode="after")
    def _a_score_each(self) -> Self:
        if len(self.scores) != len(self.players):
            raise ValueError("give one score for each player")
        return self

    @property
    def setup(self) -> Setup:
        players = [Player(id=player) for player in self.players]
        return Setup(game=self.game, options=GameOptions().as_json(), players=players)

    @property
    def ending(self) -> Ending:
        best = max(self.scores)
        return Ending(how="won", winners=[seat for seat, score in enumerate(self.scores) if score == best])

    def view(self, position: int) -> GameView:
        """As its last entry would show it, had it been played here. `position` is that of the amendment."""
        game = f"{self.key}-{position}"
        return GameView(id=game, playing=(), scores=self.scores, rounds=0, ending=self.ending, board=None)


class DeleteGame(Value):
    kind: Literal["delete_game"] = "delete_game"
    game: Id


class RedateGame(Value):
    """A game that was played here keeps its place in the order of games. A logged one moves."""

    kind: Literal["redate_game"] = "redate_game"
    game: Id
    started: PlausibleTime


class CountGame(Value):
    """A game that does not count stays in the history, and is in no statistic. An undo leaves that so."""

    kind: Literal["count_game"] = "count_game"
    game: Id
    counts: bool


class MergePlayers(Value):
    """The games that `player` has played so far become those of `into`."""

    kind: Literal["merge_players"] = "merge_players"
    player: Id
    into: Id


class ForgetPlayer(Value):
    """Their moves stay, under an id that no longer stands for anybody."""

    kind: Literal["forget_player"] = "forget_player"
    player: Id


Amendment = Annotated[
    LogGame | DeleteGame | RedateGame | CountGame | MergePlayers | ForgetPlayer, Field(discriminator="kind")
]


class AmendRequest(RpcRequest):
    """Rules does not know the history. Followers pass over a game or player that they do not have."""

    amendment: Amendment | None  # with none, it only asks whether rules answers


class AmendResult(RpcResult):
    position: Count  # of its entry, or else of the latest

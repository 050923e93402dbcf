"""Corrections to the past. Each is an entry in the log, so whatever is rebuilt from the log keeps them."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from ghostroom_shared.contracts.values import Id, Value

NO_TABLE = "history"  # what such an entry has for a table

# Far from the ends of the calendar, where converting to another time zone overflows.
PlausibleTime = Annotated[
    AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))
]


class DeleteGame(Value):
    kind: Literal["delete_game"] = "delete_game"
    game: Id


class RedateGame(Value):
    """Only the label changes: games stay in the order in which they were played."""

    kind: Literal["redate_game"] = "redate_game"
    game: Id
    started: PlausibleTime


class MergePlayers(Value):
    """The games that `player` has played so far become those of `into`."""

    kind: Literal["merge_players"] = "merge_players"
    player: Id
    into: Id


class ForgetPlayer(Value):
    """Their moves stay, under an id that no longer stands for anybody."""

    kind: Literal["forget_player"] = "forget_player"
    player: Id


Amendment = Annotated[DeleteGame | RedateGame | MergePlayers | ForgetPlayer, Field(discriminator="kind")]

"""Corrections to the past. Each is an entry in the log, so whatever is rebuilt from the log keeps them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from ghostroom_shared.contracts.values import Id, Value

NO_TABLE = "history"  # what such an entry has for a table


def _plausible(time: AwareDatetime) -> AwareDatetime:
    """Far from the ends of the calendar, where converting to another time zone overflows."""
    if not 1970 <= time.year < 2200:
        raise ValueError("choose a time between 1970 and 2199")
    return time


PlausibleTime = Annotated[AwareDatetime, AfterValidator(_plausible)]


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

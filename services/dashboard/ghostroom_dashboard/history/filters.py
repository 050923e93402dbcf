"""Which finished games a page, an API request or an export wants, and the query that finds them."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Any
from urllib.parse import urlencode

from pydantic import BeforeValidator, Field, model_validator
from sqlalchemy import CompoundSelect, intersect, select

from ghostroom_dashboard.schema import games, seats
from ghostroom_shared.contracts.tables import Preset
from ghostroom_shared.contracts.values import MAX_SEATS, Id, Value
from ghostroom_shared.storage.database import stamp

# No game is dated outside these, and the calendar's own ends cannot be put into another time zone.
FIRST_DAY, LAST_DAY = date(1969, 1, 1), date(2201, 1, 1)
ANY = {"preset": "all", "simulated": "both"}  # as good as no filter

# Left to itself, pydantic takes 20260131 for seconds since 1970.
Day = Annotated[date, BeforeValidator(lambda given: date.fromisoformat(str(given)))]


class Filter(Value):
    """Which finished games are wanted. Days are those of the room's time zone."""

    player: list[Id] = Field(default=[], max_length=MAX_SEATS, description="Repeat it for games with all.")
    game: Id | None = Field(default=None, description="The name of a game.")
    preset: Preset | None = None
    simulated: bool | None = None
    first_day: Day | None = Field(default=None, alias="from", description="In the room's time zone.")
    last_day: Day | None = Field(default=None, alias="to", description="This day is included.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends the fields that were left empty too."""
        players = list(dict.fromkeys(filter(None, given.get("player") or ())))
        wanted = {name: value for name, value in given.items() if value not in ("", ANY.get(name, ""))}
        return wanted | {"player": players}

    def query(self, **more: object) -> str:
        """For a link that keeps this filter."""
        given = self.model_dump(
            mode="json", include=set(Filter.model_fields), by_alias=True, exclude_none=True
        )
        return urlencode(given | more, doseq=True)

    def places(self) -> CompoundSelect[int]:
        """Where those games are in the order of games. SQLite walks the indexes side by side."""
        labels = self.model_dump(include={"game", "preset", "simulated"}, exclude_none=True)
        conditions = [games.c[label] == value for label, value in labels.items()]
        if self.first_day:
            conditions.append(games.c.started >= _midnight(self.first_day))
        if self.last_day:
            conditions.append(games.c.started < _midnight(self.last_day, days_later=1))
        # Distinct, since a merge can give a player two seats in one game.
        listed = select(seats.c.listed_at.label("place")).where(seats.c.listed_at.is_not(None)).distinct()
        lists = [listed.where(seats.c.player == player) for player in self.player]
        if conditions or not lists:
            lists.append(select(games.c.place).where(games.c.place.is_not(None), *conditions))
        return intersect(*lists)


class PageFilter(Filter):
    page: int = Field(default=1, ge=1, le=10**9)


def _midnight(day: date, days_later: int = 0) -> str:
    day = min(max(day, FIRST_DAY), LAST_DAY) + timedelta(days=days_later)
    return stamp(datetime.combine(day, time()))

"""Ages that grow by themselves, though nobody is asked for a birthday.

A profile holds the last day on which the player can have been born. So the age that follows from it may be
up to a year too low, and is never too high.
"""

from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from ghostroom_shared.contracts.cards import GROWN_UP
from ghostroom_shared.contracts.commands import Refused

YOUNGEST, OLDEST = 1, 120
Age = Annotated[int, Field(ge=YOUNGEST, le=OLDEST)]


def today() -> date:
    return datetime.now().astimezone().date()


def age_of(born_by: date) -> int:
    day = today()
    years = day.year - born_by.year - ((day.month, day.day) < (born_by.month, born_by.day))
    return min(max(years, YOUNGEST), OLDEST)  # the room's clock may be wrong


def is_grown_up(age: int | None) -> bool:
    return (age or 0) >= GROWN_UP


def born_by(age: int | None, year: int | None = None, known: date | None = None) -> date | None:
    """From an age, a year of birth or both. Repeating what is `known` does not put off the birthday."""
    day = today()
    if year is not None and not day.year - OLDEST <= year < day.year:
        raise Refused("invalid", "Give an age in years, or a year of birth with four digits.")
    given = []
    if age and not (known and age == age_of(known)):
        is_leap_day = (day.month, day.day) == (2, 29)
        given.append(date(day.year - age, day.month, day.day - is_leap_day))
    if year and not (known and year == known.year):
        given.append(date(year, 12, 31))
    return max(given, default=known if age or year else None)

"""The record of every attempt to update a device."""

from datetime import datetime

from sqlalchemy import Engine, func, insert, select, update

from ghostroom_bridge.schema import attempts, releases
from ghostroom_shared.contracts.releases import Attempt, still_open

RECENT = 5
CALL_OFF_ALL = update(attempts).where(attempts.c.result.is_(None)).values(result="cancelled")
_NEWEST_FIRST = (
    select(attempts, releases.c.part, releases.c.version).join(releases).order_by(attempts.c.number.desc())
)


class Ledger:
    def __init__(self, database: Engine) -> None:
        self._database = database
        self._recent: dict[str, tuple[Attempt, ...]] = {}

    def all(self) -> list[Attempt]:
        with self._database.connect() as connection:
            return [Attempt(**row._asdict()) for row in connection.execute(_NEWEST_FIRST)]

    def recent(self, unit: str) -> tuple[Attempt, ...]:
        if unit not in self._recent:
            with self._database.connect() as connection:
                rows = connection.execute(_NEWEST_FIRST.where(attempts.c.unit == unit).limit(RECENT))
                self._recent[unit] = tuple(Attempt(**row._asdict()) for row in rows)
        return self._recent[unit]

    def open_attempt(self, unit: str) -> Attempt | None:
        return still_open(self.recent(unit))

    def highest_counter(self, unit: str) -> int:
        with self._database.connect() as connection:
            return connection.scalar(select(func.max(attempts.c.counter)).where(attempts.c.unit == unit)) or 0

    def begin(self, unit: str, release: str, asked: datetime) -> None:
        row = {"unit": unit, "release": release, "asked": asked.isoformat(timespec="seconds")}
        with self._database.begin() as connection:
            connection.execute(insert(attempts).values(counter=0, replacing="", detail=""), row)
        self._recent.pop(unit, None)

    def amend(self, attempt: Attempt, **changes: object) -> Attempt:
        with self._database.begin() as connection:
            connection.execute(update(attempts).where(attempts.c.number == attempt.number).values(**changes))
        self._recent.pop(attempt.unit, None)
        return attempt.but(**changes)

"""What holds for the whole room: its language, how far its set-up has come, and its TV's table."""

from typing import NamedTuple

from sqlalchemy import Engine, select, update

from ghostroom_dashboard.pages.languages import known
from ghostroom_dashboard.schema import household
from ghostroom_shared.contracts.values import Language


class Notes(NamedTuple):
    is_set_up: bool  # or a parent has said that it need not be
    step: str | None  # where the wizard was left
    language: Language | None
    kiosk_table: str | None


class Household:
    def __init__(self, database: Engine) -> None:
        self._database = database
        with database.connect() as connection:
            stored = Notes._make(connection.execute(select(*household.c[Notes._fields])).one())
        self.notes = stored._replace(language=known(stored.language))  # a later release may speak more

    def note(self, **changes: object) -> None:
        changed = self.notes._replace(**changes)  # type: ignore[arg-type]
        if changed != self.notes:
            with self._database.begin() as connection:
                connection.execute(update(household).values(changes))
            self.notes = changed

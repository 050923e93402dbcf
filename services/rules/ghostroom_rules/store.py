"""rules.db: the log, and beside it what is never published: each command, and the open tables' states.

The statements of a move are plain SQL, since SQLAlchemy takes longer over one than SQLite does.
"""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, func, select

from ghostroom_rules.archive import archive_old_entries, read_entries, read_rows
from ghostroom_rules.games import GAMES
from ghostroom_rules.match import deck_of
from ghostroom_rules.schema import entries, room, states
from ghostroom_rules.table import Table
from ghostroom_shared.contracts.amendments import AmendRequest
from ghostroom_shared.contracts.commands import Command, Refused
from ghostroom_shared.contracts.facts import GameStarted
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.prompts import Dealt
from ghostroom_shared.storage.database import open_database, parsing
from ghostroom_shared.storage.health import health_of

log = logging.getLogger(__name__)

ADD_ENTRY = """
    INSERT INTO entries (position, entry, command_id, command) VALUES (?, ?, ?, ?)
    ON CONFLICT (command_id) DO NOTHING
"""
ADD_STATE = "INSERT INTO states (table_id, position, state) VALUES (?, ?, ?)"
# The players' ages stay in `states`, which lets go of them when their table does.
PERFORMERS = {"audience": {"performers"}}
PERSONAL: dict[str, Any] = {"action": {**PERFORMERS, "setup": PERFORMERS}}


class GameNotInstalled(LookupError):
    pass


class DuplicateCommand(Refused):
    def __init__(self) -> None:
        super().__init__("duplicate", "That has already been done.")


class Store:
    def __init__(self, data_dir: Path) -> None:
        self._file = data_dir / "rules.db"
        self.database = open_database(self._file, Path(__file__).parent / "migrations")
        self._health = health_of(self._file)
        self._archive_due_at = 0
        with self.database.connect() as connection:
            self.epoch: str = connection.execute(select(room.c.epoch)).scalar_one()
            self.head: int = connection.scalar(select(func.max(entries.c.position))) or 0

    def append(self, entry: LogEntry, command: Command | AmendRequest, *tables: Table) -> None:
        """Commits the entry with the tables as it leaves them, or raises `Refused` and changes nothing."""
        if not self._file.exists():  # SQLite would go on writing to it, and all that would be lost
            raise self._health.damaged("it has been deleted")
        with self.database.begin() as connection:
            _add_entry(connection, entry, command)
            for table in tables:
                if (
                    table.closed
                    or not table.match
                    or any(isinstance(each, GameStarted) for each in entry.facts)
                ):
                    connection.execute(delete(states).where(states.c.table_id == table.id))  # past any undo
                if not table.closed:
                    connection.exec_driver_sql(ADD_STATE, (table.id, entry.position, table.model_dump_json()))
        self.head = entry.position

    def append_closed(self, moves: Iterable[tuple[LogEntry, Command | AmendRequest]]) -> None:
        """In one commit, the moves of tables that have been closed again."""
        head = self.head
        with self.database.begin() as connection:
            for entry, command in moves:
                _add_entry(connection, entry, command)
                head = entry.position
                if head >= self._archive_due_at:
                    self._archive_due_at = archive_old_entries(connection.exec_driver_sql, head)
        self.head = head

    def archive(self) -> None:
        if self.head >= self._archive_due_at:
            with self.database.begin() as connection:
                due_at = archive_old_entries(connection.exec_driver_sql, self.head)
            self._archive_due_at = due_at

    def position_of(self, command_id: str) -> int | None:
        """Where that command was accepted, if it was."""
        with self.database.connect() as connection:
            query = "SELECT position FROM entries WHERE command_id = ?"
            position: int | None = connection.exec_driver_sql(query, (command_id,)).scalar()
        return position

    def page(self, after: int, size: int) -> tuple[LogEntry, ...]:
        with self.database.connect() as connection, parsing(connection):
            stored = read_entries(connection.exec_driver_sql, after, size)
            page = tuple(map(LogEntry.model_validate_json, stored))
        due = range(after + 1, min(after + size, self.head) + 1)
        if [entry.position for entry in page[: len(due)]] != list(due):
            raise self._health.damaged(f"an entry after {after} is missing")
        return page

    def open_tables(self) -> dict[str, Table]:
        """One whose game has been taken out goes for good, since no amendment could reach it meanwhile."""
        with self.database.connect() as connection:
            ids = connection.scalars(select(states.c.table_id).distinct()).all()
        tables = {}
        for table_id in ids:
            try:
                tables[table_id] = self.table_before(table_id, self.head + 1)
            except GameNotInstalled as game:
                log.warning("Table %s is closed, because the game %s is not installed.", table_id, game)
                with self.database.begin() as connection:
                    connection.execute(delete(states).where(states.c.table_id == table_id))
        return tables

    def table_before(self, table_id: str, position: int) -> Table:
        query = select(states.c.state).where(states.c.table_id == table_id, states.c.position < position)
        with self.database.connect() as connection, parsing(connection):
            saved = json.loads(
                connection.execute(query.order_by(states.c.position.desc()).limit(1)).scalar_one()
            )
            for part in (saved, saved["match"] or saved):
                if (game := part["setup"]["game"]) not in GAMES:
                    raise GameNotInstalled(game)
            if (match := saved["match"]) and match["state"]:
                match["state"]["deck"] = deck_of(_deal_at(connection, match["dealt_at"]))
            return Table.model_validate(saved)


def _add_entry(connection: Connection, entry: LogEntry, command: Command | AmendRequest) -> None:
    row = entry.position, entry.model_dump_json(), command.id, command.model_dump_json(exclude=PERSONAL)
    if not connection.exec_driver_sql(ADD_ENTRY, row).rowcount:
        raise DuplicateCommand


def _deal_at(connection: Connection, position: int) -> Dealt:
    [row] = read_rows(connection.exec_driver_sql, position - 1, 1)
    if row.position != position:
        raise ValueError(f"entry {position} is missing")
    return Dealt.model_validate(json.loads(row.command)["action"]["answer"])

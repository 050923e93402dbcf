"""What `ghostroom_ops` may do with the log, with no broker and no running service."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import update

from ghostroom_rules import archive
from ghostroom_rules.amendments import amend
from ghostroom_rules.schema import room
from ghostroom_rules.store import Store
from ghostroom_rules.table import CommandContext, Table, apply
from ghostroom_shared.contracts.amendments import AmendRequest, ForgetPlayer
from ghostroom_shared.contracts.commands import Action, Actor, Command, Refused
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.messaging.rpc import new_command

PAGE_SIZE = 2_000


def read_log(store: Store, after: int = 0) -> Iterator[Sequence[LogEntry]]:
    """A page at a time."""
    for position in range(after, store.head, PAGE_SIZE):
        yield store.page(position, PAGE_SIZE)


def seated_players(store: Store) -> set[str]:
    """The people at the open tables."""
    return {each.id for table in store.open_tables().values() for each in table.setup.players if not each.bot}


def renew_epoch(store: Store) -> tuple[str, str]:
    """Voids the answers that were given before a restore. Returns the old epoch and the new one.

    It also reads what the service reads at its start, so a file that would stop the service raises here.
    """
    for table in store.open_tables().values():
        table.state(store.epoch)
    epoch = secrets.token_hex(4)
    with store.database.begin() as connection:
        connection.execute(update(room).values(epoch=epoch))
    return store.epoch, epoch


def forget_player(store: Store, player: str) -> None:
    """Logs the amendment, so that history and statistics follow. In a game that is on, the seat stays."""
    amendment, position, tables = ForgetPlayer(player=player), store.head + 1, []
    for table in store.open_tables().values():
        with suppress(Refused):
            tables += amend([table], amendment, position)
    entry = LogEntry.amending(amendment, position, datetime.now(UTC))
    store.append(entry, AmendRequest(amendment=amendment), *tables)


def verify_archive(file: sqlite3.Connection) -> None:
    """Raises `sqlite3.DataError` for damage in the compressed part of the log, if the file has one."""
    if file.execute("SELECT 1 FROM sqlite_schema WHERE name = 'archive'").fetchone():
        try:
            archive.verify(file.execute)
        except ValueError as error:
            raise sqlite3.DataError(str(error)) from error


class LoggedMove(NamedTuple):
    entry: LogEntry
    command: Command | AmendRequest


class OfflineTable:
    """Plays by the real rules in memory, as if its moves were the next after the log's position `head`."""

    state: TableState  # after the last move

    def __init__(self, table_id: str, epoch: str, head: int) -> None:
        self._id = table_id
        self._epoch = epoch
        self._head = head
        self._tables: dict[int, Table] = {}  # by log position
        self.moves: list[LoggedMove] = []

    def do(self, action: Action, by: Actor, at: datetime, sender: str = "dashboard") -> LogEntry:
        position, command = self._head + len(self.moves) + 1, new_command(self._id, action, by)
        context = CommandContext(self._epoch, position, lambda _, later: self._tables[later - 1])
        table, facts = apply(self._tables.get(position - 1), command, sender, context)
        self._tables[position], self.state = table, table.state(self._epoch)
        entry = LogEntry(position=position, at=at, table=self._id, game=self.state.game, facts=facts)
        self.moves.append(LoggedMove(entry, command))
        return entry


def write_log(store: Store, moves: Iterable[LoggedMove]) -> None:
    """Every table in `moves` must end closed, since their states are not stored."""
    store.append_closed(moves)

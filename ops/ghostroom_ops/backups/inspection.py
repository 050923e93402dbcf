"""Whether some copied or unpacked databases are a sound room. A backup and a restore ask the same of them."""

import sqlite3
from importlib import import_module
from pathlib import Path

from ghostroom_ops.backups.databases import (
    Flaw,
    blaming,
    file_of,
    only_value,
    reading,
    revision_in,
    revisions_of,
    tables_in,
)
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.values import SERVICES, Count, ServiceName, Value

LONGEST_VALUE = 32 * 2**20  # the longest that we store is an image for a device
FOLLOWERS: tuple[ServiceName, ...] = ("deck", "scoring", "dashboard")


class Counts(Value):
    entries: Count = 0
    games: Count = 0  # finished
    players: Count = 0


def inspect(folder: Path) -> tuple[dict[ServiceName, str], Counts]:
    """The revision of each database that is there, and what they hold."""
    revisions: dict[ServiceName, str] = {}
    cursors: dict[ServiceName, int] = {}
    counts = Counts()
    for service in SERVICES:
        if not (file := file_of(service, folder)).exists():
            continue
        with blaming(service), reading(file) as database:
            revisions[service] = _must_be_sound(service, database)
            if service in FOLLOWERS:
                cursors[service] = only_value(database, "SELECT position FROM cursor", int)
            if service == "rules":
                counts = counts.but(entries=_length_of_the_log(database))
            if service == "dashboard":
                games = only_value(database, "SELECT count(ended) FROM games", int)
                players = only_value(database, "SELECT count(*) FROM players", int)
                counts = counts.but(games=games, players=players)
    # Cards may be imported and devices set up before the first game. Scoring keeps nothing of its own.
    for service in SERVICES:
        if service not in revisions and (not revisions or (counts.entries and service != "scoring")):
            raise Flaw(f"{service}.db is missing")
        if not 0 <= cursors.get(service, 0) <= counts.entries:
            raise Flaw(f"{service}.db has read more of the log than rules.db holds")
    return revisions, counts


def must_be_known(service: ServiceName, revision: str) -> None:
    if revision not in revisions_of(service):
        raise too_new()


def too_new() -> Refused:
    return Refused("invalid", "That was written by a newer Ghostroom; upgrade this one first.")


def _must_be_sound(service: ServiceName, database: sqlite3.Connection) -> str:
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
    # Before anything is read or migrated, since all of these run code.
    extras = "SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index') OR ifnull(rootpage, 0) = 0"
    if database.execute(extras).fetchone():
        raise Flaw(f"{service}.db has a trigger, a view or a virtual table")
    revision = revision_in(database)
    must_be_known(service, revision)
    if revision == revisions_of(service)[-1] and _columns_in(database) != _columns_of(service):
        raise Flaw(f"{service}.db does not have the tables that it should")
    if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise Flaw(f"{service}.db fails its integrity check")
    if database.execute("PRAGMA foreign_key_check").fetchone():
        raise Flaw(f"{service}.db refers to rows that it does not have")
    return revision


def _columns_in(database: sqlite3.Connection) -> set[tuple[str, str, bool]]:
    return {
        (table, column, bool(key))
        for table in tables_in(database) - {"alembic_version"}
        for column, key in database.execute("SELECT name, pk FROM pragma_table_xinfo(?)", (table,))
    }


def _columns_of(service: ServiceName) -> set[tuple[str, str, bool]]:
    schema = import_module(f"ghostroom_{service}.{'schema' if service == 'scoring' else 'store'}").schema
    return {
        (name, column.name, column.primary_key) for name, table in schema.tables.items() for column in table.c
    }


def _length_of_the_log(database: sqlite3.Connection) -> int:
    """SQLite's own check looks at the pages' structure, and not at what the rows say."""
    only_value(database, "SELECT epoch FROM room", str)
    length, first, last, readable = database.execute(
        "SELECT count(*), min(position), max(position), total(json_valid(entry) AND json_valid(command)) "
        "FROM entries"
    ).fetchone()
    if length and (first, last, readable) != (1, length, length):
        raise Flaw("the log in rules.db has a gap or an unreadable entry")
    return int(length)

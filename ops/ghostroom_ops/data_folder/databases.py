"""A service's file: where it is, and a look at it that migrates nothing, unlike the service's own code."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from ghostroom_shared.contracts.values import SERVICES, ServiceName
from ghostroom_shared.disk import damage_note
from ghostroom_shared.storage import revisions

T = TypeVar("T")

JOURNALS = ("-wal", "-shm", "-journal")


class Flaw(Exception):
    """What is wrong with a database or a backup, in a few words for the terminal."""


def file_of(service: ServiceName, folder: Path) -> Path:
    return folder / f"{service}.db"


def files_in(folder: Path) -> list[Path]:
    files = (folder / f"{service}.db{ending}" for service in SERVICES for ending in ("", *JOURNALS))
    return [file for file in files if file.exists()]


def damage_notes_in(folder: Path) -> list[Path]:
    return [note for service in SERVICES if (note := damage_note(file_of(service, folder))).exists()]


@cache
def revisions_of(service: ServiceName) -> list[str]:
    """Those that this Ghostroom knows, the newest last."""
    return revisions(Path(import_module(f"ghostroom_{service}").__path__[0], "migrations"))


@contextmanager
def store_of(service: ServiceName, folder: Path) -> Iterator[Any]:
    """The service's own `Store`, which makes or migrates the file."""
    store = import_module(f"ghostroom_{service}.store").Store(folder)
    try:
        yield store
    finally:
        store.database.dispose()


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    # One that may write would fold a killed room's journal into the file. One that may not leaves an empty
    # journal behind where there was none.
    mode = "ro" if Path(f"{file}-wal").exists() else "rw"
    address = f"{file.absolute().as_uri()}?mode={mode}"
    with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as database:
        database.execute("PRAGMA query_only=ON")
        database.execute("PRAGMA trusted_schema=OFF")
        yield database


def tables_in(database: sqlite3.Connection) -> set[str]:
    names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name for (name,) in names if not name.startswith("sqlite_")}


def revision_in(database: sqlite3.Connection) -> str:
    return only_value(database, "SELECT version_num FROM alembic_version", str)


def only_value(database: sqlite3.Connection, query: str, kind: type[T]) -> T:
    match database.execute(query).fetchmany(2):
        case [(value,)] if isinstance(value, kind):
            return value
    raise sqlite3.DataError("a row that must be there once is not")


@contextmanager
def blaming(service: ServiceName) -> Iterator[None]:
    """Tells what is wrong with the file from what is wrong with the disk."""
    try:
        yield
    except (sqlite3.Error, UnicodeError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _OF_THE_DISK:
            raise
        raise Flaw(f"{service}.db: {error}") from None


_OF_THE_DISK = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY)

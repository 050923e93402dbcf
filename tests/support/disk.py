"""Full disks and damaged files, such that it is SQLite itself that complains."""

import resource
import sqlite3
import sys
from contextlib import closing, contextmanager
from unittest.mock import patch

from sqlalchemy import event


@contextmanager
def full_disk(room_for=0):
    """The kernel refuses this process every write past that many bytes of a file."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with patch.object(sys, "dont_write_bytecode", True):  # Python would keep half of a file
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_for, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def pragma(database, setting):
    """For one service alone: `max_page_count=1` lets its file grow no further, `query_only=ON` not change."""

    def apply(connection, _):
        connection.execute(f"PRAGMA {setting}")

    event.listen(database, "connect", apply)
    database.dispose()
    try:
        yield
    finally:
        event.remove(database, "connect", apply)
        database.dispose()


def run_sql(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()


def scribble_on(file, table):
    """Over the page at the root of that table."""
    ((page,),) = run_sql(file, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    run_sql(file, "PRAGMA wal_checkpoint(TRUNCATE)")
    with file.open("r+b") as opened:
        opened.seek((page - 1) * 4096)
        opened.write(b"\xa5" * 4096)

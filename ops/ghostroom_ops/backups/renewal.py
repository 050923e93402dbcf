"""Turns unpacked databases into a room that can start, through each service's own storage code."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from ghostroom_bridge.schema import begun, signing_key
from ghostroom_bridge.updates.ledger import CALL_OFF_ALL, Ledger
from ghostroom_bridge.updates.shelf import Shelf
from ghostroom_bridge.updates.signing import SigningKey
from ghostroom_dashboard.house.household import Household
from ghostroom_dashboard.players.profiles import Players
from ghostroom_dashboard.schema import admitted, household, pin
from ghostroom_deck.library import Library
from ghostroom_ops.data_folder.databases import Flaw, file_of, reading, store_of
from ghostroom_ops.data_folder.folders import is_lack_of_space
from ghostroom_ops.data_folder.soundness import position_in
from ghostroom_rules.schema import room
from ghostroom_rules.service import PAGE_SIZE
from ghostroom_shared.contracts.values import FOLLOWERS, ServiceName

_migrating = Lock()  # Alembic keeps its connection in a global


def renew(folder: Path, replacing: Path) -> None:
    """Migrates each, and reads what its service will read on starting, while it can still be refused."""
    epoch = secrets.token_hex(4)
    with _store("rules", folder) as rules, rules.database.begin() as connection:
        for table in rules.open_tables().values():
            table.state(rules.epoch)
        connection.execute(update(room).values(epoch=epoch))
    with _store("bridge", folder) as bridge:
        bridge.paired_units()
        Ledger(bridge.database).all()
        Shelf(bridge.database).labels()
        with bridge.database.begin() as connection:
            for pem in connection.scalars(select(signing_key.c.pem)):
                SigningKey(pem)
            # Under their new names, or the Hand would draw again and a card that was seen be raced again.
            renamed = func.replace(begun.c.prompt, f"{rules.epoch}-", f"{epoch}-")
            connection.execute(update(begun).values(prompt=renamed))
            # The device may have had this update and later ones since, and must not be taken back.
            connection.execute(CALL_OFF_ALL)
    with _store("deck", folder) as deck:
        Library(deck.database).shelf()
    with _store("scoring", folder):
        pass
    with _store("dashboard", folder) as dashboard:
        Players(dashboard.database)
        Household(dashboard.database)
        with dashboard.database.begin() as connection:
            _settle_the_pin(connection, *_the_pin_in(replacing))
            _keep_the_set_up(connection, replacing)
    with _store("rules", folder) as rules:
        unread = min(position_in(follower, folder) or 0 for follower in FOLLOWERS)
        for after in range(unread, rules.head, PAGE_SIZE):
            rules.page(after, PAGE_SIZE)


@contextmanager
def _store(service: ServiceName, folder: Path) -> Iterator[Any]:
    file_of(service, folder).touch(mode=0o600)
    try:
        with _migrating, store_of(service, folder) as store:
            yield store
    except Exception as error:  # the services trust their files, so a strange row may raise anything
        if is_lack_of_space(error):
            raise OSError from error
        raise Flaw(f"{service}.db holds something that its service cannot read") from error


def _settle_the_pin(connection: Connection, present: str | None, unlocked: list[dict[str, object]]) -> None:
    """A browser that has been locked since stays locked, and a one-time code does not work twice."""
    pin_hash = connection.execute(select(pin.c.pin_hash)).scalar_one() or present
    connection.execute(update(pin).values(pin_hash=pin_hash, code_hash=None))
    connection.execute(delete(admitted))
    if unlocked and pin_hash == present:
        connection.execute(insert(admitted), unlocked)


def _keep_the_set_up(connection: Connection, replacing: Path) -> None:
    """A parent who restores from the wizard has chosen a language, and may still have a PIN to choose."""
    with suppress(sqlite3.Error, UnicodeError), reading(file_of("dashboard", replacing)) as database:
        query = "SELECT is_set_up, step, language, code_hash FROM household, pin"
        for is_set_up, step, language, unspent in database.execute(query).fetchall():
            connection.execute(update(pin).where(pin.c.pin_hash.is_(None)).values(code_hash=unspent))
            connection.execute(
                update(household).where(household.c.language.is_(None)).values(language=language)
            )
            if is_set_up or step:
                connection.execute(update(household).values(is_set_up=True, step=None))


def _the_pin_in(data_dir: Path) -> tuple[str | None, list[dict[str, object]]]:
    with suppress(sqlite3.Error, UnicodeError), reading(file_of("dashboard", data_dir)) as database:
        database.row_factory = sqlite3.Row
        for row in database.execute("SELECT pin_hash FROM pin").fetchall():
            return row["pin_hash"], [
                dict(each) for each in database.execute("SELECT * FROM admitted ORDER BY rowid")
            ]
    return None, []

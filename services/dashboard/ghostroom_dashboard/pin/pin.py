"""The parent's PIN, and the browsers that have shown it.

`ghostroom pin` writes to the same file, and anything may happen while a hash is worked out. So each change
is made on the condition that what was checked is still stored.
"""

import asyncio
import hmac
import re
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import ColumnElement, Engine, delete, insert, literal_column, select

from ghostroom_dashboard.house import limits
from ghostroom_dashboard.pin.codes import CODE_DIGITS, code_file, keep_code, kept_code, offer_code
from ghostroom_dashboard.pin.hashes import hashed, matches
from ghostroom_dashboard.pin.tries import FORGIVE, Tries
from ghostroom_dashboard.schema import admitted, pin
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.disk import DiskTrouble

FRESH_SECONDS = 1  # how long a reset from the terminal may go unnoticed at a table


class Stored(NamedTuple):
    pin_hash: str | None
    code_hash: str | None
    browsers: frozenset[str]
    read_at: float


class Pin:
    def __init__(self, database: Engine, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._tries = Tries(database, clock)
        self._unsaved: dict[str, str] = {}  # browsers that showed it on a full disk, and its hash then
        self.reread()

    @property
    def is_set(self) -> bool:
        return self._recent().pin_hash is not None

    @property
    def wait_seconds(self) -> int:
        return self._tries.wait_seconds

    def admits(self, browser: str) -> bool:
        stored = self._recent()
        return browser in stored.browsers or self._unsaved.get(browser, "") == stored.pin_hash

    async def enter(self, browser: str, guess: str) -> None:
        stored = self.reread().pin_hash
        if stored is None:
            raise Refused("too_late", "No PIN is set.")
        _must_be_a_pin(guess)
        self._tries.spend()
        is_right = await asyncio.to_thread(matches, guess, stored)
        try:
            if not (is_right and self._admit(browser, stored, only_if=pin.c.pin_hash == stored)):
                raise Refused("not_allowed", "That is not the PIN.")
        except DiskTrouble:
            self._unsaved[browser] = stored
            self._tries.forgive(is_stored=False)

    async def set_with_code(self, browser: str, new: str, code: str) -> None:
        stored = self._unset().code_hash
        _must_be_a_pin(new)
        await self._check_code(code, stored)
        new_hash = await asyncio.to_thread(hashed, new)
        if not self._admit(browser, new_hash, only_if=pin.c.code_hash == stored):
            raise _not_the_code()

    def offer_code(self) -> str | None:
        return offer_code(self._database)

    async def voucher_for(self, browser: str, code: str) -> str:
        """Proof that this browser has shown the code. It holds for as long as the code does."""
        stored = self._unset().code_hash
        code = await self._check_code(code, stored)
        with self._database.begin() as connection:
            if connection.execute(FORGIVE.where(pin.c.code_hash == stored)).rowcount:
                with suppress(OSError):
                    keep_code(self._database, code, stored)
        self._tries.forgive(is_stored=True)
        return _voucher(browser, f"{code} {stored}")

    def honours(self, browser: str, voucher: str) -> bool:
        """It takes the code itself to make one, since the hash is in every backup."""
        stored = self._recent().code_hash
        code = kept_code(self._database, stored) if voucher else None
        return bool(code) and hmac.compare_digest(
            voucher.encode(), _voucher(browser, f"{code} {stored}").encode()
        )

    async def set_first(self, browser: str, new: str) -> None:
        """The caller vouches that the browser is on the room's own machine, or has shown the code."""
        self._unset()
        _must_be_a_pin(new)
        if not self._admit(browser, await asyncio.to_thread(hashed, new), only_if=pin.c.pin_hash.is_(None)):
            raise Refused("too_late", "A PIN is already set.")

    def lock(self, browser: str) -> None:
        self._unsaved.pop(browser, None)
        with self._database.begin() as connection:
            connection.execute(delete(admitted).where(admitted.c.browser == browser))
        self.reread()

    def reread(self) -> Stored:
        with self._database.connect() as connection:
            row = connection.execute(select(pin)).one()
            browsers = frozenset(connection.scalars(select(admitted.c.browser)))
        self._stored = Stored(row.pin_hash, row.code_hash, browsers, self._clock.now())
        return self._stored

    async def _check_code(self, code: str, stored: str | None) -> str:
        code = re.sub(r"[\s-]", "", code)
        if not re.fullmatch(f"[0-9]{{{CODE_DIGITS}}}", code):
            raise Refused("invalid", "The one-time code has eight digits.")
        self._tries.spend()
        if stored is None or not await asyncio.to_thread(matches, code, stored):
            raise _not_the_code()
        return code

    def _recent(self) -> Stored:
        if self._clock.now() - self._stored.read_at >= FRESH_SECONDS:
            with suppress(DiskTrouble):  # a damaged file must not keep a parent from the backups
                self.reread()
        return self._stored

    def _unset(self) -> Stored:
        if (stored := self.reread()).pin_hash:
            raise Refused("too_late", "A PIN is already set.")
        return stored

    def _admit(self, browser: str, pin_hash: str, only_if: ColumnElement[bool]) -> bool:
        with self._database.begin() as connection:
            still_so = connection.execute(FORGIVE.where(only_if).values(pin_hash=pin_hash, code_hash=None))
            if still_so.rowcount:
                connection.execute(insert(admitted).prefix_with("OR REPLACE").values(browser=browser))
                latest = select(admitted).order_by(literal_column("rowid").desc()).limit(limits.ADMITTED)
                connection.execute(delete(admitted).where(admitted.c.browser.not_in(latest)))
        if still_so.rowcount:
            self._tries.forgive(is_stored=True)
            with suppress(OSError):
                code_file(self._database).unlink()
        self.reread()
        return bool(still_so.rowcount)


def _voucher(browser: str, key: str) -> str:
    return hmac.digest(key.encode(), browser.encode(), "sha256").hex()


def _not_the_code() -> Refused:
    return Refused("not_allowed", "That is not the one-time code.")


def _must_be_a_pin(text: str) -> None:
    if not re.fullmatch("[0-9]{4,12}", text):
        raise Refused("invalid", "A PIN has 4 to 12 digits.")

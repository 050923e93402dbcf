"""The parent's PIN, and the browsers that have shown it.

`ghostroom pin` writes to the same file, and anything may happen while a hash is worked out. So each change
is made on the condition that what was checked is still stored.
"""

import asyncio
import hashlib
import hmac
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, Engine, delete, insert, literal_column, select, update

from ghostroom_dashboard.house import limits
from ghostroom_dashboard.pin.tries import FORGIVE, Tries
from ghostroom_dashboard.schema import admitted, pin
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.disk import DiskTrouble
from ghostroom_shared.private_files import write_privately

CODE_DIGITS = 8
CODE_FILE = "one-time-code"  # in the data folder, so that it can be shown again; no backup holds it
FRESH_SECONDS = 1  # how long a reset from the terminal may go unnoticed at a table
COST = (2**14, 8, 5)  # scrypt's N, r and p: 16 MiB, which a Raspberry Pi can spare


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
        is_right = await asyncio.to_thread(_matches, guess, stored)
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
        new_hash = await asyncio.to_thread(_hashed, new)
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
                    _keep_code(self._database, code, stored)
        self._tries.forgive(is_stored=True)
        return _voucher(browser, f"{code} {stored}")

    def honours(self, browser: str, voucher: str) -> bool:
        """It takes the code itself to make one, since the hash is in every backup."""
        stored = self._recent().code_hash
        code = _kept_code(self._database, stored) if voucher else None
        return bool(code) and hmac.compare_digest(
            voucher.encode(), _voucher(browser, f"{code} {stored}").encode()
        )

    async def set_first(self, browser: str, new: str) -> None:
        """The caller vouches that the browser is on the room's own machine, or has shown the code."""
        self._unset()
        _must_be_a_pin(new)
        if not self._admit(browser, await asyncio.to_thread(_hashed, new), only_if=pin.c.pin_hash.is_(None)):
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
        if stored is None or not await asyncio.to_thread(_matches, code, stored):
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
                _code_file(self._database).unlink()
        self.reread()
        return bool(still_so.rowcount)


def reset(database: Engine) -> str:
    """Takes away the PIN, its browsers and any wait. Returns the one-time code that sets the next."""
    code, code_hash = _new_code()
    with database.begin() as connection:
        connection.execute(FORGIVE.values(pin_hash=None, code_hash=code_hash))
        connection.execute(delete(admitted))
        with suppress(OSError):  # then it is shown only this once
            _keep_code(database, code, code_hash)
    return code


def offer_code(database: Engine) -> str | None:
    """The one-time code, unless a PIN is set. It is the same each time, so no link that was shown is void."""
    while True:
        with database.connect() as connection:
            row = connection.execute(select(pin)).one()
        if row.pin_hash:
            return None
        if kept := _kept_code(database, row.code_hash):
            return kept
        code, code_hash = _new_code()
        unchanged = pin.c.pin_hash.is_(None) & (pin.c.code_hash == row.code_hash)
        with database.begin() as connection:  # which keeps others waiting until the file agrees with it
            if connection.execute(update(pin).where(unchanged).values(code_hash=code_hash)).rowcount:
                _keep_code(database, code, code_hash)
                return code


def _new_code() -> tuple[str, str]:
    code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
    return code, _hashed(code)


def _code_file(database: Engine) -> Path:
    return Path(str(database.url.database)).with_name(CODE_FILE)


def _keep_code(database: Engine, code: str, code_hash: str | None) -> None:
    write_privately(_code_file(database), f"{code} {code_hash}")


def _kept_code(database: Engine, wanted_hash: str | None) -> str | None:
    with suppress(FileNotFoundError):
        code, _, code_hash = _code_file(database).read_text(errors="replace").partition(" ")
        if code_hash == wanted_hash:
            return code
    return None


def _voucher(browser: str, key: str) -> str:
    return hmac.digest(key.encode(), browser.encode(), "sha256").hex()


def _not_the_code() -> Refused:
    return Refused("not_allowed", "That is not the one-time code.")


def _must_be_a_pin(text: str) -> None:
    if not re.fullmatch("[0-9]{4,12}", text):
        raise Refused("invalid", "A PIN has 4 to 12 digits.")


def _hashed(secret: str, salt: str | None = None, cost: tuple[int, ...] | None = None) -> str:
    """With its cost, so that a later release can raise that and still read this."""
    salt = salt or secrets.token_hex(16)
    n, r, p = cost or COST
    digest = hashlib.scrypt(secret.encode(), salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32)
    return f"scrypt${n}${r}${p}${salt}${digest.hex()}"


def _matches(secret: str, stored: str) -> bool:
    _, *cost, salt, _ = stored.split("$")
    return secrets.compare_digest(_hashed(secret, salt, tuple(map(int, cost))), stored)

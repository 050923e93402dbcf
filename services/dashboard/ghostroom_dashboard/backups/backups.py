"""The parent's dealings with the safe, kept off the thread that serves the tables."""

import asyncio
import secrets
import shutil
from pathlib import Path
from typing import BinaryIO

from ghostroom_dashboard.backups.safe import Backup, Safe
from ghostroom_shared.contracts.commands import Refused

UPLOADS = "uploaded"  # holds the one that waits to be confirmed


class Backups:
    def __init__(self, safe: Safe, uploads: Path) -> None:
        self._safe = safe
        self._uploads = uploads
        self._uploaded: Backup | None = None
        self._clear_uploads()

    async def kept(self) -> list[Backup]:
        return await asyncio.to_thread(self._safe.kept)

    async def newest_good(self) -> Backup | None:
        return await asyncio.to_thread(self._safe.newest_good)

    async def take(self) -> Backup:
        return await asyncio.to_thread(self._safe.take)

    async def find(self, name: str) -> Backup:
        """A name is only ever compared, so it cannot lead to another file."""
        for backup in (*await self.kept(), self._uploaded):
            if backup and backup.file.name == name:
                return backup
        raise Refused("not_found", "That backup is no longer here.")

    async def restore(self, name: str) -> None:
        await asyncio.to_thread(self._safe.restore, (await self.find(name)).file)
        self._clear_uploads()

    async def receive(self, upload: BinaryIO) -> Backup:
        self._clear_uploads()
        # Under a new name, so that a confirmation that is still open cannot restore another file.
        file = self._uploads / f"upload-{secrets.token_hex(8)}"
        try:
            await asyncio.to_thread(_store, upload, file)
            self._uploaded = await asyncio.to_thread(self._safe.examine, file)
        except BaseException:
            file.unlink(missing_ok=True)
            raise
        return self._uploaded

    def _clear_uploads(self) -> None:
        self._uploaded = None
        shutil.rmtree(self._uploads, ignore_errors=True)


def _store(upload: BinaryIO, file: Path) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    file.touch(mode=0o600)
    with file.open("wb") as stored:
        shutil.copyfileobj(upload, stored)

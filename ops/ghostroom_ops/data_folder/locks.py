"""Who is using a data folder."""

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from ghostroom_shared.problems import Problem

REMEDIES = {
    errno.ENOSPC: "free some space on its disk",
    errno.EROFS: "its disk may be failing, so copy the folder to another and use --data-dir",
}


def is_running(data_dir: Path, *users: str) -> bool:
    """Whether any of them holds its lock. That tells across containers too."""
    for user in users:
        with suppress(OSError), (data_dir / f"{user}.lock").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
    return False


def make_writable(folder: Path) -> None:
    with _writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()


@contextmanager
def sole_use(folder: Path, user: str) -> Iterator[None]:
    """One room to a folder, and one of each service. The kernel drops the lock however its holder ends."""
    make_writable(folder)
    lock = FileLock(folder / f"{user.split()[0]}.lock", blocking=False)
    with _writing_to(folder):
        try:
            lock.acquire()
        except Timeout:
            raise Problem(
                f"Another {user} is already running on {folder}; stop it, or choose another --data-dir."
            ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = REMEDIES.get(error.errno or 0, "choose another with --data-dir or GHOSTROOM_DATA_DIR")
        raise Problem(f"Cannot write to the data folder {folder} ({error.strerror}); {remedy}.") from None

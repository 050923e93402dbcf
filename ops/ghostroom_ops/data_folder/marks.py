"""What a data folder says about itself: its format, and which files its first start has yet to make."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ghostroom_ops.data_folder.folders import flush
from ghostroom_shared.contracts.values import ServiceName
from ghostroom_shared.problems import Problem

FORMAT = 1  # to be raised by a release that changes more than its databases' schemas
FORMAT_FILE = "format"


def must_know_format(data_dir: Path) -> None:
    if has_format(data_dir):
        number = (data_dir / FORMAT_FILE).read_bytes()[:9].strip()  # a power cut may have left it empty
        if number.isdigit() and int(number) > FORMAT:
            raise Problem(f"{data_dir} was written by a newer Ghostroom; upgrade this one to open it.")


def has_format(data_dir: Path) -> bool:
    return (data_dir / FORMAT_FILE).is_file()


def mark_format(data_dir: Path, awaited: Iterable[ServiceName]) -> None:
    """From now on, any other file that is missing has been lost."""
    with suppress(OSError):  # on a full disk a later start does it
        for service in awaited:
            _awaited(service, data_dir).touch()
        flush(data_dir)
        if not has_format(data_dir):
            (data_dir / FORMAT_FILE).write_text(f"{FORMAT}\n")


def is_awaited(service: ServiceName, data_dir: Path) -> bool:
    return _awaited(service, data_dir).exists()


def mark_made(service: ServiceName, data_dir: Path) -> None:
    _awaited(service, data_dir).unlink(missing_ok=True)


def _awaited(service: ServiceName, data_dir: Path) -> Path:
    return data_dir / f"{service}.awaited"

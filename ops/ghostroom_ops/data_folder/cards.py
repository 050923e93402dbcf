"""Cards in and out through the deck's own storage code. A running deck finds them at its next deal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DatabaseError

from ghostroom_dashboard.cards.files import LARGEST_FILE, read_cards, write_csv
from ghostroom_deck.library import Library
from ghostroom_ops.data_folder.stored import database_of
from ghostroom_ops.terminal import counted
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.drafts import clean_text
from ghostroom_shared.contracts.library import Import, LibraryRequest, Preview, Search
from ghostroom_shared.problems import Problem


def import_file(file: Path, pack: str, preview: bool, data_dir: Path) -> str:
    """Returns what there is to say about it."""
    with file.open("rb") as opened:
        reading = read_cards(opened.read(LARGEST_FILE + 1))
    if reading.faults:
        faults = (fault.explain("en") for fault in reading.faults)
        raise Problem("\n".join([*faults, "Nothing has been imported."]))
    with _library(data_dir) as library:
        wish = (Preview if preview else Import)(pack=pack, drafts=tuple(row.card for row in reading.rows))
        result = library.answer(LibraryRequest(wish=wish))
    lines = [
        (f"Sheet “{row.sheet}”. " if row.sheet else "")
        + f"Row {row.number} is {'new' if is_new else 'there already'}: {row.card.truth}"
        for row, is_new in zip(reading.rows, result.is_new, strict=True)
        if preview or not is_new
    ]
    add, skip = ("Would add", "skip") if preview else ("Added", "skipped")
    cards = counted(result.added, "card")
    lines.append(f"{add} {cards} to “{wish.pack}”, and {skip} {result.skipped} that it already has.")
    if (into := result.pack_called(wish.pack)) and not into.is_on:
        lines.append("That pack is switched off, so its cards are not dealt.")
    return "\n".join(lines)


def export(name: str, data_dir: Path) -> bytes:
    """A mistyped folder is not made: like any new one, it has just the built-in packs."""
    with TemporaryDirectory() as empty, _library(data_dir if data_dir.exists() else Path(empty)) as library:
        shelf = library.shelf()
    if not (pack := shelf.pack_called(name)):
        there_are = ", ".join(f"“{pack.name}”" for pack in shelf.packs)
        raise Problem(f"There is no pack called “{clean_text(name)}”; there are {there_are}.")
    return write_csv(card.draft for card in shelf.search(Search(pack=pack.id)))


@contextmanager
def _library(data_dir: Path) -> Iterator[Library]:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with database_of("deck", data_dir, may_be_new=True) as database:
            yield Library(database)
    except Refused as refusal:
        raise Problem(str(refusal)) from None
    except DatabaseError as error:
        raise Problem(f"Cannot use the cards in {data_dir}: {error.orig}.") from None

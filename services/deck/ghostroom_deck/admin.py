"""What `ghostroom_ops` may do with the deck's file. A running deck sees a change at its next deal."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from random import Random

from sqlalchemy import Connection, Engine, create_engine

from ghostroom_deck.games import DealContext, deal_deck
from ghostroom_deck.library import Library
from ghostroom_deck.schema import schema
from ghostroom_deck.snapshot import LibrarySnapshot
from ghostroom_deck.store import Store
from ghostroom_shared.contracts.library import (
    Draft,
    Edit,
    Import,
    LibraryCard,
    LibraryRequest,
    LibraryResult,
    Preview,
    Search,
    clean_text,
)
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.prompts import Deal, Dealt
from ghostroom_shared.errors import Problem

NOT_IN_THE_LOG = ("packs", "cards", "bans", "player_bans")  # the tables that a repair takes from a backup


def apply_entries(store: Store, connection: Connection, entries: Iterable[LogEntry]) -> None:
    """As the service does when it follows the log. The caller moves the cursor and commits."""
    for entry in entries:
        store.apply(connection, entry)


def verify(database: Engine) -> None:
    """Reads what the service reads at its start, so a file that would stop the service raises here."""
    Library(database).snapshot()


def import_cards(
    database: Engine, pack: str, drafts: Sequence[Draft], preview: bool = False
) -> LibraryResult:
    # No message carries these, so they need not fit one.
    wish = (Preview if preview else Import)(pack=pack, drafts=()).but(drafts=drafts)
    return Library(database).answer(LibraryRequest(wish=wish))


def cards_in_pack(database: Engine, name: str) -> list[Draft]:
    snapshot = Library(database).snapshot()
    if not (pack := snapshot.pack_called(name)):
        there_are = ", ".join(f"“{pack.name}”" for pack in snapshot.packs)
        raise Problem(f"There is no pack called “{clean_text(name)}”; there are {there_are}.")
    return [card.draft for card in snapshot.search(Search(pack=pack.id))]


def built_in_cards(database: Engine) -> list[LibraryCard]:
    return [card for card in Library(database).snapshot().search(Search()) if card.built_in]


def edit_card(database: Engine, card: str, edit: Callable[[Draft], Draft]) -> None:
    library = Library(database)
    draft = next(each.draft for each in library.snapshot().search(Search()) if each.id == card)
    library.answer(LibraryRequest(wish=Edit(card=card, draft=edit(draft))))


def deal_built_in(deal: Deal, luck: Random) -> Dealt:
    """As a new room would deal, for a game that is made up."""
    return deal_deck(DealContext(deal, luck, _built_in_library))


@cache
def _built_in_library() -> LibrarySnapshot:
    with create_engine("sqlite://").begin() as connection:
        schema.create_all(connection)
        return LibrarySnapshot(connection)

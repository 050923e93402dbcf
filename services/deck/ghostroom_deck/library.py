"""Answers requests to the card library, from the broker or from the command line.

The outcomes of the latest changes are stored, so a repeated request gets the same answer and does nothing.
"""

from itertools import accumulate
from random import Random

from pydantic import TypeAdapter
from sqlalchemy import Connection, Engine, delete, insert, select, update

from ghostroom_deck.changes import LibraryEditor, preview
from ghostroom_deck.games import DealContext, deal_deck
from ghostroom_deck.schema import changes
from ghostroom_deck.snapshot import LibrarySnapshot
from ghostroom_shared.contracts.cards import Performer
from ghostroom_shared.contracts.commands import Refused, Reply
from ghostroom_shared.contracts.library import (
    FEWEST_CARDS,
    MOST_BYTES,
    MOST_PARTS,
    Draft,
    DraftBatch,
    Import,
    LibraryChange,
    LibraryRequest,
    LibraryResult,
    LookUp,
    Preview,
    SampleDeal,
    Search,
)
from ghostroom_shared.contracts.prompts import Deal
from ghostroom_shared.storage.health import StorageError

REMEMBERED_CHANGES = 1000
OUTCOME: TypeAdapter[Reply | LibraryResult] = TypeAdapter(Reply | LibraryResult)

Parts = dict[str, tuple[Draft, ...]]


class Library:
    def __init__(self, database: Engine) -> None:
        self._database = database
        self._parts: Parts = {}  # the latest, by their requests

    def snapshot(self) -> LibrarySnapshot:
        with self._database.connect() as connection:
            return LibrarySnapshot(connection)

    def answer(self, request: LibraryRequest) -> LibraryResult:
        match request.wish:
            case Search() as search:
                return _search(self.snapshot(), search, request.id)
            case LookUp(card=card):
                snapshot = self.snapshot()
                return LibraryResult(to=request.id, cards=(snapshot.card(card),), packs=snapshot.packs)
            case SampleDeal(deck=deck):
                context = DealContext(Deal(deck=deck), Random(0), self.snapshot)  # the same every time
                try:
                    return LibraryResult(to=request.id, dealt=deal_deck(context))
                except LookupError:
                    raise Refused("not_found", "There is no such deck.") from None
            case DraftBatch(drafts=drafts):
                self._parts = dict([*self._parts.items(), (request.id, drafts)][-MOST_PARTS - 1 :])
                return LibraryResult(to=request.id)
            case Preview() as wish:
                snapshot = self.snapshot()
                plan = preview(snapshot, wish.pack, _all_drafts(wish, self._parts))
                return LibraryResult(
                    to=request.id, is_new=plan.is_new, effects=plan.effects, packs=snapshot.packs
                )
            case change:
                with self._database.begin() as connection:
                    outcome = _change_once(connection, change, request.id, self._parts)
                if isinstance(outcome, Reply):
                    raise Refused(outcome.code or "invalid", outcome.reason or "")
                return outcome


def _all_drafts(wish: Preview | Import, parts: Parts) -> tuple[Draft, ...]:
    if not set(wish.parts) <= set(parts):  # as after a restart
        raise Refused("too_late", "Some of the cards got lost on the way, so none was imported. Try again.")
    return (*(draft for part in wish.parts for draft in parts[part]), *wish.drafts)


def _search(snapshot: LibrarySnapshot, search: Search, request: str) -> LibraryResult:
    found = snapshot.search(search)
    page = found[search.skip : search.skip + search.most]
    sizes = accumulate(len(card.model_dump_json().encode()) for card in page)
    return LibraryResult(
        to=request,
        cards=tuple(card for card, size in zip(page, sizes, strict=True) if size <= MOST_BYTES),
        packs=snapshot.packs,
        found=len(found),
        in_play={age: _count_in_play(snapshot, Performer(age=age)) for age in search.count_for_ages},
    )


def _count_in_play(snapshot: LibrarySnapshot, performer: Performer) -> int:
    return len(snapshot.in_play(lambda card: card.can_be_done_by(performer)))


def _change_once(
    connection: Connection, change: LibraryChange, request: str, parts: Parts
) -> Reply | LibraryResult:
    number = connection.scalar(
        insert(changes).prefix_with("OR IGNORE").values(request=request).returning(changes.c.number)
    )
    if number is None:
        before = connection.execute(select(changes.c.outcome).filter_by(request=request))
        return OUTCOME.validate_json(before.scalar_one())
    outcome: Reply | LibraryResult
    try:
        with connection.begin_nested():
            if isinstance(change, Import):
                change = change.but(drafts=_all_drafts(change, parts))
            outcome = _change(connection, change, request)
    except StorageError:
        raise
    except Refused as refusal:
        outcome = refusal.reply(request)
    connection.execute(update(changes).filter_by(number=number).values(outcome=outcome.model_dump_json()))
    connection.execute(delete(changes).where(changes.c.number <= number - REMEMBERED_CHANGES))
    return outcome


def _change(connection: Connection, change: LibraryChange, request: str) -> LibraryResult:
    before = LibrarySnapshot(connection)
    made = LibraryEditor(connection, before).make(change)
    after = LibrarySnapshot(connection)
    if (supply := after.supply) < FEWEST_CARDS and supply < before.supply:
        raise Refused(
            "not_allowed",
            "That would leave some age with fewer than the 42 cards that a full table needs, sitting down. "
            "Write more cards, or allow some banned ones again.",
        )
    return LibraryResult(
        to=request,
        cards=(after.card(made.card),) if made.card else (),
        packs=(after.pack(made.pack),) if made.pack else (),
        is_new=made.is_new,
        effects=made.effects,
    )

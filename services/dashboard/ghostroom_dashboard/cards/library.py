"""The dashboard's client for the deck's card library, shared by the pages and the API."""

import asyncio
import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol
from urllib.parse import quote

from fastapi import Depends, Response

from ghostroom_dashboard.cards.themes import Themes
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_dashboard.web.dependencies import provided
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.cards import AGE_BANDS, GROWN_UP
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.library import (
    MOST_PARTS,
    Ban,
    ChangePack,
    Draft,
    DraftBatch,
    Import,
    LibraryCard,
    LibraryChange,
    LibraryQuery,
    LibraryRequest,
    LibraryResult,
    Pack,
    Preview,
    Search,
    in_parts,
)
from ghostroom_shared.messaging.rpc import RpcClient
from ghostroom_shared.runtime.service import ServiceContext

MOST_UPLOADS = 6
FileFormat = Literal["csv", "xlsx"]
MEDIA_TYPES: dict[FileFormat, str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# No file system minds other characters, and the vowels of Hindi or Thai do not count as letters.
ASCII_SIGNS = re.compile(r"[^A-Za-z0-9\x80-\U0010ffff]+")


@dataclass(frozen=True)
class Upload:
    content: bytes | str  # a file, or pasted rows
    file_name: str
    pack: str
    ages: tuple[str, ...] = ()  # the columns that the parent chose for the ages
    ignored: tuple[str, ...] = ()


class Uploads:
    """The latest uploads, kept in memory from one page of an import to the next."""

    def __init__(self) -> None:
        self._latest: dict[str, Upload] = {}

    def keep(self, upload: Upload) -> str:
        """Returns the key by which to get it."""
        key = secrets.token_urlsafe(12)
        self._latest = dict([*self._latest.items(), (key, upload)][-MOST_UPLOADS:])
        return key

    def get(self, key: str) -> Upload:
        if key not in self._latest:
            raise Refused("not_found", "The room no longer has those cards at hand. Choose them again.")
        return self._latest[key]


class PlayedWording(Protocol):
    def in_language(self, language: str) -> dict[str, str]: ...


class Cards:
    """The feature. `last_wording` tells how a card, perhaps a deleted one, was worded in its last game."""

    def __init__(self, context: ServiceContext, last_wording: Callable[[str], PlayedWording | None]) -> None:
        self.rpc = RpcClient("dashboard-library", context.bus, context.clock, topics.LIBRARY_REQUEST)
        self.uploads = Uploads()
        self.themes = Themes(self.rpc)
        self.last_wording = last_wording


class CardLibrary:
    """Lives for one HTTP request, so that the request waits for a silent deck only once."""

    def __init__(self, cards: Cards, profiles: Profiles) -> None:
        self._profiles = profiles
        self.uploads, self.last_wording = cards.uploads, cards.last_wording
        self._rpc, self._themes = cards.rpc, cards.themes
        self._silence: Refused | None = None

    async def ask(self, wish: LibraryQuery | LibraryChange) -> LibraryResult:
        if self._silence:
            raise self._silence
        request = LibraryRequest(wish=wish)
        try:
            if isinstance(wish, LibraryChange):
                probe = LibraryRequest(wish=Search(most=0))
                return await self._rpc.change(topics.LIBRARY_REQUEST, request, probe=probe)
            return await self._rpc.ask(topics.LIBRARY_REQUEST, request)
        except Refused as refusal:
            if refusal.code == "unavailable":
                self._silence = refusal
            raise
        finally:
            if isinstance(wish, ChangePack):
                self._themes.ask_again()

    async def ban(self, card: str, player: str | None, banned: bool) -> LibraryCard:
        """For that player, or else for everybody. The deck knows no players, so they are checked here."""
        if player is not None and player not in self._profiles:
            raise Refused("not_found", "There is no such player.")
        return (await self.ask(Ban(card=card, banned=banned, player=player))).card

    def players(self, cards: Iterable[LibraryCard]) -> dict[str, str]:
        """The names of the regulars, and of any guest for whom one of these cards is banned, by id."""
        banned = {player for card in cards for player in card.banned_for}
        players = [each.id for each in self._profiles.in_order() if not each.guest or each.id in banned]
        labels = self._profiles.labels_in_the_room(players)
        return {player: labels[player] for player in players}

    async def overview(self) -> LibraryResult:
        """The packs, and how many cards are in play."""
        return await self.ask(Search(most=0, count_for_ages=(*AGE_BANDS, GROWN_UP)))

    async def packs(self) -> tuple[Pack, ...]:
        return (await self.ask(Search(most=0))).packs

    async def pack(self, wanted: str) -> Pack:
        return (await self.ask(Search(most=0))).pack(wanted)

    async def import_drafts(self, pack: str, drafts: tuple[Draft, ...], preview: bool) -> LibraryResult:
        """However many messages the cards need, the last one imports them all or none."""
        *earlier, last = await asyncio.to_thread(in_parts, drafts)
        if len(earlier) > MOST_PARTS:
            raise Refused("oversized", "Those are too many cards for one import.")
        wish = (Preview if preview else Import)(pack=pack, drafts=last)
        parts = [(await self.ask(DraftBatch(drafts=part))).to for part in earlier]
        return await self.ask(wish.but(parts=tuple(parts)))

    async def download(self, pack: str, file_format: FileFormat) -> Response:
        from ghostroom_dashboard.cards.files.writer import write_csv, write_xlsx  # not needed at start-up

        name = ASCII_SIGNS.sub("-", (await self.pack(pack)).name).strip("-") or "cards"
        drafts: list[Draft] = []
        while (page := await self.ask(Search(pack=pack, skip=len(drafts)))).cards:
            drafts += await asyncio.to_thread(list, (card.draft for card in page.cards))
        content = await asyncio.to_thread(write_xlsx if file_format == "xlsx" else write_csv, drafts)
        names = f"filename=\"cards.{file_format}\"; filename*=UTF-8''{quote(name)}.{file_format}"
        headers = {"Content-Disposition": f"attachment; {names}", "Cache-Control": "no-store"}
        return Response(content, 200, headers, MEDIA_TYPES[file_format])


async def _library(
    cards: Annotated[Cards, provided(Cards)], profiles: Annotated[Profiles, provided(Profiles)]
) -> CardLibrary:
    return CardLibrary(cards, profiles)


Library = Annotated[CardLibrary, Depends(_library)]

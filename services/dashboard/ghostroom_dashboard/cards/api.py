"""The JSON API for cards, packs and imports."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from ghostroom_dashboard.cards.files.columns import ColumnChoices
from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.library import MEDIA_TYPES, FileFormat, Library
from ghostroom_dashboard.cards.pictures import with_known_pictures
from ghostroom_dashboard.web.errors import ApiError
from ghostroom_shared.contracts.library import (
    LONGEST_SEARCH,
    ChangePack,
    DeleteCard,
    DeletePack,
    Draft,
    Edit,
    Effect,
    LibraryCard,
    LookUp,
    MakePack,
    Pack,
    PackName,
    PutBack,
    Search,
    Write,
)
from ghostroom_shared.contracts.values import Id, Value

router = APIRouter(tags=["cards"])


class FoundCards(Value):
    cards: tuple[LibraryCard, ...]
    found: int = Field(description="On all pages.")


class NewCard(Draft):
    pack_name: PackName = Field(description="The pack is made if there is none of that name.")


class EditedCard(Draft):
    pack_name: PackName | None = Field(default=None, description="To move one of your own cards there.")


def _draft(card: Draft) -> Draft:
    return with_known_pictures(Draft(**dict(card)))


@router.get("/cards")
async def search_cards(
    library: Library,
    q: Annotated[str, Query(max_length=LONGEST_SEARCH, description="Words that must all occur.")] = "",
    pack: Id | None = None,
    banned: Annotated[bool | None, Query(description="True also finds bans for one player.")] = None,
    page: Annotated[int, Query(ge=1, le=10**9)] = 1,
    per_page: Annotated[int, Query(ge=1, le=100)] = 50,
) -> FoundCards:
    """Your own cards, oldest first, then the built-in ones. Letter case and accents are ignored."""
    search = Search(words=q, pack=pack, banned=banned, skip=(page - 1) * per_page, most=per_page)
    result = await library.ask(search)
    return FoundCards(cards=result.cards, found=result.found)


@router.post("/cards", status_code=201)
async def write_a_card(library: Library, card: NewCard) -> LibraryCard:
    """Refused with 409 if the pack has a card that differs only in letter case and spacing."""
    return (await library.ask(Write(pack=card.pack_name, draft=_draft(card)))).card


@router.get("/cards/{card}")
async def read_a_card(library: Library, card: Id) -> LibraryCard:
    return (await library.ask(LookUp(card=card))).card


@router.put("/cards/{card}")
async def edit_a_card(library: Library, card: Id, edited: EditedCard) -> LibraryCard:
    """Replaces its wording, translations, ages and pictures. Games keep the wording that they were dealt."""
    return (await library.ask(Edit(card=card, draft=_draft(edited), pack=edited.pack_name))).card


@router.delete("/cards/{card}", status_code=204)
async def delete_a_card(library: Library, card: Id) -> None:
    """Only one of your own. A built-in card can be banned."""
    await library.ask(DeleteCard(card=card))


OnlyFor = Annotated[Id | None, Query(description="For this player only.")]


@router.post("/cards/{card}/ban")
async def ban_a_card(library: Library, card: Id, player: OnlyFor = None) -> LibraryCard:
    """In every pack that has it. Refused if a full table would be left with too few cards."""
    return await library.ban(card, player, banned=True)


@router.post("/cards/{card}/allow")
async def allow_a_card_again(library: Library, card: Id, player: OnlyFor = None) -> LibraryCard:
    return await library.ban(card, player, banned=False)


@router.post("/cards/{card}/put-back")
async def put_a_card_back(library: Library, card: Id) -> LibraryCard:
    """Gives a built-in card its own wording, ages and pictures again."""
    return (await library.ask(PutBack(card=card))).card


class Packs(Value):
    packs: tuple[Pack, ...]
    in_play: dict[int, int] = Field(
        description="How many cards can be dealt, to a player of each age, with no theme. "
        "Fewer than 42 are topped up with built-in cards that are not banned."
    )


class NewPack(Value):
    name: PackName


class PackChanges(Value):
    name: PackName | None = None
    is_on: bool | None = None


@router.get("/packs")
async def list_packs(library: Library) -> Packs:
    overview = await library.overview()
    return Packs(packs=overview.packs, in_play=overview.in_play)


@router.post("/packs", status_code=201)
async def make_a_pack(library: Library, pack: NewPack) -> Pack:
    return (await library.ask(MakePack(name=pack.name))).packs[0]


@router.get("/packs/{pack}")
async def read_a_pack(library: Library, pack: Id) -> Pack:
    return await library.pack(pack)


@router.patch("/packs/{pack}")
async def change_a_pack(library: Library, pack: Id, changes: PackChanges) -> Pack:
    """Switches any pack on or off, or renames one of your own."""
    return (await library.ask(ChangePack(pack=pack, **dict(changes)))).pack(pack)


@router.delete("/packs/{pack}", status_code=204)
async def delete_a_pack(library: Library, pack: Id) -> None:
    """One of your own, with its cards."""
    await library.ask(DeletePack(pack=pack))


@router.get(
    "/packs/{pack}/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
async def export_a_pack(
    library: Library, pack: Id, file_format: Annotated[FileFormat, Query(alias="format")] = "csv"
) -> Response:
    """Banned cards are included."""
    return await library.download(pack, file_format)


FILE = {"schema": {"type": "string", "format": "binary"}}
IMPORT_BODY = {
    "required": True,
    "content": {
        "text/csv": {
            "schema": {"type": "string"},
            "example": "truth,dare,penalty\nWho are you?,Purr.,Wave.\n",
        },
        MEDIA_TYPES["xlsx"]: FILE,
        "application/vnd.ms-excel": FILE,
        "application/vnd.oasis.opendocument.spreadsheet": FILE,
    },
}


class ImportedRow(Effect):
    row: int
    sheet: str = Field(description="In a workbook with cards on several.")
    card: Draft
    is_new: bool = Field(description="If not, the pack or an earlier row has it.")
    is_changed: bool = Field(description="The pack has it, and it gets other ages, pictures or translations.")


class UnusedPart(Value):
    """A row, a column or a sheet that is filled in and belongs to no card."""

    row: int | None
    column: str
    sheet: str
    reason: str


class Imported(Value):
    preview: bool
    pack: Id | None = Field(description="Its id. In a preview, a new pack has none yet.")
    added: int
    changed: int
    skipped: int
    rows: tuple[ImportedRow, ...]
    unused: tuple[UnusedPart, ...]


class RowFault(Value):
    row: int | None = Field(description="None if it is about the whole file.")
    column: str = Field(description="Its heading, or else its letter. Empty if it is about no one column.")
    reason: str


class FaultyFile(ApiError):
    faults: tuple[RowFault, ...] = ()


@router.post(
    "/card-imports",
    response_model=Imported,
    responses={422: {"model": FaultyFile, "description": "Nothing has been imported."}},
    openapi_extra={"requestBody": IMPORT_BODY},
)
async def import_cards(
    request: Request,
    library: Library,
    pack_name: Annotated[PackName, Query(description="The pack is made if there is none of that name.")],
    preview: Annotated[bool, Query(description="Only say what would happen.")] = False,
    age_column: Annotated[
        tuple[str, ...], Query(description="The heading or letter of the column that holds the ages.")
    ] = (),
    ignore_column: Annotated[
        tuple[str, ...], Query(description="A column to leave out, though it looks like ages.")
    ] = (),
) -> Imported | JSONResponse:
    """The body is the file itself: CSV, tab-separated rows, .xlsx, .xls or .ods, told by its content.

    A column that looks like ages stops the import until it is given as `age_column` or `ignore_column`.
    """
    choices = ColumnChoices(ages=age_column, ignored=ignore_column)
    report = await asyncio.to_thread(read_cards, await request.body(), choices)
    if faults := tuple(
        RowFault(row=fault.row, column=fault.column, reason=fault.explain("en")) for fault in report.faults
    ):
        return JSONResponse(FaultyFile(reason=faults[0].reason, faults=faults).as_json(), 422)
    result = await library.import_drafts(pack_name, report.drafts, preview)
    pack = result.pack_called(pack_name)
    return Imported(
        preview=preview,
        pack=pack.id if pack else None,
        added=result.added,
        changed=result.changed,
        skipped=result.skipped,
        rows=tuple(
            ImportedRow(
                row=row.number,
                sheet=row.sheet,
                card=row.card,
                is_new=is_new,
                is_changed=effect.is_change,
                **dict(effect),
            )
            for row, is_new, effect in zip(report.rows, result.is_new, result.effects, strict=True)
        ),
        unused=tuple(UnusedPart(**dict(each), reason=each.explain("en")) for each in report.unused),
    )

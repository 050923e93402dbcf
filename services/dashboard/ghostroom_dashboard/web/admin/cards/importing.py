"""The preview's form carries the cards that it shows, so the room keeps nothing between the two steps."""

import asyncio

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter, ValidationError

from ghostroom_dashboard.cards.files import Fault, read_cards, read_pasted
from ghostroom_dashboard.cards.library import CardLibrary
from ghostroom_dashboard.web.admin.cards.forms import LongForm
from ghostroom_dashboard.web.cards import Library
from ghostroom_dashboard.web.trouble import form_page
from ghostroom_dashboard.web.visit import ThisVisit, Visit
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.drafts import Draft

DRAFTS = TypeAdapter(tuple[Draft, ...])

router = APIRouter(prefix="/cards/import")


@router.get("")
async def choose(visit: ThisVisit, library: Library) -> Response:
    return visit.page("admin/cards/import", packs=await library.packs(), typed={}, faults=())


@router.post("")
async def preview(visit: ThisVisit, library: Library, form: LongForm) -> Response:
    pasted = form.typed.get("pasted", "")
    try:
        if (form.file is None) == (not pasted.strip()):
            raise Refused("invalid", "Either choose a file or paste some rows.")
        reading = await (
            asyncio.to_thread(read_pasted, pasted)
            if form.file is None
            else asyncio.to_thread(read_cards, form.file)
        )
        if reading.faults:
            refusal = Refused("invalid", "Nothing has been imported. Put this right, and try again:")
            return await _try_again(visit, library, form.typed, refusal, reading.faults)
        drafts = tuple(row.card for row in reading.rows)
        result = await library.take_in(form.pack, drafts, preview=True)
    except Refused as refusal:
        return await _try_again(visit, library, form.typed, refusal)
    return visit.page(
        "admin/cards/preview",
        name=form.pack,
        pack=result.pack_called(form.pack),
        result=result,
        rows=zip(reading.rows, result.is_new, strict=True),
        drafts=DRAFTS.dump_json(drafts, exclude_defaults=True).decode(),
    )


@router.post("/confirm")
async def confirm(visit: ThisVisit, library: Library, form: LongForm) -> Response:
    try:
        drafts = await asyncio.to_thread(_previewed, form.typed.get("drafts", ""))
        result = await library.take_in(form.pack, drafts, preview=False)
    except Refused as refusal:
        return await _try_again(visit, library, {"new_pack": form.pack}, refusal)
    return RedirectResponse(
        f"/admin/cards?pack={result.packs[0].id}&added={result.added}&skipped={result.skipped}", 303
    )


def _previewed(drafts: str) -> tuple[Draft, ...]:
    try:
        return DRAFTS.validate_json(drafts)
    except ValidationError:
        raise Refused("malformed", "That form did not arrive whole.") from None


async def _try_again(
    visit: Visit,
    library: CardLibrary,
    typed: dict[str, str],
    refusal: Refused,
    faults: tuple[Fault, ...] = (),
) -> Response:
    packs = await library.packs_to_choose()
    return form_page(visit, "admin/cards/import", refusal, packs=packs, typed=typed, faults=faults)

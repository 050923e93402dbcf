"""The parent's pages for importing cards, for packs and for single cards, and the forms that they post."""

import asyncio
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from ghostroom_dashboard.cards.files.columns import DETAILS, PARTS, PICTURES, ColumnChoices
from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.files.report import MOST_COLUMNS, Cause, Remark
from ghostroom_dashboard.cards.library import FileFormat, Library, Upload
from ghostroom_dashboard.cards.pictures import with_known_pictures
from ghostroom_dashboard.web import rendering
from ghostroom_dashboard.web.context import Context
from ghostroom_dashboard.web.errors import form_page
from ghostroom_dashboard.web.forms import Form, local_path
from ghostroom_dashboard.web.limits import LARGEST_BODY
from ghostroom_shared.contracts.cards import AGE_BANDS, MAX_AGE, MAX_TEXT_LENGTH, MIN_AGE
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.library import (
    LONGEST_SEARCH,
    ChangePack,
    DeleteCard,
    DeletePack,
    Draft,
    Edit,
    LookUp,
    MakePack,
    Pack,
    PutBack,
    Search,
    Write,
    clean_text,
)
from ghostroom_shared.contracts.values import LANGUAGES, Id

PACKS = "/admin/cards/packs"
CARDS_A_PAGE = 20

rendering.add_globals(MIN_AGE=MIN_AGE, MAX_AGE=MAX_AGE)

# The import and the packs come first, or their paths would be taken for a card's id.
router = APIRouter(prefix="/cards")


@dataclass(frozen=True)
class CardForm:
    """Longer than the room's other forms, and it may hold a file."""

    typed: dict[str, str]
    file: bytes | None = None
    file_name: str = ""

    @property
    def pack(self) -> str:
        """A new pack's name goes before the choice among those that there are."""
        return clean_text(self.typed.get("new_pack", "")) or self.typed.get("pack", "")

    @property
    def draft(self) -> Draft:
        translations = {
            language: _wording(self.typed, f"_{language}")
            for language in LANGUAGES
            if any(clean_text(self.typed.get(f"{part}_{language}", "")) for part in PARTS)
        }
        details = {name: text for name in DETAILS if (text := clean_text(self.typed.get(name, "")))}
        try:
            draft = Draft.model_validate(_wording(self.typed) | details | {"translations": translations})
        except ValidationError as error:
            if error.errors()[0]["loc"][0] in PICTURES:
                raise Refused("invalid", "A picture must be one emoji, such as 🐸.") from None
            raise Refused("invalid", "Choose the ages at which the card is dealt: 4 to 120.") from None
        return with_known_pictures(draft)


def _fields_of(draft: Draft) -> dict[str, str]:
    """The form as that card fills it in."""
    return {part: getattr(draft, part) for part in PARTS} | {
        **{name: str(getattr(draft, name) or "") for name in DETAILS},
        **{
            f"{part}_{language}": text
            for language, wording in draft.translations.items()
            for part, text in wording
        },
    }


def _wording(typed: Mapping[str, str], suffix: str = "") -> dict[str, str]:
    wording = {part: clean_text(typed.get(part + suffix, "")) for part in PARTS}
    if suffix and not all(wording.values()):
        raise Refused("invalid", "Fill in all three parts of the second language, or none.")
    if not all(wording.values()):
        raise Refused("invalid", "A card needs a truth, a dare and a penalty.")
    if any(len(text) > MAX_TEXT_LENGTH for text in wording.values()):
        raise Refused("invalid", "That is too long for a card: 500 letters at most in each part.")
    return wording


async def _read_form(request: Request) -> CardForm:
    async with request.form(max_files=1, max_fields=MOST_COLUMNS + 1, max_part_size=LARGEST_BODY) as form:
        typed = {
            name: text.encode(errors="replace").decode()
            for name, text in form.items()
            if isinstance(text, str)
        }
        file = form.get("file")
        if not file or isinstance(file, str) or not file.filename:
            return CardForm(typed)
        return CardForm(typed, await file.read(), clean_text(file.filename))


PostedForm = Annotated[CardForm, Depends(_read_form)]


@router.get("/import")
async def import_form(context: Context, library: Library) -> Response:
    return context.page("cards/import", packs=await library.packs(), typed={}, faults=())


@router.post("/import")
async def upload_cards(context: Context, library: Library, form: PostedForm) -> Response:
    try:
        key = library.uploads.keep(_upload_in(form, library))
    except Refused as refusal:
        return await _form_again(context, library, "cards/import", form.typed | {"upload": ""}, refusal)
    return await _import(context, library, key)


@router.post("/import/columns")
async def assign_columns(context: Context, library: Library, form: PostedForm) -> Response:
    def columns_marked(answer: str) -> tuple[str, ...]:
        return tuple(name.removeprefix("column:") for name, text in form.typed.items() if text == answer)

    try:
        upload = library.uploads.get(form.typed.get("upload", ""))
    except Refused as refusal:
        return await _form_again(context, library, "cards/import", {}, refusal)
    upload = replace(
        upload, ages=upload.ages + columns_marked("ages"), ignored=upload.ignored + columns_marked("ignored")
    )
    return await _import(context, library, library.uploads.keep(upload))


@router.post("/import/confirm")
async def confirm_import(context: Context, library: Library, form: PostedForm) -> Response:
    return await _import(context, library, form.typed.get("upload", ""), confirmed=True)


@router.get("/import/{key}")
async def preview_import(context: Context, library: Library, key: str) -> Response:
    """It has an address, so that the page can be had in another language."""
    return await _import(context, library, key)


async def _import(context: Context, library: Library, key: str, confirmed: bool = False) -> Response:
    """The preview or the import itself, or else the page for whatever stands in their way."""
    typed = {}
    try:
        upload = library.uploads.get(key)
        pasted = upload.content if isinstance(upload.content, str) else ""
        typed = {"upload": key, "file_name": upload.file_name, "pasted": pasted, "pack": upload.pack}
        choices = ColumnChoices(ages=upload.ages, ignored=upload.ignored)
        report = await asyncio.to_thread(read_cards, upload.content, choices)
        if faults := tuple(fault for fault in report.faults if fault.cause != Cause.LIKE_AGES):
            refusal = Refused("invalid", "Nothing has been imported. Put this right, and try again:")
            return await _form_again(context, library, "cards/import", typed, refusal, faults)
        if doubtful := {fault.column for fault in report.faults}:
            columns = {each.column: each.text for each in report.unused if each.column in doubtful}
            return context.page("cards/columns", 422, key=key, columns=columns)
        result = await library.import_drafts(upload.pack, report.drafts, preview=not confirmed)
    except Refused as refusal:
        return await _form_again(context, library, "cards/import", typed, refusal)
    if confirmed:
        counts = f"added={result.added}&changed={result.changed}&skipped={result.skipped}"
        return RedirectResponse(f"/admin/cards?pack={result.packs[0].id}&{counts}", 303)
    return context.page(
        "cards/preview",
        key=key,
        name=upload.pack,
        pack=result.pack_called(upload.pack),
        result=result,
        rows=zip(report.rows, result.is_new, result.effects, strict=True),
        unused=report.unused,
    )


def _upload_in(form: CardForm, library: Library) -> Upload:
    """The file from before is taken only if nothing else is given."""
    pasted = form.typed.get("pasted", "")
    if form.file is not None and not pasted.strip():
        return Upload(form.file, form.file_name, form.pack)
    if form.file is None and pasted.strip():
        return Upload(pasted, "", form.pack)
    if form.file is None and (key := form.typed.get("upload")):
        return replace(library.uploads.get(key), pack=form.pack, ages=(), ignored=())
    raise Refused("invalid", "Either choose a file or paste some rows.")


async def _form_again(
    context: Context,
    library: Library,
    template: str,
    typed: dict[str, str],
    refusal: Refused,
    faults: tuple[Remark, ...] = (),
) -> Response:
    """A form comes back with what was typed, even while the deck is silent and names no packs."""
    packs: tuple[Pack, ...] = ()
    with suppress(Refused):
        packs = await library.packs()
    return form_page(context, template, refusal, packs=packs, typed=typed, faults=faults)


@router.get("/packs")
async def packs(context: Context, library: Library) -> Response:
    return await _packs_page(context, library)


@router.post("/packs")
async def make_pack(context: Context, library: Library, form: Form) -> Response:
    name = form.get("name", "")
    try:
        await library.ask(MakePack(name=name))
    except Refused as refusal:
        if refusal.code == "unavailable":
            return form_page(context, "cards/unsaved_pack", refusal, address=PACKS, typed=name)
        return await _packs_page(context, library, refusal, name)
    return RedirectResponse(PACKS, 303)


@router.get("/packs/{pack}")
async def one_pack(context: Context, library: Library, pack: Id) -> Response:
    found = await library.pack(pack)
    return context.page("cards/pack", pack=found, typed=found.name)


@router.post("/packs/{pack}")
async def rename_pack(context: Context, library: Library, pack: Id, form: Form) -> Response:
    name = form.get("name", "")
    try:
        await library.ask(ChangePack(pack=pack, name=name))
    except Refused as refusal:
        if refusal.code == "unavailable":
            return form_page(context, "cards/unsaved_pack", refusal, address=f"{PACKS}/{pack}", typed=name)
        return form_page(context, "cards/pack", refusal, pack=await library.pack(pack), typed=name)
    return RedirectResponse(PACKS, 303)


@router.post("/packs/{pack}/switch")
async def switch_pack(context: Context, library: Library, pack: Id, form: Form) -> Response:
    return await _change_pack(context, library, ChangePack(pack=pack, is_on=form.get("to") == "on"))


@router.get("/packs/{pack}/delete")
async def ask_to_delete_pack(context: Context, library: Library, pack: Id) -> Response:
    return context.page("cards/delete_pack", pack=await library.pack(pack))


@router.post("/packs/{pack}/delete")
async def delete_pack(context: Context, library: Library, pack: Id) -> Response:
    return await _change_pack(context, library, DeletePack(pack=pack))


@router.get("/packs/{pack}/export.{file_format}")
async def export_pack(library: Library, pack: Id, file_format: FileFormat) -> Response:
    return await library.download(pack, file_format)


async def _change_pack(context: Context, library: Library, change: ChangePack | DeletePack) -> Response:
    try:
        await library.ask(change)
    except Refused as refusal:
        return await _packs_page(context, library, refusal)
    return RedirectResponse(PACKS, 303)


async def _packs_page(
    context: Context, library: Library, refusal: Refused | None = None, typed: str = ""
) -> Response:
    return form_page(context, "cards/packs", refusal, result=await library.overview(), typed=typed)


@router.get("")
async def cards(
    context: Context,
    library: Library,
    q: str = "",
    pack: Id | Literal[""] = "",
    show: Literal["", "allowed", "banned"] = "",
    page: Annotated[int, Query(ge=1, le=10**9)] = 1,
    added: int | None = None,
    changed: int = 0,
    skipped: int = 0,
) -> Response:
    search = Search(
        words=q[:LONGEST_SEARCH],
        pack=pack or None,
        banned=show == "banned" if show else None,
        skip=(page - 1) * CARDS_A_PAGE,
        most=CARDS_A_PAGE,
        count_for_ages=AGE_BANDS,
    )
    result = await library.ask(search)
    last_page = max(1, -(-result.found // CARDS_A_PAGE))
    if page > last_page:  # as when the last banned card on it has been allowed again
        return RedirectResponse("/admin/cards" + context.link(page=last_page), 303)
    return context.page(
        "cards/list",
        result=result,
        players=library.players(result.cards),
        search=search,
        show=show,
        page=page,
        last_page=last_page,
        added=added,
        changed=changed,
        skipped=skipped,
    )


@router.get("/new")
async def blank_card(context: Context, library: Library, pack: str = "") -> Response:
    packs = await library.packs()
    typed = next(({"pack": each.name} for each in packs if each.id == pack and not each.built_in), {})
    return context.page("cards/new", packs=packs, typed=typed)


@router.post("/new")
async def write(context: Context, library: Library, form: PostedForm) -> Response:
    try:
        card = (await library.ask(Write(pack=form.pack, draft=form.draft))).card
    except Refused as refusal:
        return await _form_again(context, library, "cards/new", form.typed, refusal)
    return RedirectResponse(f"/admin/cards/{card.id}?saved=true", 303)


@router.get("/{card}")
async def one_card(context: Context, library: Library, card: Id, saved: bool = False) -> Response:
    return await _card_page(context, library, card, saved=saved)


@router.post("/{card}")
async def edit(context: Context, library: Library, card: Id, form: PostedForm) -> Response:
    try:
        await library.ask(Edit(card=card, draft=form.draft, pack=form.pack or None))
    except Refused as refusal:
        if refusal.code == "unavailable":
            return form_page(context, "cards/unsaved", refusal, card=card, typed=form.typed)
        if refusal.code == "not_found":  # deleted meanwhile, so the words can only become a new card
            return await _form_again(context, library, "cards/new", form.typed, refusal)
        return await _card_page(context, library, card, refusal, form.typed)
    return RedirectResponse(f"/admin/cards/{card}?saved=true", 303)


@router.post("/{card}/ban")
async def ban(context: Context, library: Library, card: Id, form: PostedForm) -> Response:
    banning = library.ban(card, form.typed.get("player"), banned=form.typed.get("banned") != "no")
    back = local_path(form.typed.get("back", f"/admin/cards/{card}"))
    return await _change_card(context, library, card, banning, back)


@router.get("/{card}/put-back")
async def ask_to_put_back(context: Context, library: Library, card: Id) -> Response:
    return context.page("cards/put_back", card=(await library.ask(LookUp(card=card))).card)


@router.post("/{card}/put-back")
async def put_back(context: Context, library: Library, card: Id) -> Response:
    return await _change_card(
        context, library, card, library.ask(PutBack(card=card)), f"/admin/cards/{card}?saved=true"
    )


@router.get("/{card}/delete")
async def ask_to_delete(context: Context, library: Library, card: Id) -> Response:
    return context.page("cards/delete", card=(await library.ask(LookUp(card=card))).card)


@router.post("/{card}/delete")
async def delete(context: Context, library: Library, card: Id) -> Response:
    return await _change_card(context, library, card, library.ask(DeleteCard(card=card)), "/admin/cards")


async def _change_card(
    context: Context, library: Library, card: str, change: Awaitable[object], then: str
) -> Response:
    try:
        await change
    except Refused as refusal:
        return await _card_page(context, library, card, refusal)
    return RedirectResponse(then, 303)


async def _card_page(
    context: Context,
    library: Library,
    card: str,
    refusal: Refused | None = None,
    typed: dict[str, str] | None = None,
    saved: bool = False,
) -> Response:
    try:
        found = await library.ask(LookUp(card=card))
    except Refused as absence:
        if absence.code != "not_found" or not (played := library.last_wording(card)):
            raise
        return form_page(context, "cards/deleted", refusal, words=played.in_language(context.language))
    pack = found.pack(found.card.pack)
    typed = typed or _fields_of(found.card.draft) | {"pack": pack.name}
    variables = {"card": found.card, "pack": pack, "packs": found.packs, "typed": typed, "saved": saved}
    return form_page(context, "cards/card", refusal, players=library.players(found.cards), **variables)

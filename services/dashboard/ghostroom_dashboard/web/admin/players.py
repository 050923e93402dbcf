from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from ghostroom_dashboard.players.roster import Details
from ghostroom_dashboard.web.forms import Form
from ghostroom_dashboard.web.trouble import form_page
from ghostroom_dashboard.web.visit import ThisVisit, Visit
from ghostroom_shared.contracts.commands import Refused

PLAYERS_A_PAGE = 30

router = APIRouter(prefix="/players")


@router.get("")
async def players(visit: ThisVisit, q: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
    return _list(visit, q, page)


@router.post("")
async def add(visit: ThisVisit, form: Form) -> Response:
    try:
        member = visit.dashboard.roster.add(details_in(form))
    except Refused as refusal:
        return _list(visit, typed=form.get("name", ""), refusal=refusal)
    return RedirectResponse(f"/admin/players/{member.id}", 303)


@router.get("/{player}")
async def profile(visit: ThisVisit, player: str) -> Response:
    return _profile(visit, player)


@router.post("/{player}")
async def change(visit: ThisVisit, player: str, form: Form) -> Response:
    details = details_in(form)
    try:
        visit.dashboard.roster.change(player, details)
    except Refused as refusal:
        return _profile(visit, player, details, refusal)
    return RedirectResponse("/admin/players", 303)


@router.get("/{player}/merge")
async def ask_to_merge(visit: ThisVisit, player: str, into: str) -> Response:
    try:
        member, other = visit.dashboard.roster.check_merge(player, into)
    except Refused as refusal:
        return _profile(visit, player, refusal=refusal)
    return visit.page("admin/players/merge", member=member, other=other)


@router.post("/{player}/merge")
async def merge(visit: ThisVisit, player: str, into: str) -> Response:
    try:
        kept = await visit.dashboard.roster.merge(player, into)
    except Refused as refusal:
        return _profile(visit, player, refusal=refusal)
    return RedirectResponse(f"/admin/players/{kept.id}", 303)


@router.get("/{player}/forget")
async def ask_to_forget(visit: ThisVisit, player: str) -> Response:
    return visit.page("admin/players/forget", member=visit.dashboard.roster.member(player))


@router.post("/{player}/forget")
async def forget(visit: ThisVisit, player: str) -> Response:
    try:
        await visit.dashboard.roster.forget(player)
    except Refused as refusal:
        return _profile(visit, player, refusal=refusal)
    return RedirectResponse("/admin/players", 303)


def details_in(form: dict[str, str]) -> Details:
    try:
        return Details.model_validate({"name": ""} | form | {"age": int(form.get("age", 0)) or None})
    except ValueError:
        raise Refused("malformed", "That form cannot be read.") from None


def _list(
    visit: Visit, q: str = "", page: int = 1, typed: str = "", refusal: Refused | None = None
) -> Response:
    roster, end = visit.dashboard.roster, page * PLAYERS_A_PAGE
    found = roster.search(q)
    members = roster.members(found[end - PLAYERS_A_PAGE : end])
    return form_page(
        visit,
        "admin/players/list",
        refusal,
        members=members,
        q=q,
        page=page,
        has_more=len(found) > end,
        typed=typed,
    )


def _profile(
    visit: Visit, player: str, typed: Details | None = None, refusal: Refused | None = None
) -> Response:
    dashboard = visit.dashboard
    member, tables = dashboard.roster.member(player), dashboard.tables.states.values()
    return form_page(
        visit,
        "admin/players/profile",
        refusal,
        member=member,
        details=typed or member,
        doubles=dashboard.roster.doubles_of(member),
        playing_at=[table.id for table in tables if table.prompt and table.setup.seat_of(player) is not None],
    )

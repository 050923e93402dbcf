"""The parent's pages for players: the list, a profile, merging two and forgetting one."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from ghostroom_dashboard.players.ages import OLDEST
from ghostroom_dashboard.players.roster import MOST_DOUBLES, Details, Member, Roster
from ghostroom_dashboard.web.context import Context, RequestContext
from ghostroom_dashboard.web.dependencies import provided
from ghostroom_dashboard.web.errors import form_page
from ghostroom_dashboard.web.forms import Form
from ghostroom_dashboard.web.languages import translatable
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.messaging.open_tables import OpenTables

PLAYERS_A_PAGE = 30

router = APIRouter(prefix="/players")


class NameTaken(Refused):
    def __init__(self, namesakes: list[Member]) -> None:
        super().__init__("duplicate", translatable("Somebody here has that name already."))
        self.namesakes = namesakes


def details_in(form: dict[str, str]) -> Details:
    """The field `age` takes a year of birth too."""
    fields = {name: value for name, value in form.items() if name not in ("namesake", "age")}
    try:
        number = int(form.get("age", 0))
        age = {"age" if 0 <= number <= OLDEST else "birth_year": number or None}
        return Details.model_validate({"name": "", "stays_seated": False} | fields | age)
    except ValueError:
        raise Refused("malformed", "That form cannot be read.") from None


def save_profile(roster: Roster, form: dict[str, str], player: str = "") -> Member:
    """Adds or changes one. A name that is taken needs the parent's word that this is somebody else."""
    details = details_in(form)
    if "namesake" not in form and (namesakes := roster.namesakes(details.name, but=player)):
        raise NameTaken(namesakes)
    return roster.change(player, details) if player else roster.add(details)


def name_variables(roster: Roster, refusal: Refused | None, members: list[Member]) -> dict[str, object]:
    """What a page needs to ask about a name that is taken, and to tell its namesakes apart."""
    namesakes = refusal.namesakes if isinstance(refusal, NameTaken) else []
    return {"namesakes": namesakes, "labels": roster.labels([*members, *namesakes])}


@dataclass
class PlayerPages:
    """The two pages on which a form comes back when it is refused."""

    context: RequestContext
    roster: Roster
    tables: OpenTables

    def everybody(
        self, q: str = "", page: int = 1, typed: str = "", refusal: Refused | None = None
    ) -> Response:
        found, end = self.roster.search(q), page * PLAYERS_A_PAGE
        members = self.roster.members(found[end - PLAYERS_A_PAGE : end])
        return form_page(
            self.context,
            "players/list",
            refusal,
            members=members,
            q=q,
            page=page,
            has_more=len(found) > end,
            typed=typed,
            **name_variables(self.roster, refusal, members),
        )

    def profile(
        self, player: str, refusal: Refused | None = None, typed: Details | None = None, q: str = ""
    ) -> Response:
        member = self.roster.member(player)
        doubles = self.roster.doubles_of(member, q)
        in_play = [table for table in self.tables.states.values() if table.prompt]
        return form_page(
            self.context,
            "players/profile",
            refusal,
            member=member,
            details=typed or member,
            doubles=doubles,
            q=q,
            has_more_doubles=len(doubles) == MOST_DOUBLES,
            playing_at=[table.id for table in in_play if table.setup.seat_of(player) is not None],
            **name_variables(self.roster, refusal, [member, *doubles]),
        )


async def _pages(
    context: Context,
    roster: Annotated[Roster, provided(Roster)],
    tables: Annotated[OpenTables, provided(OpenTables)],
) -> PlayerPages:
    return PlayerPages(context, roster, tables)


Pages = Annotated[PlayerPages, Depends(_pages)]


@router.get("")
async def players(pages: Pages, q: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
    return pages.everybody(q, page)


@router.post("")
async def add(pages: Pages, form: Form) -> Response:
    details = details_in(form)
    try:
        member = save_profile(pages.roster, form)
    except Refused as refusal:
        return pages.everybody(typed=details.name, refusal=refusal)
    return pages.context.redirect(f"/admin/players/{member.id}")


@router.get("/{player}")
async def profile(pages: Pages, player: str, q: str = "") -> Response:
    return pages.profile(player, q=q)


@router.post("/{player}")
async def change(pages: Pages, player: str, form: Form) -> Response:
    details = details_in(form)
    try:
        save_profile(pages.roster, form, player)
    except Refused as refusal:
        return pages.profile(player, refusal, details)
    return pages.context.redirect("/admin/players")


@router.get("/{player}/merge")
async def ask_to_merge(pages: Pages, player: str, into: str) -> Response:
    roster = pages.roster
    try:
        member, other = roster.check_merge(player, into, even_if_rivals=True)
    except Refused as refusal:
        return pages.profile(player, refusal)
    labels, together = roster.labels([member, other]), roster.history.together(player, into)
    return pages.context.page("players/merge", member=member, other=other, labels=labels, together=together)


@router.post("/{player}/merge")
async def merge(pages: Pages, player: str, into: str, even_if_rivals: bool = False) -> Response:
    try:
        kept = await pages.roster.merge(player, into, even_if_rivals)
    except Refused as refusal:
        return pages.profile(player, refusal)
    return pages.context.redirect(f"/admin/players/{kept.id}")


@router.get("/{player}/forget")
async def ask_to_forget(pages: Pages, player: str) -> Response:
    member = pages.roster.member(player)
    return pages.context.page("players/forget", member=member, labels=pages.roster.labels([member]))


@router.post("/{player}/forget")
async def forget(pages: Pages, player: str) -> Response:
    try:
        await pages.roster.forget(player)
    except Refused as refusal:
        return pages.profile(player, refusal)
    return pages.context.redirect("/admin/players")

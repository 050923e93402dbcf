"""The pages of statistics. A game has a page of its own if it has a template `statistics.html`."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import field_validator
from pydantic_core import PydanticUseDefault

from ghostroom_dashboard.history.feature import pictures_of
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_dashboard.statistics.feature import NamedStatistics, StatisticsClient
from ghostroom_dashboard.web.context import Context, RequestContext
from ghostroom_dashboard.web.dependencies import provided
from ghostroom_dashboard.web.rendering import PACKAGE
from ghostroom_shared.contracts.statistics import FIRST_RATING, RATINGS_KEPT, Career, Presets, Selection, Wins
from ghostroom_shared.contracts.values import MAX_SEATS

router = APIRouter(prefix="/statistics")

GAME_PAGES = sorted(file.parents[1].name for file in PACKAGE.glob("games/*/templates/statistics.html"))


class Person(NamedTuple):
    name: str
    avatar: str
    seat: int  # only for its colour


Cell = tuple[str, float] | None  # of a grid: its text, and the amount that it shows


class StatisticsView:
    """The statistics, arranged for their templates."""

    def __init__(self, stats: NamedStatistics, profiles: Profiles, focus: str | None) -> None:
        self.stats = stats
        self.focus = focus
        avatars = pictures_of(list(stats.names), profiles)
        self.people = {
            player: Person(name, avatars[player], profiles.profile(player).number % MAX_SEATS)
            for player, name in stats.names.items()
        }
        regulars = (regular.id for regular in profiles.regulars())
        self.choices = profiles.labels(list(dict.fromkeys([*regulars, *stats.names, *filter(None, [focus])])))
        self.careers = self.in_view(stats.players)
        self.is_empty = not (self.careers if focus else stats.games)
        self.elsewhere = [each for each in stats.scopes if not stats.scope.includes(each)]
        self.has_both_kinds = len({each.simulated for each in stats.scopes}) > 1
        self.rated_games = sum(
            each.games for each in stats.scopes if stats.scope.includes(each) and each.preset == stats.rated
        )
        self._meetings = {(each.player, each.other): each for each in stats.head_to_head}

    def in_view(self, rows: Iterable[Any]) -> list[Any]:
        """Beside the player in focus only everybody together is shown."""
        return [row for row in rows if not self.focus or row.player in (self.focus, None)]

    def wins_over_time(self, player: str) -> list[Wins]:
        absent = Wins(player=player, games=0, wins=0)
        return [
            next((each for each in period.players if each.player == player), absent)
            for period in self.stats.periods
        ]

    def course_of(self, career: Career) -> tuple[int, ...]:
        """From the very start if it reaches that far back, so that even one game makes a line."""
        is_whole = len(career.ratings) < RATINGS_KEPT or career.games == len(career.ratings)
        return (FIRST_RATING, *career.ratings) if is_whole else career.ratings

    def cells_of_wins(self, player: str) -> list[Cell]:
        return [(str(each.wins), each.wins) if each.games else None for each in self.wins_over_time(player)]

    def cells_of_meetings(self, player: str) -> list[Cell]:
        met = (self._meetings.get((player, other.player)) for other in self.careers)
        return [(str(each.ahead), each.ahead / each.games) if each else None for each in met]

    @staticmethod
    def percentage(share: float) -> Cell:
        """Nearly all is not rounded to 100%, nor hardly any to 0%."""
        return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}", share


class SelectionForm(Selection):
    preset: Presets = "all"

    @field_validator("*", mode="before")
    @classmethod
    def _unless_empty(cls, value: object) -> object:
        if value == "":
            raise PydanticUseDefault
        return value


Client = Annotated[StatisticsClient, provided(StatisticsClient)]
Selected = Annotated[SelectionForm, Query()]


@router.get("")
async def wins_and_ratings(context: Context, statistics: Client, selection: Selected) -> Response:
    return await _page(context, statistics, selection, "statistics/wins", "wins")


@router.get("/records")
async def records(context: Context, statistics: Client, selection: Selected) -> Response:
    return await _page(context, statistics, selection, "statistics/records", "records")


@router.get("/head-to-head")
async def head_to_head(context: Context, statistics: Client, selection: Selected) -> Response:
    return await _page(context, statistics, selection, "statistics/pair")


@router.get("/{name}")
async def charts_of_a_game(context: Context, statistics: Client, name: str, selection: Selected) -> Response:
    if name not in GAME_PAGES:
        raise HTTPException(404)
    return await _page(context, statistics, selection.but(game=name), "statistics/game", name)


async def _page(
    context: RequestContext,
    statistics: StatisticsClient,
    selection: Selection,
    template: str,
    *parts: str,
) -> Response:
    profiles, focus = statistics.profiles, selection.player
    found = await statistics.look_up(selection, context.language, parts)
    if any(each and each not in profiles and each not in found.names for each in (focus, selection.other)):
        raise HTTPException(404, "There is no such player.")
    view = StatisticsView(found, profiles, focus)
    return context.page(template, view=view, other=selection.other, game_pages=GAME_PAGES)

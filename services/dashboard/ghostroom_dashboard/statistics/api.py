"""The statistics as JSON."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query

from ghostroom_dashboard.statistics.feature import (
    GameBests,
    NamedCup,
    NamedPlayerFigures,
    NamedStatistics,
    NamedYear,
    StatisticsClient,
)
from ghostroom_dashboard.web.context import Context
from ghostroom_dashboard.web.dependencies import provided
from ghostroom_shared.contracts.chronicle import PlayerSelection, YearSelection
from ghostroom_shared.contracts.statistics import Selection
from ghostroom_shared.contracts.values import Id

router = APIRouter(prefix="/statistics", tags=["statistics"])

Client = Annotated[StatisticsClient, provided(StatisticsClient)]


@router.get("")
async def read_the_statistics(
    context: Context, statistics: Client, selection: Annotated[Selection, Query()]
) -> NamedStatistics:
    """Of the finished games of one preset or of all. docs/api/statistics.md defines each figure."""
    return await statistics.look_up(selection, context.language)


@router.get("/players/{player}")
async def read_a_players_figures(
    context: Context, statistics: Client, player: Id, selection: Annotated[PlayerSelection, Query()]
) -> NamedPlayerFigures:
    """Their growth, firsts and bests. docs/api/players.md defines each figure, and those below."""
    return await statistics.player(player, selection, context.language)


@router.get("/year")
async def read_a_years_figures(statistics: Client, selection: Annotated[YearSelection, Query()]) -> NamedYear:
    """Its evenings, players and records."""
    return await statistics.year(selection, with_records=True)


@router.get("/cup")
async def read_an_evenings_cup(
    statistics: Client, date: date | None = None, simulated: bool = False
) -> NamedCup:
    """With no `date`, tonight's."""
    return await statistics.cup(date, simulated)


@router.get("/bests/{game_id}")
async def read_a_games_personal_bests(statistics: Client, game_id: Id) -> GameBests:
    """As they were celebrated at the table, and its first wins."""
    return await statistics.bests(game_id)

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import field_validator
from pydantic_core import PydanticUseDefault

from ghostroom_dashboard.statistics.naming import look_up
from ghostroom_dashboard.statistics.view import StatisticsView
from ghostroom_dashboard.web.visit import ThisVisit, Visit
from ghostroom_shared.contracts.statistics import GAMES_WITH_CHARTS, Selection

router = APIRouter(prefix="/statistics")


class Filters(Selection):
    @field_validator("game", "preset", "simulated", "player", "per", mode="before")
    @classmethod
    def _unless_empty(cls, value: object) -> object:
        if value == "":
            raise PydanticUseDefault
        return value


@router.get("")
async def wins_and_ratings(visit: ThisVisit, filters: Annotated[Filters, Query()]) -> Response:
    return await _page(visit, filters, "wins")


@router.get("/records")
async def records(visit: ThisVisit, filters: Annotated[Filters, Query()]) -> Response:
    return await _page(visit, filters, "records")


@router.get("/{name}")
async def charts_of_a_game(visit: ThisVisit, name: str, filters: Annotated[Filters, Query()]) -> Response:
    if name not in GAMES_WITH_CHARTS:
        raise HTTPException(404)
    return await _page(visit, filters.but(game=name), "game")


async def _page(visit: Visit, filters: Filters, template: str) -> Response:
    players, focus = visit.dashboard.players, filters.player
    found = await look_up(visit.dashboard, filters, visit.language)
    if focus and focus not in players and focus not in found.names:
        raise HTTPException(404, "There is no such player.")
    view = StatisticsView(found, players, focus)
    return visit.page(f"admin/statistics/{template}", view=view, with_charts=GAMES_WITH_CHARTS)

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from ghostroom_dashboard.history import GameRecord
from ghostroom_dashboard.players import Players
from ghostroom_dashboard.web.visit import ThisVisit

GAMES_A_PAGE = 20

router = APIRouter()


@router.get("/history")
async def history(visit: ThisVisit, page: Annotated[int, Query(ge=1, le=10**9)] = 1) -> Response:
    dashboard = visit.dashboard
    dashboard.follower.flush()
    games = dashboard.history.latest((page - 1) * GAMES_A_PAGE, GAMES_A_PAGE)
    return visit.page(
        "admin/history",
        games=[(game, _names(game, dashboard.players)) for game in games],
        page=page,
        has_older=dashboard.history.count() > page * GAMES_A_PAGE,
    )


@router.get("/history/{game_id}")
async def score_sheet(visit: ThisVisit, game_id: str) -> Response:
    dashboard = visit.dashboard
    dashboard.follower.flush()
    game = dashboard.history.find(game_id)
    if game is None:
        raise HTTPException(404, "That game is not in the history.")
    sheet = await dashboard.sheets.of(game)
    return visit.page("admin/sheet", game=game, names=_names(game, dashboard.players), sheet=sheet)


def _names(game: GameRecord, players: Players) -> list[str]:
    return list(players.labels([player.id for player in game.players]).values())

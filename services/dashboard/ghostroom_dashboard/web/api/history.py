from typing import Annotated

from fastapi import APIRouter, Query, Response

from ghostroom_dashboard.history import Filter, GameRecord, GameSummary, asking
from ghostroom_dashboard.history.asking import GamesPage, WantedPage
from ghostroom_dashboard.history.explaining import ExplainedSheet, Replay, replay_of
from ghostroom_dashboard.history.exports import MEDIA_TYPES, Format
from ghostroom_dashboard.web.games_file import games_file
from ghostroom_dashboard.web.visit import ThisVisit
from ghostroom_shared.contracts.amendments import PlausibleTime
from ghostroom_shared.contracts.values import Value

router = APIRouter(prefix="/games", tags=["history"])


class WantedFile(Filter):
    format: Format = "jsonl"


class CorrectedDate(Value):
    started: PlausibleTime


@router.get("")
async def list_games(visit: ThisVisit, wanted: Annotated[WantedPage, Query()]) -> GamesPage:
    """Finished games, twenty to a page. The one that ended last comes first, whatever its date."""
    return asking.page_of(visit.dashboard, wanted)


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {media: {} for media in MEDIA_TYPES.values()}}},
)
async def export_games(visit: ThisVisit, wanted: Annotated[WantedFile, Query()]) -> Response:
    """What `ghostroom export games` writes: a line of JSON for each game, or a CSV row for each seat."""
    return games_file(visit.dashboard.history, wanted, wanted.format)


@router.get("/{game_id}")
async def read_a_game(visit: ThisVisit, game_id: str) -> GameRecord:
    """With its rounds, as it is exported."""
    return asking.record_of(visit.dashboard, game_id)


@router.get("/{game_id}/sheet")
async def read_a_score_sheet(visit: ThisVisit, game_id: str) -> ExplainedSheet:
    """Every point with its rule, in the language of `Accept-Language`, and the cards as they were worded."""
    return await asking.score_sheet_of(visit.dashboard, game_id, visit.language)


@router.get("/{game_id}/replay")
async def read_a_replay(visit: ThisVisit, game_id: str) -> Replay:
    """Each round's steps, the last of them its `pay_out`. docs/api/history.md lists kinds and details."""
    return replay_of(await asking.score_sheet_of(visit.dashboard, game_id, visit.language))


@router.patch("/{game_id}")
async def correct_a_date(visit: ThisVisit, game_id: str, corrected: CorrectedDate) -> GameSummary:
    """The game keeps its place in the order of play."""
    await asking.redate(visit.dashboard, game_id, corrected.started)
    return asking.summary_of(visit.dashboard, game_id)


@router.delete("/{game_id}", status_code=204)
async def delete_a_game(visit: ThisVisit, game_id: str) -> None:
    """It leaves the history, the exports and the statistics, and cannot be brought back."""
    await asking.delete(visit.dashboard, game_id)

"""The history as JSON, and its downloads."""

import asyncio
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from itertools import islice
from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field, StrictBool, model_validator

from ghostroom_dashboard.history.bgstats import play_link
from ghostroom_dashboard.history.exports import MEDIA_TYPES, Format, export
from ghostroom_dashboard.history.feature import LiveHistory
from ghostroom_dashboard.history.filters import Filter, PageFilter
from ghostroom_dashboard.history.logged_games import GameToLog
from ghostroom_dashboard.history.models import GameRecord, GamesPage, GameSummary
from ghostroom_dashboard.history.replay import ExplainedSheet, Replay, replay_of
from ghostroom_dashboard.history.repository import History
from ghostroom_dashboard.web.context import Context
from ghostroom_dashboard.web.dependencies import provided
from ghostroom_shared.contracts.amendments import PlausibleTime
from ghostroom_shared.contracts.values import Value

GAMES_A_CHUNK = 5

Games = Annotated[LiveHistory, provided(LiveHistory)]


def games_file(history: History, wanted: Filter, kind: Format) -> StreamingResponse:
    headers = {
        "Content-Disposition": f'attachment; filename="ghostroom-games.{kind}"',
        "Cache-Control": "no-store",
    }
    games = export(history, wanted, kind)
    return StreamingResponse(_in_chunks(games), media_type=MEDIA_TYPES[kind], headers=headers)


async def _in_chunks(games: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    """Yields to the event loop between chunks: a quick download never blocks, and would starve the tables."""
    with closing(games):
        while batch := b"".join(islice(games, GAMES_A_CHUNK)):
            yield batch
            await asyncio.sleep(0)


router = APIRouter(prefix="/games", tags=["history"])


class ExportFilter(Filter):
    format: Format = "jsonl"


class Correction(Value):
    started: PlausibleTime | None = None
    counts: StrictBool | None = Field(default=None, description="False takes it out of the statistics.")

    @model_validator(mode="after")
    def _corrects_something(self) -> Self:
        if self.started is None and self.counts is None:
            raise ValueError("give `started`, `counts` or both")
        return self


class PlayLink(Value):
    url: str


@router.get("")
async def list_games(history: Games, wanted: Annotated[PageFilter, Query()]) -> GamesPage:
    """Finished games, twenty to a page. The last to end comes first; a logged one goes by its date."""
    return history.page(wanted)


@router.post("", status_code=201)
async def log_a_game(history: Games, entered: GameToLog) -> GameSummary:
    """One that was played with no screen. Repeated with a `key` or `started`, it returns the same game."""
    return await history.log(entered)


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {media: {} for media in MEDIA_TYPES.values()}}},
)
async def export_games(history: Games, wanted: Annotated[ExportFilter, Query()]) -> Response:
    """What `ghostroom export games` writes: a line of JSON for each game, or a CSV row for each seat."""
    return games_file(history, wanted, wanted.format)


@router.get("/{game_id}")
async def read_a_game(history: Games, game_id: str) -> GameRecord:
    """With its rounds, as it is exported."""
    return history.require_record(game_id)


@router.get("/{game_id}/sheet")
async def read_a_score_sheet(context: Context, history: Games, game_id: str) -> ExplainedSheet:
    """Every point with its rule, in the language of `Accept-Language`, and the cards as they were worded."""
    return await history.score_sheet(game_id, context.language)


@router.get("/{game_id}/replay")
async def read_a_replay(context: Context, history: Games, game_id: str) -> Replay:
    """Each round's steps, the last of them its `pay_out`. docs/api/history.md lists kinds and details."""
    return replay_of(await history.score_sheet(game_id, context.language))


@router.get("/{game_id}/bgstats")
async def link_to_bg_stats(context: Context, history: Games, game_id: str) -> PlayLink:
    """On a phone that has the app BG Stats, the link adds this game to it. The room sends nothing."""
    game = history.require_summary(game_id)
    return PlayLink(url=play_link(game, history.seats(game, context.language)))


@router.patch("/{game_id}", operation_id="correct_a_date")
async def correct_a_game(history: Games, game_id: str, corrected: Correction) -> GameSummary:
    """Its date, or whether it counts. It keeps its place in the order of play, unless it is a logged one."""
    if corrected.started:
        await history.redate(game_id, corrected.started)
    if corrected.counts is not None:
        await history.let_count(game_id, corrected.counts)
    return history.require_summary(game_id)


@router.delete("/{game_id}", status_code=204)
async def delete_a_game(history: Games, game_id: str) -> None:
    """It leaves the history, the exports and the statistics, and cannot be brought back."""
    await history.delete(game_id)

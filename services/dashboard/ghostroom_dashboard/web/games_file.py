import asyncio
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from itertools import islice

from fastapi.responses import StreamingResponse

from ghostroom_dashboard.history import Filter, History
from ghostroom_dashboard.history.exports import MEDIA_TYPES, Format, export

GAMES_A_BREATH = 5


def games_file(history: History, wanted: Filter, kind: Format) -> StreamingResponse:
    headers = {
        "Content-Disposition": f'attachment; filename="ghostroom-games.{kind}"',
        "Cache-Control": "no-store",
    }
    games = export(history, wanted, kind)
    return StreamingResponse(_breathing(games), media_type=MEDIA_TYPES[kind], headers=headers)


async def _breathing(games: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    """A quick download never has to wait, so nothing else would give the tables their turn."""
    with closing(games):
        while batch := b"".join(islice(games, GAMES_A_BREATH)):
            yield batch
            await asyncio.sleep(0)

"""The history as files: the same bytes for the command, the page and the API."""

import csv
from codecs import BOM_UTF8
from collections.abc import Generator, Iterable
from io import StringIO
from typing import Literal

from ghostroom_dashboard.cards.files.formulas import escape_formula
from ghostroom_dashboard.history.filters import Filter
from ghostroom_dashboard.history.models import GameSummary, SeatedPlayer
from ghostroom_dashboard.history.repository import History

Format = Literal["jsonl", "csv"]
MEDIA_TYPES: dict[Format, str] = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
COLUMNS = (
    *("id", "game", "started", "day", "preset", "advanced", "house_rules", "simulated", "ended", "rounds"),
    *("seat", "player", "name", "bot", "forgotten", "head_start_ms", "score", "won", "logged", "joined"),
    *("goal", "real_figures", "duration_seconds", "counts"),
)


def export(history: History, wanted: Filter, kind: Format) -> Generator[bytes, None, None]:
    """A game at a time."""
    if kind == "jsonl":
        for record in history.all(wanted):
            yield record.model_dump_json().encode() + b"\n"
    else:
        yield BOM_UTF8 + _lines([COLUMNS])  # without the mark, Excel garbles Zoë
        for game in history.all_summaries(wanted):
            yield _lines(map(_cell, _row(game, seated)) for seated in game.players)


def _row(game: GameSummary, seated: SeatedPlayer) -> tuple[object, ...]:
    return (
        game.id,
        game.game,
        f"{game.started:%Y-%m-%dT%H:%M:%SZ}",
        game.started.astimezone().date(),
        game.preset,
        game.options.get("advanced", False),
        " ".join(game.house_rules),
        game.simulated,
        game.ended,
        game.rounds_played,
        seated.seat,
        seated.id,
        seated.name,
        seated.bot,
        seated.forgotten,
        game.head_start_ms(seated),
        game.scores[seated.seat],
        seated.seat in game.winners,
        game.logged,
        seated.joined,
        game.options.get("goal"),
        game.options.get("real_figures", False),
        game.duration_seconds,
        game.counts,
    )


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case str():
            return escape_formula(value)
    return str(value)


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()

"""A game as a link that adds it to the app BG Stats. Only whoever opens the link sends anything.

Its makers describe the format at bgstatsapp.com/support/push-plays-to-bg-stats-from-other-apps-or-websites.
Their Android app is reported to refuse a play without `highestWins`, `noPoints`, `winner` or `startPlayer`.
"""

from collections.abc import Sequence
from datetime import timedelta
from urllib.parse import quote

import segno
from pydantic_core import to_json

from ghostroom_dashboard.history.feature import PastSeat
from ghostroom_dashboard.history.models import GameSummary
from ghostroom_dashboard.players.names import LONGEST_WITH_MARKS
from ghostroom_dashboard.web.rendering import ui

ADDRESS = "https://app.bgstatsapp.com/createPlay.html?data="
QR_CAPACITY = 2_953  # bytes, in the largest code


def play_link(game: GameSummary, seats: Sequence[PastSeat]) -> str:
    seconds = game.duration_seconds
    play = {
        "sourceName": "Ghostroom",
        "sourcePlayId": game.id,
        "playDate": f"{game.started + timedelta(seconds=seconds or 0):%Y-%m-%d %H:%M:%S}",  # its end, in UTC
        "durationMin": 0 if seconds is None else max(1, round(seconds / 60)),
        "game": {
            "name": ui(game.game).title,
            "sourceGameId": game.game,
            "highestWins": True,
            "noPoints": False,
        },
        "players": [
            {
                "name": seat.name,
                "sourcePlayerId": player,
                "startPlayer": False,
                "winner": seat.won,
                "score": seat.score,
            }
            for player, seat in _best_seats(game, seats).items()
        ],
    }
    return ADDRESS + quote(to_json(play), safe="")


def play_code(game: GameSummary, seats: Sequence[PastSeat]) -> segno.QRCode:
    """A letter can take twelve bytes of a link, so at a full table the longest names may lose their ends."""
    links = (
        play_link(game, [seat._replace(name=seat.name[:letters]) for seat in seats])
        for letters in range(LONGEST_WITH_MARKS, 0, -1)
    )
    link = next(link for link in links if len(link) <= QR_CAPACITY)
    # Trying all eight masks would take most of the time, and any of them can be read.
    return segno.make_qr(link, error="l", mask=2)


def _best_seats(game: GameSummary, seats: Sequence[PastSeat]) -> dict[str, PastSeat]:
    """By player, since a merge can give one of them two."""
    best: dict[str, PastSeat] = {}
    for player, seat in zip(game.players, seats, strict=True):
        best[player.id] = max(best.get(player.id, seat), seat, key=lambda each: (each.won, each.score))
    return best

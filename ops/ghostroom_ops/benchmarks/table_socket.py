"""A table's page without its browser: the socket, and the buttons in what it is sent."""

import json
import re
from time import monotonic
from typing import Any

from websockets.asyncio.client import connect
from websockets.typing import Origin

from ghostroom_dashboard.web.visit import COOKIE
from ghostroom_shared.contracts.cards import FRIENDS, OWN_COLOUR, Friend

BEAT_SECONDS = 0.4  # between pings, as in link.js
LIKINGS = {"truth": 6, "dare": 6, "joker": 3, True: 6}  # True is "done"; any other answer counts 1

Tap = dict[str, Any]


def dial(address: str, page: str, table: str, token: str, source: str | None = None) -> connect:
    """`source` is another loopback address, by which the room takes it for somebody's phone."""
    return connect(
        f"ws://{address}/ws/{page}/{table}",
        origin=Origin(f"http://{address}"),
        additional_headers={"Cookie": f"{COOKIE}={token}"},
        local_addr=(source, 0) if source else None,
        proxy=None,
        close_timeout=1,
    )


def buttons_in(html: str) -> list[Tap]:
    return [json.loads(tap) for tap in re.findall(r"<button [^>]*data-tap='([^']*)'", html)]


def liking(tap: Tap) -> int:
    """How likely somebody is to press this button, so that games come to an end."""
    answer = tap.get("action", {}).get("answer", {})
    return LIKINGS.get(answer.get("move", answer.get("done")), 1)


def right_friends(board: str) -> list[Friend] | None:
    """Those in their own colour on the card that is being raced for. None if there is no such card."""
    card = re.search(r'grab-card racing.*?"front">(.*?)</div>', board, re.DOTALL)
    if not (card and card[1].strip()):
        return None
    return [friend for friend in FRIENDS if f"{OWN_COLOUR[friend]} {friend}" in card[1].lower()]


def stamp() -> int:
    """The page's own clock, as `pad.js` lends it to the bridge."""
    return round(monotonic() * 1e6)

"""The five real services, each without the process around it."""

from collections.abc import Callable

from ghostroom_bridge.service import Bridge
from ghostroom_dashboard.dashboard import Dashboard
from ghostroom_deck.service import Deck
from ghostroom_rules.service import Rules
from ghostroom_scoring.service import Scoring
from ghostroom_shared.process import Closeable, Surroundings

SERVICES: dict[str, Callable[[Surroundings], Closeable]] = {
    "rules": Rules,
    "deck": Deck,
    "scoring": Scoring,
    "bridge": Bridge,
    "dashboard": Dashboard,
}

"""Applause from the players' phones and gamepads, and from the audience.

It is a message of its own that reaches neither rules nor the bridge, so it cannot count as a vote or a grab.
It renders nothing, so it delays no move.
"""

from typing import Literal

from ghostroom_dashboard.play.audience import Spectators
from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_dashboard.web import limits
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Id, Value
from ghostroom_shared.rate_limits import TokenBuckets

ANYBODY = "anybody"  # the key of a cheer with no face


class Cheer(Value):
    kind: Literal["cheer"]
    player: Id | None = None  # none: the phone's own, or on a big screen a controller with no seat


class Applause:
    def __init__(self, clock: Clock, screens: Screens, spectators: Spectators) -> None:
        self._screens = screens
        self._spectators = spectators
        self._allowed = TokenBuckets(clock.now)

    def cheer(self, screen: Screen, table: TableState, tap: Cheer) -> None:
        """One too many is dropped without a word. So is one during a race, which it would disturb."""
        player = self._sender(screen, table, tap.player)
        own = self._allowed.of(player, limits.CHEERS_OF_A_PERSON)
        if self._screens.is_racing(table) or not own.take():
            return
        if self._allowed.of(table.id, limits.CHEERS_OF_A_TABLE).take():
            speaker = self._screens.speaker(table.id)
            for each in self._screens.at(table.id):
                if each.page == "tv" or each in (screen, speaker):
                    each.send({"cheer": player})

    def _sender(self, screen: Screen, table: TableState, named: str | None) -> str:
        if screen.page == "tv" and not named and self._screens.seating.is_trusted(table.id, screen.browser):
            return ANYBODY
        seats = self._screens.seating.at(table.id).seats_of(screen.browser, table.setup)
        here = [self._spectators.at(table).get(screen.browser), *(table.setup.players[n].id for n in seats)]
        for player in here:
            if player and named in (None, player):
                return player
        raise Refused("not_allowed", "Take a seat, or join the audience.")

"""Tonight's cup as a table may see it, and the podium that ends the evening.

Scoring works the cup out from the log. The podium is only a way of showing it, so one more game still counts.
"""

from typing import Literal

from ghostroom_dashboard.auth.family import FamilyBrowsers
from ghostroom_dashboard.play.scores import TableScores
from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.highlights import CupPlace
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Value


class ShowPodium(Value):
    kind: Literal["podium"]
    on: bool


class Cups:
    def __init__(
        self, screens: Screens, scores: TableScores, profiles: Profiles, family: FamilyBrowsers
    ) -> None:
        self._screens = screens
        self._scores = scores
        self._profiles = profiles
        self._family = family
        self._podiums: dict[str, str | None] = {}  # by table, the game that it follows
        screens.on_change.append(self._clear_if_moved_on)
        screens.on_close.append(self._clear)

    def places(self, table: TableState) -> list[CupPlace]:
        """None during a game. The cup is the room's, but a stranger's table sees only its own players."""
        highlights = None if table.prompt else self._scores.highlights(table)
        is_family = self._screens.seating.at(table.id).host in self._family
        shown = [
            each
            for each in (highlights.cup.players if highlights else ())
            if table.setup.seat_of(each.player) is not None or (is_family and each.player in self._profiles)
        ]
        return [each.but(place=1 + sum(other.points > each.points for other in shown)) for each in shown]

    def has_podium(self, table: TableState) -> bool:
        return table.id in self._podiums and bool(self.places(table))

    def show_podium(self, screen: Screen, table: TableState, tap: ShowPodium) -> None:
        if not self._screens.seating.is_host(table.id, screen.browser):
            raise Refused("not_allowed", "Only the host can end the evening.")
        if tap.on and not self.places(table):
            raise Refused("invalid", "Finish a game first.")
        self._clear(table.id)
        if tap.on:
            self._podiums[table.id] = table.game.id if table.game else None
        self._screens.refresh(table.id)

    def _clear_if_moved_on(self, table: TableState) -> None:
        if table.prompt or self._podiums.get(table.id) != (table.game and table.game.id):
            self._clear(table.id)

    def _clear(self, table: str) -> None:
        self._podiums.pop(table, None)

"""Who may change a player's picture, language and age."""

from collections.abc import Callable
from typing import Literal

from ghostroom_dashboard.players.avatars import Avatar
from ghostroom_dashboard.players.profiles import AgeBand, Players
from ghostroom_dashboard.table.screens import Screen, Screens
from ghostroom_dashboard.table.seating import Seating
from ghostroom_shared.contracts.cards import YOUNGEST
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Id, Language, Value


class Dress(Value):
    kind: Literal["dress"]
    player: Id
    avatar: Avatar | None = None
    language: Language | None = None
    age: AgeBand | None = None


class Wardrobe:
    def __init__(
        self,
        screens: Screens,
        seating: Seating,
        players: Players,
        may_make_older: Callable[[Screen, str], bool] = lambda *_: True,
    ) -> None:
        self._may_make_older = may_make_older
        self._screens = screens
        self._seating = seating
        self._players = players

    def dress(self, screen: Screen, table: TableState, tap: Dress) -> None:
        seated = [player.id for player in table.setup.players]
        if tap.player not in seated or tap.player not in self._players:
            raise Refused("invalid", "That player is not at this table.")
        if not self._speaks_for(screen, table, tap.player):
            raise Refused("not_allowed", "That is not your seat.")
        # Anybody can open a table and seat a regular there, and a profile is the same at every table.
        tables = [each for each in self._screens.watched() if each.setup.seat_of(tap.player) is not None]
        if not all(self._speaks_for(screen, each, tap.player) for each in tables):
            raise Refused("not_allowed", "That player also sits at another table, and must leave it first.")
        is_older = tap.age and tap.age > (self._players.profile(tap.player).age or YOUNGEST)
        if is_older and not self._may_make_older(screen, tap.player):  # the age decides a child's cards
            raise Refused("not_allowed", "Only a parent can make a player older. That needs the PIN.")
        avatars = self._players.avatars(seated)
        if tap.avatar != avatars[tap.player] and tap.avatar in avatars.values():
            raise Refused("invalid", "Somebody at this table has that picture.")
        if changes := tap.model_dump(exclude={"kind", "player"}, exclude_none=True):
            self._players.change(tap.player, **changes)
            for each in tables:
                self._screens.refresh(each.id)

    def _speaks_for(self, screen: Screen, table: TableState, player: str) -> bool:
        holder = self._seating.at(table.id).claims.get(player)
        return holder == screen.browser or self._seating.is_host(table.id, screen.browser)

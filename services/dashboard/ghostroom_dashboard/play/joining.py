"""Taking a seat by name, before a game or in one (T3).

A name that the room knows is asked about, so that one person stays one player.
"""

from collections.abc import Callable
from functools import partial

from ghostroom_dashboard.auth.family import FamilyBrowsers
from ghostroom_dashboard.play.audience import Spectators
from ghostroom_dashboard.play.profiles import Newcomers
from ghostroom_dashboard.play.screens import Screen, TypedName
from ghostroom_dashboard.play.seats import Seats
from ghostroom_dashboard.players.names import clean_name
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.tables import Player, TableState

MOST_ASKED_ABOUT = 4


class Joining:
    def __init__(
        self,
        seats: Seats,
        spectators: Spectators,
        newcomers: Newcomers,
        profiles: Profiles,
        family: FamilyBrowsers,
    ) -> None:
        self._seats = seats
        self._spectators = spectators
        self._newcomers = newcomers
        self._profiles = profiles
        self._family = family

    def join(self, screen: Screen, table: TableState, typed: TypedName) -> None:
        try:
            self._seats.must_be_free_to_sit(screen, table)
            screen.typed = typed._replace(name=clean_name(typed.name))
        except Refused:
            screen.retype(typed)
            raise
        screen.outdate()
        if not self.namesakes(screen, table):
            self.identify(screen, table, None)

    def rejoin(self, screen: Screen, table: TableState, player: str, claims: bool = False) -> None:
        """A regular's one tap."""
        if screen.browser not in self._family or self._profiles.profile(player).guest:
            raise Refused("invalid", "There is no such player.")
        self._admit(screen, table, player, claims=claims)

    def seat_by_picture(self, screen: Screen, table: TableState, claims: bool = False) -> str:
        """A new player who types nothing, and is called after the animal that they get."""
        player = self._newcomers.add(screen, table, None, is_stranger=screen.browser not in self._family)
        forget = partial(self._newcomers.remove, player)
        self._admit(screen, table, player, None, forget, claims)
        return player

    def namesakes(self, screen: Screen, table: TableState) -> list[str]:
        """Whom this screen is asked about, those at the table first.

        A stranger hears only of those and of their own guests. Once let in, they are asked about the rest.
        """
        if screen.typed:
            return self._known_as(screen.typed.name, screen, table)
        if guest := self._unasked_guest(screen, table):
            return self._known_as(self._profiles.name(guest), screen, table, but=guest)
        return []

    def identify(self, screen: Screen, table: TableState, player: str | None) -> None:
        """Answers “Is that you?”. With no player, the name is somebody new's."""
        typed, guest = screen.typed, self._unasked_guest(screen, table)
        if not (typed or guest) or (player and player not in self.namesakes(screen, table)):
            raise Refused("too_late", "Type a name first.")
        screen.typed = None
        screen.outdate()
        try:
            if typed and player:
                self._take_seat_of(screen, table, player, typed)
            elif typed:
                self._seat_newcomer(screen, table, typed)
            elif guest:
                self._newcomers.mark_asked(guest)
                if player:
                    self._replace(screen, table, guest, player)
        except Refused:
            screen.retype(typed)
            raise

    def cancel(self, screen: Screen, table: TableState) -> None:
        if screen.typed:
            screen.retype(screen.typed)
            screen.typed = None
        elif guest := self._unasked_guest(screen, table):
            self._newcomers.mark_asked(guest)
        screen.outdate()

    def _admit(
        self,
        screen: Screen,
        table: TableState,
        player: str,
        typed: TypedName | None = None,
        if_refused: Callable[[], None] = lambda: None,
        claims: bool = False,
    ) -> None:
        """To a seat, or else to the audience."""
        try:
            self._seats.must_be_free_to_sit(screen, table)
            is_new = table.setup.seat_of(player) is None
            if is_new and not claims and self._spectators.would_take(screen, table):
                self._spectators.add(screen, table, player)
                return
        except Refused:
            if_refused()
            raise
        self._seats.sit_down(screen, table, Player(id=player), typed, if_refused, claims)

    def _known_as(self, name: str, screen: Screen, table: TableState, but: str = "") -> list[str]:
        known = [each.id for each in self._profiles.called(name) if each.id != but]
        seated = [player for player in known if table.setup.seat_of(player) is not None]
        others = [
            player
            for player in known
            if player not in seated
            and (screen.browser in self._family or self._newcomers.is_guest_of(screen.browser, player))
        ]
        return [*seated, *others][:MOST_ASKED_ABOUT]

    def _unasked_guest(self, screen: Screen, table: TableState) -> str | None:
        """One who sat down here before this screen was let in, and may be a regular."""
        for guest in self._newcomers.unasked_guests(screen) if screen.browser in self._family else ():
            is_seated = table.setup.seat_of(guest) is not None
            if is_seated and len(self._profiles.called(self._profiles.name(guest))) > 1 and not table.game:
                return guest
        return None

    def _seat_newcomer(self, screen: Screen, table: TableState, typed: TypedName) -> None:
        player = self._newcomers.add(screen, table, typed, is_stranger=screen.browser not in self._family)
        self._admit(screen, table, player, typed, partial(self._newcomers.remove, player))

    def _take_seat_of(self, screen: Screen, table: TableState, player: str, typed: TypedName | None) -> None:
        if table.setup.seat_of(player) is None:
            self._admit(screen, table, player, typed)
        elif self._seats.holds(screen, table, player):
            raise Refused("invalid", "That player already has a seat.")
        else:
            self._seats.ask_for(screen, table, player)

    def _replace(self, screen: Screen, table: TableState, guest: str, player: str) -> None:
        """The guest was that player all along, and leaves no profile."""

        def then() -> None:
            self._newcomers.remove(guest)
            self._take_seat_of(screen, table, player, None)

        self._seats.stand_up(screen, table, guest, then)

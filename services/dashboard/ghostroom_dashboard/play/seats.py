"""Sitting down, and moving a seat to another browser, in which the host has a say."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from ghostroom_dashboard.play.hosts import Hosts
from ghostroom_dashboard.play.screens import Screen, Screens, TypedName
from ghostroom_dashboard.play.views import Page, SeatRequest
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.contracts.cards import GROWN_UP, Audience
from ghostroom_shared.contracts.commands import Actor, ChangeAudience, Refused, Reply, SitDown, StandUp
from ghostroom_shared.contracts.tables import BOTS, Player, TableState
from ghostroom_shared.contracts.values import MAX_SEATS, JsonObject
from ghostroom_shared.messaging.rpc import Overdue
from ghostroom_shared.storage.health import StorageError

NUMBERS = range(10, 100)
LIKE_AGED_YEARS = 3  # apart, at most


@dataclass
class _Transfers:
    """A request outlasts a game, and the places do not."""

    game: str | None
    requests: list[SeatRequest] = field(default_factory=list)
    places: dict[tuple[str, Page], list[int]] = field(default_factory=dict)  # seats, by browser and page


class Seats:
    def __init__(self, screens: Screens, hosts: Hosts, profiles: Profiles) -> None:
        self._screens = screens
        self._seating = screens.seating
        self._hosts = hosts
        self._profiles = profiles
        self._transfers: dict[str, _Transfers] = {}
        self._last_tries: dict[str, tuple[str, Player]] = {}  # to sit down, by player; each with its table
        screens.on_close.append(self._forget)
        profiles.on_change.append(self._tell_their_games)

    def arriving(self, table: TableState) -> list[Player]:
        """Those about whose seats rules has yet to answer."""
        tries = (player for at, player in self._last_tries.values() if at == table.id)
        return [player for player in tries if player not in table.setup.players]

    def has_seat(self, browser: str, table: TableState) -> bool:
        """Or has just asked rules for one."""
        holders = self._seating.at(table.id)
        is_arriving = any(holders.claims.get(each.id) == browser for each in self.arriving(table))
        return is_arriving or bool(holders.seats_of(browser, table.setup))

    def must_be_free_to_sit(self, screen: Screen, table: TableState) -> None:
        """In a game, a second seat would be a second vote."""
        is_trusted = self._seating.is_trusted(table.id, screen.browser)
        if table.game and not is_trusted and self.has_seat(screen.browser, table):
            raise Refused("not_allowed", "You already have a seat. The host can give you another.")

    def sit_down(
        self,
        screen: Screen,
        table: TableState,
        player: Player,
        typed: TypedName | None = None,
        if_refused: Callable[[], None] = lambda: None,
        claims: bool = False,
    ) -> None:
        """The seat is claimed before it is asked for: the dashboard may not live to hear the reply.

        The shared screen `claims` a seat only for a controller.
        """
        holders = self._seating.at(table.id)
        browser = None if player.bot or (holders.host == screen.browser and not claims) else screen.browser
        before = holders.claims.get(player.id)
        claims_it = browser != before and table.setup.seat_of(player.id) is None
        if claims_it:
            self._seating.claim(table.id, player.id, browser)
        this_try = self._last_tries[player.id] = (table.id, player)

        def then(reply: Reply) -> None:
            is_last_try = self._last_tries.get(player.id) is this_try
            if is_last_try and not isinstance(reply, Overdue):  # rules may yet say that it has seated them
                del self._last_tries[player.id]
            if not reply.took_effect:
                screen.retype(typed)
            with suppress(StorageError):
                if reply.took_effect:
                    self.hand_over(table.id, player.id, browser)
                elif is_last_try and reply.code != "unavailable":  # or they may have a seat after all
                    if claims_it and self._seating.at(table.id).claims.get(player.id) == browser:
                        self._seating.claim(table.id, player.id, before)
                        self._screens.refresh(table.id)
                    if_refused()

        by = Actor(host=self._seating.is_host(table.id, screen.browser))
        options = self._with_head_start(table, player.id) if table.game else None
        sitting = SitDown(player=player, audience=self.audience(table), options=options)
        self._screens.command(screen, sitting, by, then)

    def audience(self, table: TableState) -> Audience:
        """Whom the cards must suit. A child may be sitting down just as the game starts."""
        return self._profiles.audience(table.setup.but(players=(*table.setup.players, *self.arriving(table))))

    def _tell_their_games(self, player: str) -> None:
        """A latecomer says their age only once they have a seat, and a leg can get sore in mid-game."""
        for table in self._screens.watched():
            audience = self.audience(table)
            if table.game and audience.performers.get(player) not in (
                None,
                table.setup.audience.performer(player),
            ):
                change = ChangeAudience(audience=audience)
                self._screens.rpc.send(table.id, change, Actor(host=True), lambda _: None)

    def _with_head_start(self, table: TableState, latecomer: str) -> JsonObject | None:
        """The table's options, with the longest head start among those nearest to the latecomer's age."""
        given, age = table.setup.options.get("head_start_ms"), self._profiles.profile(latecomer).age
        ages = self._profiles.known_ages(player.id for player in table.setup.players)
        if not (age and ages and isinstance(given, dict)):
            return None
        gaps = {who: abs(min(each, GROWN_UP) - min(age, GROWN_UP)) for who, each in ages.items()}
        nearest = (who for who, gap in gaps.items() if gap == min(*gaps.values(), LIKE_AGED_YEARS))
        alike = [ms for who in nearest if isinstance(ms := given.get(who), int)]
        return table.setup.options | {"head_start_ms": {latecomer: max(alike), **given}} if alike else None

    def add_bot(self, screen: Screen, table: TableState) -> None:
        if not self._seating.is_host(table.id, screen.browser):
            raise Refused("not_allowed", "Only the host can add a bot.")
        self.sit_down(screen, table, next((bot for bot in BOTS if bot not in table.setup.players), BOTS[0]))

    def stand_up(self, screen: Screen, table: TableState, player: str, then: Callable[[], None]) -> None:
        def on_reply(reply: Reply) -> None:
            if reply.took_effect:
                try:
                    self._seating.claim(table.id, player, None)
                    then()
                except Refused as refusal:
                    screen.refuse(refusal)

        self._screens.command(screen, StandUp(player=player), Actor(player=player), on_reply)

    def requests(self, table: TableState) -> list[SeatRequest]:
        """Those of browsers that are still there."""
        here = {screen.browser for screen in self._screens.at(table.id)}
        return [
            request
            for request in self._transfers_at(table).requests
            if request.browser in here
            and (request.player is None or table.setup.seat_of(request.player) is not None)
        ]

    def may_take(self, screen: Screen, table: TableState, player: str | None) -> bool:
        """Without asking: as a host, or where there is none to ask and nobody is playing that seat."""
        holders = self._seating.at(table.id)
        if self._seating.is_host(table.id, screen.browser):
            return True
        if player is None or self.has_seat(screen.browser, table):
            return False
        is_a_programs = holders.host is None and not table.game and player not in holders.claims
        is_in_use = any(each.browser == holders.claims.get(player) for each in self._screens.at(table.id))
        return is_a_programs or (self._hosts.is_vacant(table.id) and not is_in_use)

    def ask_for(self, screen: Screen, table: TableState, player: str | None) -> None:
        """The one way to move a seat. With no player, this browser asks to be the shared screen."""
        holders = self._seating.at(table.id)
        if player is None and holders.host is None:
            raise Refused("invalid", "This table has no shared screen.")
        if player and Player(id=player) not in table.setup.players:
            raise Refused("invalid", "That player is not at this table.")
        is_host = self._seating.is_host(table.id, screen.browser)
        if player and self.holds(screen, table, player) and not is_host:
            raise Refused("invalid", "That player already has a seat.")
        if self.may_take(screen, table, player):
            self._move(table, player, screen.browser)
        else:
            self._request(screen, table, player)

    def ask_for_controllers(self, screen: Screen, table: TableState) -> None:
        """A big screen that is no host needs a host's word that its controllers are real."""
        has_hosts = self._seating.at(table.id).host is not None
        if has_hosts and screen.page == "tv" and not self._seating.is_trusted(table.id, screen.browser):
            self._request(screen, table, None, is_for_controllers=True)

    def _move(self, table: TableState, player: str | None, browser: str) -> None:
        holders = self._seating.at(table.id)
        if player is None:
            self._seating.replace_shared_screen(table.id, browser)
            self.withdraw(browser, table.id)
        else:  # a seat that is here already comes off its controller
            is_unclaimed = browser in (holders.host, holders.claims.get(player))
            self.hand_over(table.id, player, None if is_unclaimed else browser)

    def _request(
        self, screen: Screen, table: TableState, player: str | None, is_for_controllers: bool = False
    ) -> None:
        transfers = self._transfers_at(table)
        request = SeatRequest(player, screen.browser, 0, is_for_controllers)
        if any(each._replace(number=0) == request for each in transfers.requests):
            return
        others = [each for each in self.requests(table) if each.browser != screen.browser]
        if len(others) >= MAX_SEATS:
            raise Refused("invalid", "Too many are asking for a seat. Try again in a moment.")
        taken = {each.number for each in transfers.requests}
        number = secrets.choice([number for number in NUMBERS if number not in taken])
        transfers.requests = [*others, request._replace(number=number)]
        self._screens.refresh(table.id)

    def withdraw(self, browser: str | None, table: str) -> None:
        if transfers := self._transfers.get(table):
            transfers.requests = [request for request in transfers.requests if request.browser != browser]
        self._screens.refresh(table)

    def answer(
        self, screen: Screen, table: TableState, player: str | None, number: int, is_granted: bool
    ) -> None:
        if not self._seating.is_host(table.id, screen.browser):
            raise Refused("not_allowed", "Only the host can move a seat.")
        request = next(
            (each for each in self.requests(table) if (each.player, each.number) == (player, number)), None
        )
        if request is None:
            raise Refused("too_late", "That screen is no longer asking.")
        self._transfers_at(table).requests.remove(request)
        if is_granted and request.is_for_controllers:
            self._seating.trust(table.id, request.browser)
        elif is_granted:
            self._move(table, player, request.browser)
        else:
            for asker in self._screens.at(table.id):
                if asker.browser == request.browser and player:
                    asker.refuse(Refused("not_allowed", "The host has left that seat where it is."))
                elif asker.browser == request.browser:
                    asker.refuse(Refused("not_allowed", "The host has said no."))
        self._screens.refresh(table.id)

    def hand_over(self, table: str, player: str, browser: str | None) -> None:
        self._seating.claim(table, player, browser)
        if transfers := self._transfers.get(table):
            transfers.requests = [
                each for each in transfers.requests if each.browser != browser or each.is_for_controllers
            ]
        self._screens.refresh(table)

    def places(self, screen: Screen, table: TableState, seats: list[int]) -> list[int]:
        """These, among all that this screen has had in the game, so that no player's buttons close a gap."""
        if not (table.game and seats):
            return seats
        places = self._transfers_at(table).places.setdefault((screen.browser, screen.page), [])
        places += [seat for seat in seats if seat not in places]
        return places

    def holds(self, screen: Screen, table: TableState, player: str) -> bool:
        return table.setup.seat_of(player) in self._seating.at(table.id).seats_of(screen.browser, table.setup)

    def must_hold(self, screen: Screen, table: TableState, player: str) -> None:
        if not self.holds(screen, table, player):
            raise Refused("not_allowed", "That is not your seat.")

    def _forget(self, table: str) -> None:
        self._transfers.pop(table, None)

    def _transfers_at(self, table: TableState) -> _Transfers:
        game = table.game.id if table.game else None
        transfers = self._transfers.setdefault(table.id, _Transfers(game))
        if transfers.game != game:
            transfers = self._transfers[table.id] = _Transfers(game, transfers.requests)
        return transfers

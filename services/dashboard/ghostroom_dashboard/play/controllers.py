"""Gamepads, buzzers and arcade buttons: giving one a seat, and what follows from its having one.

A controller is plugged into a screen, whose browser claims the seat. Only the page can tell its controllers
apart, so it says who is on which kind (static/js/controllers.js), and again on every new socket.
"""

from typing import Literal

from pydantic import Field

from ghostroom_dashboard.play.joining import Joining
from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_dashboard.play.seats import Seats
from ghostroom_dashboard.play.views import Controller
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.prompts import Vote
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import MAX_SEATS, Count, Id, Value


class ReportControllers(Value):
    kind: Literal["controllers"]
    seats: tuple[Controller, ...] = Field(max_length=2 * MAX_SEATS)  # some may have left the table


class SeatController(Value):
    kind: Literal["seat_controller"]
    controller: Count  # the page's number for it
    player: Id | None  # none: somebody new


class Controllers:
    def __init__(self, screens: Screens, seats: Seats, joining: Joining) -> None:
        self._screens = screens
        self._seating = screens.seating
        self._seats = seats
        self._joining = joining

    def report(self, screen: Screen, table: TableState, tap: ReportControllers) -> None:
        if screen.controllers is None:
            self._seats.ask_for_controllers(screen, table)
        screen.controllers = tap.seats
        self._screens.refresh(screen.table)

    def at(self, table: TableState) -> dict[str, Controller]:
        """By player. A page is believed only about the seats that its browser has claimed."""
        claims = self._seating.at(table.id).claims
        return {
            controller.player: controller
            for screen in self._screens.at(table.id)
            for controller in screen.controllers or ()
            if claims.get(controller.player) == screen.browser
        }

    def open_to(self, screen: Screen, table: TableState) -> list[str]:
        """The seated players whom a controller at this screen may play."""
        holders = self._seating.at(table.id)
        taken = {player for player, controller in self.at(table).items() if controller.awake}

        def is_open(player: str) -> bool:
            if player in holders.claims:
                return holders.claims[player] == screen.browser
            return screen.browser in holders.trusted or self._seats.may_take(screen, table, player)

        people = (player.id for player in table.setup.players if not player.bot)
        return [player for player in people if player not in taken and is_open(player)]

    def seat(self, screen: Screen, table: TableState, tap: SeatController) -> None:
        player = tap.player
        if player is None:
            player = self._joining.seat_by_picture(screen, table, claims=True)
        elif table.setup.seat_of(player) is None:
            self._joining.rejoin(screen, table, player, claims=True)
        elif player in self.open_to(screen, table):
            self._seats.hand_over(table.id, player, screen.browser)
        else:
            raise Refused("not_allowed", "That is not your seat.")
        screen.send({"seated": {"number": tap.controller, "player": player}})

    def jury(self, table: TableState, vote: Vote) -> tuple[int, ...]:
        """Those with a screen of their own, and those with a controller that is awake at a trusted one.

        Any other browser could invent a controller, to vote on its own player's task.
        """
        holders, controllers = self._seating.at(table.id), self.at(table)
        is_awake = {
            table.setup.seat_of(player): controller.awake
            for player, controller in controllers.items()
            if self._seating.is_trusted(table.id, holders.claims[player])
        }
        with_screens = holders.jury(vote, table.setup)
        return tuple(seat for seat in vote.voters if is_awake.get(seat, seat in with_screens))

"""Acts on what a page sends. The dashboard vouches for who is asking; rules decides whether they may."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from ghostroom_dashboard.neighbours.errands import Errand, Errands
from ghostroom_dashboard.players.names import clean_name
from ghostroom_dashboard.players.newcomers import Newcomers
from ghostroom_dashboard.players.profiles import Players
from ghostroom_dashboard.players.wardrobe import Dress, Wardrobe
from ghostroom_dashboard.table.from_page import (
    FROM_PAGE,
    Act,
    AddBot,
    AnswerKnock,
    Claim,
    Join,
    Pad,
    Ping,
    Rejoin,
    SoundHere,
    SoundOnTv,
    TakeOver,
    Tap,
)
from ghostroom_dashboard.table.screens import Screen, Screens
from ghostroom_dashboard.table.seat_moves import SeatMoves
from ghostroom_dashboard.table.seating import KIOSK, Seating
from ghostroom_shared import topics
from ghostroom_shared.bus import Bus, read
from ghostroom_shared.contracts.commands import Action, Actor, OpenTable, Refused, Reply, SitDown, StartGame
from ghostroom_shared.contracts.tables import BOTS, Player, TableState
from ghostroom_shared.courier import Courier
from ghostroom_shared.disk import DiskTrouble


class Taps:
    def __init__(
        self,
        bus: Bus,
        courier: Courier,
        screens: Screens,
        seating: Seating,
        players: Players,
        moves: SeatMoves | None = None,
        *,
        now: Callable[[], float] = monotonic,
        may_parent: Callable[[str], bool] = lambda _: True,
        take_over: Callable[[Screen], None] = lambda _: None,
    ) -> None:
        self._bus = bus
        self._take_over = take_over
        self.errands = Errands(courier)
        self._screens = screens
        self._seating = seating
        self._players = players
        self._moves = moves or SeatMoves(screens, seating)
        self._newcomers = Newcomers(players, now)
        self._last_tries: dict[str, object] = {}  # to sit down, by player
        self._wardrobe = Wardrobe(
            screens,
            seating,
            players,
            lambda screen, player: (
                may_parent(screen.browser) or self._newcomers.is_new_at(screen.table, player)
            ),
        )
        screens.on_close.append(self._newcomers.forget)

    def is_ahead(self, screen: Screen) -> bool:
        return self.errands.has_too_many(screen.address or screen.id)

    def handle(self, screen: Screen, payload: bytes) -> None:
        try:
            self._handle(screen, read(FROM_PAGE, payload))
        except Refused as refusal:
            screen.refuse(refusal)

    def _handle(self, screen: Screen, tap: Tap) -> None:
        match tap:
            case Ping():
                screen.send({"pong": True})
            case Pad(message=message):
                self._bus.publish(topics.FROM_DEVICE, message, screen.id)
            case Act():
                self._act(screen, tap)
            case Join(name=typed, guest=guest):
                self._join(screen, clean_name(typed), guest)
            case Rejoin(player=player):
                if all(regular.id != player for regular in self._players.regulars()):
                    raise Refused("invalid", "There is no such player.")
                self._sit_down(screen, Player(id=player))
            case AddBot():
                if not self._hosts(screen):
                    raise Refused("not_allowed", "Only the host can add a bot.")
                seated = self._table(screen).setup.players
                self._sit_down(screen, next((bot for bot in BOTS if bot not in seated), BOTS[0]))
            case Claim(kind="claim", player=player):
                self._moves.claim(screen, self._table(screen), player)
            case Claim(kind="knock", player=player):
                self._moves.knock(screen, self._table(screen), player)
            case Claim(player=player):
                self._moves.release(screen, self._table(screen), player)
            case AnswerKnock():
                self._moves.answer(screen, self._table(screen), tap.player, tap.number, tap.let_in)
            case Dress():
                self._wardrobe.dress(screen, self._table(screen), tap)
            case SoundHere() | SoundOnTv():
                if not self._hosts(screen):
                    raise Refused("not_allowed", "Only the host can move the sound.")
                self._screens.move_sound(screen, KIOSK if isinstance(tap, SoundOnTv) else None)
            case TakeOver():
                self._take_over(screen)

    def _act(self, screen: Screen, tap: Act) -> None:
        if isinstance(tap.action, OpenTable | SitDown):
            raise Refused("not_allowed", "That is done from the lobby.")
        table, action = self._table(screen), tap.action
        if tap.player:
            self._moves.must_hold(screen, table, tap.player)
        if isinstance(action, StartGame):
            action = StartGame(audience=self._players.audience(table.setup))
        by = Actor(player=tap.player, host=self._hosts(screen))
        self._send(screen, action, by, screen.notify_if_refused)

    def _join(self, screen: Screen, name: str, guest: bool) -> None:
        """Typing a regular's name seats that regular. If they already sit here, this is a namesake."""
        seated = [player.id for player in self._table(screen).setup.players]
        known = [
            each.id for each in self._players.regulars(but=seated) if each.name.casefold() == name.casefold()
        ]
        if known and not guest:
            self._sit_down(screen, Player(id=known[0]))
        else:
            new = self._newcomers.add(screen, name, guest, beside=seated)
            self._sit_down(screen, Player(id=new), is_new=True)

    def _sit_down(self, screen: Screen, player: Player, is_new: bool = False) -> None:
        """The seat is claimed before it is asked for: the dashboard may not live to hear the reply."""
        table = self._table(screen)
        holders = self._seating.at(table.id)
        browser = None if player.bot or holders.host == screen.browser else screen.browser
        before = holders.claims.get(player.id)
        claims_it = browser != before and table.setup.seat_of(player.id) is None
        if claims_it:
            self._seating.claim(table.id, player.id, browser)
        this_try = self._last_tries[player.id] = object()

        def then(reply: Reply) -> None:
            is_last_try = self._last_tries.get(player.id) is this_try
            if is_last_try:
                del self._last_tries[player.id]
            screen.notify_if_refused(reply)
            with suppress(DiskTrouble):
                if reply.took_effect:
                    self._moves.hand_over(table.id, player.id, browser)
                elif is_last_try and reply.code != "unavailable":  # or they may have a seat after all
                    if claims_it and self._seating.at(table.id).claims.get(player.id) == browser:
                        self._seating.claim(table.id, player.id, before)
                        self._screens.refresh(table.id)
                    if is_new:
                        self._newcomers.remove(player.id)

        self._send(screen, SitDown(player=player), Actor(host=self._hosts(screen)), then)

    def _send(self, screen: Screen, action: Action, by: Actor, then: Callable[[Reply], None]) -> None:
        self.errands.send(screen.address or screen.id, Errand(screen.table, action, by, then))

    def _hosts(self, screen: Screen) -> bool:
        return self._seating.is_host(self._table(screen).id, screen.browser)

    def _table(self, screen: Screen) -> TableState:
        if screen.table not in self._screens.tables.states:
            raise Refused("no_such_table", "That table is not open.")
        return self._screens.tables.states[screen.table]

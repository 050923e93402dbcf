"""`Play`: the parts of this feature, wired together, and what the rest of the dashboard asks of it."""

from sqlalchemy import Engine

from ghostroom_dashboard.auth.family import FamilyBrowsers
from ghostroom_dashboard.auth.pin import Pin
from ghostroom_dashboard.cards.themes import Themes
from ghostroom_dashboard.devices.inventory import HardwareInventory
from ghostroom_dashboard.history.feature import LiveHistory
from ghostroom_dashboard.play.access import TableAccess
from ghostroom_dashboard.play.applause import Applause
from ghostroom_dashboard.play.audience import Spectators
from ghostroom_dashboard.play.controllers import Controllers
from ghostroom_dashboard.play.cup import Cups
from ghostroom_dashboard.play.hosts import Hosts
from ghostroom_dashboard.play.joining import Joining
from ghostroom_dashboard.play.kiosk import Kiosk
from ghostroom_dashboard.play.lifecycle import TableLifecycle
from ghostroom_dashboard.play.narrator import Narrator
from ghostroom_dashboard.play.profiles import Newcomers, ProfileEditor
from ghostroom_dashboard.play.scores import TableScores
from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_dashboard.play.seating import Seating
from ghostroom_dashboard.play.seats import Seats
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_dashboard.web.presence import ServicePresence
from ghostroom_dashboard.web.room_settings import RoomSettings
from ghostroom_shared.contracts.commands import Reply
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.messaging.rpc import Call
from ghostroom_shared.runtime.service import ServiceContext


class Play:
    def __init__(
        self,
        context: ServiceContext,
        database: Engine,
        *,
        room_settings: RoomSettings,
        presence: ServicePresence,
        pin: Pin,
        family: FamilyBrowsers,
        profiles: Profiles,
        hardware: HardwareInventory,
        history: LiveHistory,
        themes: Themes,
    ) -> None:
        self.settings = context.settings
        self.room_settings = room_settings
        self.presence = presence
        self.pin = pin
        self.family = family
        self.profiles = profiles
        self.hardware = hardware
        self.history = history
        self.themes = themes

        self.seating = Seating(database, pin.knows)
        self.screens = screens = Screens(context, self.seating)
        self.tables = screens.tables
        self.access = TableAccess(context.clock, screens, family, profiles)
        self.hosts = Hosts(context.clock, screens, pin)
        self.seats = Seats(screens, self.hosts, profiles)
        self.spectators = Spectators(context.clock, screens, self.seats, profiles)
        newcomers = Newcomers(context.clock, screens, profiles)
        self.joining = Joining(self.seats, self.spectators, newcomers, profiles, family)
        self.controllers = Controllers(screens, self.seats, self.joining)
        self.profile_editor = ProfileEditor(screens, profiles, newcomers, pin)
        self.scores = TableScores(context, screens, profiles)
        self.cups = Cups(screens, self.scores, profiles, family)
        self.narrator = Narrator(screens, profiles, self.spectators, self.scores, self.cups)
        self.applause = Applause(context.clock, screens, self.spectators)
        self.lifecycle = TableLifecycle(context.clock, screens, hardware.at)
        self.kiosk = Kiosk(context.clock, room_settings, screens, self.lifecycle)

        family.may_return_to = self.access.may_list
        family.on_change.append(screens.refresh_all)
        themes.on_change.append(screens.refresh_all)
        # The addresses of the family's open tables would let the browsers in again.
        family.before_turning_all_away.append(lambda: self.lifecycle.close_all(lambda host: host in family))
        pin.sessions.on_remove.append(self.lifecycle.close_those_of)

    @property
    def is_new_room(self) -> bool:
        return not (self.room_settings.current.is_set_up or self.settings.demo_pin)

    @property
    def has_a_family(self) -> bool:
        return self.pin.is_set or bool(self.profiles.regulars())

    def is_host(self, screen: Screen) -> bool:
        return self.seating.is_host(screen.table, screen.browser)

    def open_table(self, host: str, game: str, address: str | None = None) -> tuple[str, Call[Reply]]:
        """The new table's id, and rules' answer to come."""
        if not self.has_a_family:  # it has nothing to hide yet, and nobody who could let its TV in
            self.family.let_in(host)
        return self.lifecycle.open_table(host, game, address)

    def family_tables(self) -> list[tuple[TableState, dict[str, str]]]:
        """The liveliest first, each with its players' names by id, in the order of their seats."""
        tables = sorted(self.tables.states.values(), key=lambda table: -table.position)
        return [
            (table, self.profiles.labels([player.id for player in table.setup.players]))
            for table in tables
            if not table.setup.simulated
        ]

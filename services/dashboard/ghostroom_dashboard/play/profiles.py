"""Profiles at the table: those that people make by sitting down, and who may change one."""

from typing import Literal

from ghostroom_dashboard.auth.pin import Pin
from ghostroom_dashboard.play.screens import Screen, Screens, TypedName
from ghostroom_dashboard.players.ages import Age, born_by
from ghostroom_dashboard.players.profiles import Avatar, Profiles, least_used_avatar
from ghostroom_dashboard.web import limits, rendering
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.cards import MIN_AGE
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import LANGUAGES, Id, Language, Value
from ghostroom_shared.rate_limits import TokenBuckets


def name_of(avatar: Avatar, language: Language) -> str:
    return str(rendering.macros("pictures", language).AVATAR_NAMES[avatar]).capitalize()


class Newcomers:
    """Anybody can make a profile, and every later lobby has to offer it, so they are limited."""

    def __init__(self, clock: Clock, screens: Screens, profiles: Profiles) -> None:
        self._clock = clock
        self._profiles = profiles
        self._buckets = TokenBuckets(clock.now)
        self._arrivals: dict[str, tuple[str, float]] = {}  # where and when each first sat down
        self._made_by: dict[str, str] = {}  # the strangers' guests, with their browsers
        self._unasked: dict[str, str] = {}  # those of them who may yet be asked who they are, and where
        screens.on_change.append(self._on_change)
        screens.on_close.append(self._on_close)

    def add(self, screen: Screen, table: TableState, typed: TypedName | None, is_stranger: bool) -> str:
        """A stranger makes only guests. With no name typed, the player has their picture's."""
        if sum(1 for _ in self._profiles) >= limits.PROFILES:
            raise Refused("not_allowed", "The room knows too many players. A parent can add one more.")
        if screen.address and not self._buckets.of(screen.address, limits.NEW_PROFILES_OF_AN_ADDRESS).take():
            raise Refused("not_allowed", "That was too many new names. Try again in two minutes.")
        beside = [each.id for each in table.setup.players]
        in_use = [regular.avatar for regular in self._profiles.regulars() if regular.avatar]
        avatar = least_used_avatar(in_use, but=self._profiles.avatars(beside).values())
        name, is_guest = typed or (name_of(avatar, screen.language), False)
        player = self._profiles.add(name, is_guest or is_stranger, screen.language, avatar=avatar)
        self._arrivals[player] = table.id, self._clock.now()
        if is_stranger:
            self._made_by[player], self._unasked[player] = screen.browser, table.id
        return player

    def remove(self, player: str) -> None:
        for known in (self._arrivals, self._made_by, self._unasked):
            known.pop(player, None)
        self._profiles.remove(player)

    def is_new_at(self, table: str, player: str) -> bool:
        first, since = self._arrivals.get(player, (None, 0))
        return first == table and self._clock.now() - since < limits.NEW_SECONDS

    def is_guest_of(self, browser: str, player: str) -> bool:
        return self._made_by.get(player) == browser

    def unasked_guests(self, screen: Screen) -> list[str]:
        """Those whom this browser seated here as a stranger, and who have not played yet."""
        here = (guest for guest, table in self._unasked.items() if table == screen.table)
        return [guest for guest in here if self.is_guest_of(screen.browser, guest)]

    def mark_asked(self, guest: str) -> None:
        del self._unasked[guest]

    def _on_change(self, table: TableState) -> None:
        if table.game:
            self._ask_no_more(table.id)

    def _on_close(self, table: str) -> None:
        self._arrivals = {player: each for player, each in self._arrivals.items() if each[0] != table}
        self._ask_no_more(table)

    def _ask_no_more(self, table: str) -> None:
        self._unasked = {guest: at for guest, at in self._unasked.items() if at != table}


class EditProfile(Value):
    kind: Literal["edit_profile"]
    player: Id
    avatar: Avatar | None = None
    language: Language | None = None
    age: Age | None = None
    stays_seated: bool | None = None


class ProfileEditor:
    def __init__(self, screens: Screens, profiles: Profiles, newcomers: Newcomers, pin: Pin) -> None:
        self._screens = screens
        self._profiles = profiles
        self._newcomers = newcomers
        self._pin = pin

    def edit(self, screen: Screen, table: TableState, tap: EditProfile) -> None:
        seated = [player.id for player in table.setup.players]
        if tap.player not in seated or tap.player not in self._profiles:
            raise Refused("invalid", "That player is not at this table.")
        if not self._speaks_for(screen, table, tap.player):
            if self._screens.seating.is_host(table.id, screen.browser):
                raise Refused("not_allowed", "That needs the player’s own screen, or the parent’s PIN.")
            raise Refused("not_allowed", "That is not your seat.")
        # Any of the family can open a table and seat a regular there, and a profile is the same everywhere.
        games = [each for each in self._screens.in_play() if each.setup.seat_of(tap.player) is not None]
        if not all(self._speaks_for(screen, each, tap.player) for each in games):
            raise Refused("not_allowed", "That player is in a game at another table. Change it there.")
        is_older = tap.age and tap.age > (self._profiles.profile(tap.player).age or MIN_AGE)
        if is_older and not self._may_make_older(screen, tap.player):  # the age decides a child's cards
            raise Refused("not_allowed", "Only a parent can make a player older. That needs the PIN.")
        avatars = self._profiles.avatars(seated)
        if tap.avatar != avatars[tap.player] and tap.avatar in avatars.values():
            raise Refused("invalid", "Somebody at this table has that picture.")
        changes = tap.model_dump(exclude={"kind", "player", "age"}, exclude_none=True)
        if tap.age:
            changes["born_by"] = born_by(tap.age, known=self._profiles.profile(tap.player).born_by)
        if changes:
            self._profiles.change(tap.player, **changes, **self._name_to_follow(tap))
            for each in self._screens.watched():
                if each.setup.seat_of(tap.player) is not None:
                    self._screens.refresh(each.id)

    def _name_to_follow(self, tap: EditProfile) -> dict[str, str]:
        """Whoever is called after their picture is called after the next one."""
        profile = self._profiles.profile(tap.player)
        for language in LANGUAGES:
            if tap.avatar and profile.avatar and profile.name == name_of(profile.avatar, language):
                return {"name": name_of(tap.avatar, language)}
        return {}

    def _speaks_for(self, screen: Screen, table: TableState, player: str) -> bool:
        holder = self._screens.seating.at(table.id).holder_of(player)
        return holder == screen.browser or self._pin.admits(screen.browser)

    def _may_make_older(self, screen: Screen, player: str) -> bool:
        is_parent = not self._pin.is_set or self._pin.admits(screen.browser)
        return is_parent or self._newcomers.is_new_at(screen.table, player)

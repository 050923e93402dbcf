"""The roster: what a parent can do with the profiles, on the pages or through the API."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Protocol

from pydantic import ConfigDict, Field

from ghostroom_dashboard.players.ages import Age, born_by
from ghostroom_dashboard.players.names import clean_name, name_key
from ghostroom_dashboard.players.profiles import AVATARS, Avatar, Profile, Profiles
from ghostroom_dashboard.web import rendering
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.amendments import Amendment, ForgetPlayer, MergePlayers
from ghostroom_shared.contracts.cards import GROWN_UP
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.values import Language, Value

rendering.add_globals(AVATARS=AVATARS, GROWN_UP=GROWN_UP)

MOST_NAMESAKES = 10
MOST_DOUBLES = 50
WIPE_AGAIN_SECONDS = 1.0


class Details(Value):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(description="1 to 24 letters, in any script.", examples=["Mia"])]
    guest: Annotated[bool, Field(description="A guest is not offered in lobbies.")] = False
    avatar: Annotated[Avatar | None, Field(description="If null, the one they have or a free one.")] = None
    language: Annotated[Language | None, Field(description="If null, that of their screen.")] = None
    age: Annotated[Age | None, Field(description="Whole years; it grows by itself. Null counts as 4.")] = None
    birth_year: Annotated[
        int | None, Field(description="Instead of `age`. Worked out from an age, it may be one too late.")
    ] = None
    stays_seated: Annotated[
        bool | None, Field(description="They get no task that needs standing up. If null, as it was.")
    ] = None


class Member(Details):
    id: str
    games: Annotated[int, Field(description="Finished games, of every kind.")]


class PastGames(Protocol):
    """What the roster needs of the history, which is a higher feature."""

    def games_of(self, players: Sequence[str], /) -> Mapping[str, int]: ...

    def together(self, one: str, other: str, /) -> int: ...

    async def amend(self, amendment: Amendment, /) -> None: ...


class Copies(Protocol):
    """The backups, from which a forgotten player must go too."""

    async def wipe(self) -> None: ...

    def wipe_in_the_background(self) -> None: ...

    def clear_uploads(self) -> None: ...


class Roster:
    def __init__(
        self,
        profiles: Profiles,
        clock: Clock,
        *,
        history: PastGames,
        backups: Copies | None,
        clear_speech: Callable[[], None],
        on_change: Callable[[], None],
    ) -> None:
        self.history = history
        self._profiles = profiles
        self._clock = clock
        self._backups = backups
        self._clear_speech = clear_speech
        self._on_change = on_change
        self._one_at_a_time = asyncio.Lock()  # or two merges could each take away whom the other keeps
        profiles.give_pictures()
        profiles.on_forget.append(lambda: clock.after(WIPE_AGAIN_SECONDS, self._wipe_again))

    def search(self, text: str = "", guest: bool | None = None) -> list[Profile]:
        wanted = name_key(text)
        return [
            profile
            for profile in self._profiles.in_order()
            if wanted in name_key(profile.name) and guest in (None, profile.guest)
        ]

    def members(self, profiles: Sequence[Profile]) -> list[Member]:
        games = self.history.games_of([each.id for each in profiles])
        return [
            Member(
                games=games.get(each.id, 0),
                **{name: getattr(each, name) for name in ("id", *Details.model_fields)},
            )
            for each in profiles
        ]

    def member(self, player: str) -> Member:
        if player not in self._profiles:
            raise Refused("not_found", "There is no such player.")
        return self.members([self._profiles.profile(player)])[0]

    def namesakes(self, name: str, but: str = "") -> list[Member]:
        """Who else has that name. Nobody, if the player `but` has it already."""
        known = self._profiles.called(clean_name(name))
        return [] if any(each.id == but for each in known) else self.members(known[:MOST_NAMESAKES])

    def doubles_of(self, member: Member, text: str = "") -> list[Member]:
        """Who else this may really be, the likeliest first: namesakes, regulars, the latest guests."""
        likely = dict.fromkeys([*([] if text else self._profiles.called(member.name)), *self.search(text)])
        return self.members([each for each in likely if each.id != member.id][:MOST_DOUBLES])

    def labels(self, members: Iterable[Member]) -> dict[str, str]:
        return self._profiles.labels_in_the_room([member.id for member in members])

    def add(self, details: Details) -> Member:
        name = clean_name(details.name)
        born_by(details.age, details.birth_year)  # refuses a wrong year before anybody is added
        return self.change(self._profiles.add(name, details.guest, avatar=details.avatar), details)

    def change(self, player: str, details: Details) -> Member:
        self.member(player)
        self._profiles.change(
            player,
            name=clean_name(details.name),
            language=details.language,
            born_by=born_by(details.age, details.birth_year, self._profiles.profile(player).born_by),
            **details.model_dump(include={"guest", "avatar", "stays_seated"}, exclude_none=True),
        )
        self._on_change()
        return self.member(player)

    def check_merge(self, player: str, into: str, even_if_rivals: bool) -> tuple[Member, Member]:
        pair = self.member(player), self.member(into)
        if player == into:
            raise Refused("invalid", "Choose two different players.")
        if not even_if_rivals and self.history.together(player, into):
            raise Refused("invalid", "These two have played against each other, so they are not one person.")
        return pair

    async def merge(self, player: str, into: str, even_if_rivals: bool = False) -> Member:
        async with self._one_at_a_time:
            self.check_merge(player, into, even_if_rivals)
            await self.history.amend(MergePlayers(player=player, into=into))
        self._on_change()
        return self.member(into)

    async def forget(self, player: str) -> None:
        async with self._one_at_a_time:
            self.member(player)
            await self.history.amend(ForgetPlayer(player=player))
        self._on_change()
        await asyncio.to_thread(self._profiles.leave_no_trace)
        await asyncio.to_thread(self._clear_speech)  # nothing tells which recordings say their name
        if self._backups:
            self._backups.clear_uploads()
            await self._backups.wipe()

    def _wipe_again(self) -> None:
        """Rules may have answered too late for `forget`, or a download may have been in its way."""
        self._clear_speech()
        self._empty_the_journal()
        if self._backups:
            self._backups.clear_uploads()
            self._backups.wipe_in_the_background()

    def _empty_the_journal(self) -> None:
        if not self._profiles.leave_no_trace():
            self._clock.after(WIPE_AGAIN_SECONDS, self._empty_the_journal)

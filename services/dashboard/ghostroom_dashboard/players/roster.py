"""What a parent can do with the profiles."""

import asyncio
from collections.abc import Iterable
from typing import Annotated

from pydantic import ConfigDict, Field

from ghostroom_dashboard.history import History
from ghostroom_dashboard.history.amendments import Amendments
from ghostroom_dashboard.players.avatars import Avatar
from ghostroom_dashboard.players.names import clean_name
from ghostroom_dashboard.players.profiles import AgeBand, Players, Profile
from ghostroom_dashboard.speech.recordings import Recordings
from ghostroom_dashboard.table.screens import Screens
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.amendments import ForgetPlayer, MergePlayers
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.values import Language, Value

MOST_NAMESAKES = 10
WIPE_AGAIN_SECONDS = 1.0


class Details(Value):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(description="1 to 24 letters, in any script.", examples=["Mia"])]
    guest: Annotated[bool, Field(description="A guest is not offered in lobbies.")] = False
    avatar: Annotated[Avatar | None, Field(description="If null, the one they have or a free one.")] = None
    language: Annotated[Language | None, Field(description="If null, that of their screen.")] = None
    age: Annotated[AgeBand | None, Field(description="Their band’s first year. Null counts as 4.")] = None


class Member(Details):
    id: str
    games: Annotated[int, Field(description="Finished games, of every kind.")]


class Roster:
    def __init__(
        self,
        players: Players,
        history: History,
        amendments: Amendments,
        screens: Screens,
        speech: Recordings,
        clock: Clock,
    ) -> None:
        self._players = players
        self._history = history
        self._amendments = amendments
        self._screens = screens
        self._speech = speech
        self._clock = clock
        self._one_at_a_time = asyncio.Lock()  # or two merges could each take away whom the other keeps
        players.on_forget.append(lambda: self._clock.after(WIPE_AGAIN_SECONDS, self._wipe_again))

    def search(self, text: str = "", guest: bool | None = None) -> list[Profile]:
        """Regulars in the order in which they first came, then guests from the latest back."""
        wanted = text.strip().casefold()
        found = (
            profile
            for profile in self._players
            if wanted in profile.name.casefold() and guest in (None, profile.guest)
        )
        return sorted(found, key=lambda each: (each.guest, -each.number if each.guest else each.number))

    def members(self, profiles: Iterable[Profile]) -> list[Member]:
        details = {each.id: each._asdict() for each in profiles}
        games = self._history.games_of(list(details))
        return [
            Member(
                id=player, games=games.get(player, 0), **{name: has[name] for name in Details.model_fields}
            )
            for player, has in details.items()
        ]

    def member(self, player: str) -> Member:
        if player not in self._players:
            raise Refused("not_found", "There is no such player.")
        return self.members([self._players.profile(player)])[0]

    def doubles_of(self, member: Member) -> list[Member]:
        """Who else this may really be: a namesake, or any regular."""
        namesakes = [
            each for each in self.search(member.name) if each.name.casefold() == member.name.casefold()
        ]
        likely = dict.fromkeys([*namesakes[:MOST_NAMESAKES], *self._players.regulars()])
        return self.members(each for each in likely if each.id != member.id)

    def add(self, details: Details) -> Member:
        player = self._players.add(**dict(details.but(name=clean_name(details.name))))
        self._show()
        return self.member(player)

    def change(self, player: str, details: Details) -> Member:
        before = self.member(player)
        details = details.but(name=clean_name(details.name), avatar=details.avatar or before.avatar)
        self._players.change(player, **dict(details))
        self._show()
        return self.member(player)

    def check_merge(self, player: str, into: str) -> tuple[Member, Member]:
        pair = self.member(player), self.member(into)
        if player == into:
            raise Refused("invalid", "Choose two different players.")
        if self._history.together(player, into):
            raise Refused("invalid", "These two have played against each other, so they are not one person.")
        return pair

    async def merge(self, player: str, into: str) -> Member:
        async with self._one_at_a_time:
            self.check_merge(player, into)
            await self._amendments.make(MergePlayers(player=player, into=into))
        self._show()
        return self.member(into)

    async def forget(self, player: str) -> None:
        async with self._one_at_a_time:
            self.member(player)
            await self._amendments.make(ForgetPlayer(player=player))
        self._show()
        await asyncio.to_thread(self._players.leave_no_trace)
        await asyncio.to_thread(self._speech.clear)  # nothing tells which recordings say their name

    def _wipe_again(self) -> None:
        """Rules may have answered too late for `forget`, or a download may have been in its way."""
        self._speech.clear()
        self._empty_the_journal()

    def _empty_the_journal(self) -> None:
        if not self._players.leave_no_trace():
            self._clock.after(WIPE_AGAIN_SECONDS, self._empty_the_journal)

    def _show(self) -> None:
        for table in self._screens.watched():  # lobbies offer regulars who are not seated, too
            self._screens.refresh(table.id)

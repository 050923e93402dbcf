"""The audience of a full table (T4): it cheers, votes under H5, and waits in line for a seat.

`Seating` stores the line and its votes. Rules hears only their head count.
"""

from contextlib import suppress
from typing import Literal

from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_dashboard.play.seating import Spectator
from ghostroom_dashboard.play.seats import Seats
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_dashboard.web import limits
from ghostroom_dashboard.web.languages import catalogue
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.commands import AnswerPrompt, Refused, Reply
from ghostroom_shared.contracts.prompts import AudienceVoted, Prompt, Vote
from ghostroom_shared.contracts.tables import Player, TableState
from ghostroom_shared.contracts.values import MAX_SEATS, Id, Value
from ghostroom_shared.messaging.rpc import HOST, Overdue
from ghostroom_shared.storage.health import StorageError

REVIEW_SECONDS = 1
RECONNECT_SECONDS = 6  # after a restart, so that the first page to be back is not taken for the only one


class AudienceVote(Value):
    kind: Literal["audience_vote"]
    prompt: Id
    done: bool


class Spectators:
    def __init__(self, clock: Clock, screens: Screens, seats: Seats, profiles: Profiles) -> None:
        self._clock = clock
        self._screens = screens
        self._seating = screens.seating
        self._seats = seats
        self._profiles = profiles
        self._started_at = clock.now()
        # Tables. One head count at a time, so that none overtakes a later one.
        self._reporting: set[str] = set()
        screens.on_change.append(self._fill_a_seat)
        screens.on_move.append(self._report_votes)
        every(clock, REVIEW_SECONDS, self._review)

    def line(self, table: TableState) -> list[Spectator]:
        """The earliest first. Not those who have got a seat, or lost their profile."""
        holders = self._seating.at(table.id)
        return [
            each
            for each in holders.line
            if each.player in self._profiles
            and table.setup.seat_of(each.player) is None
            and not (each.has_phone and holders.seats_of(each.browser, table.setup))
        ]

    def at(self, table: TableState) -> dict[str, str]:
        """Those with a phone, by its browser."""
        return {each.browser: each.player for each in self.line(table) if each.has_phone}

    def votes(self, table: TableState) -> dict[str, bool | None]:
        prompt = table.prompt and table.prompt.id
        return {each.player: each.vote for each in self.line(table) if prompt and each.prompt == prompt}

    def would_take(self, screen: Screen, table: TableState) -> bool:
        """A phone's owner, or from a host somebody with no phone."""
        is_host = self._seating.is_host(table.id, screen.browser)
        return len(table.setup.players) >= MAX_SEATS and (is_host or self._is_own_phone(screen, table))

    def add(self, screen: Screen, table: TableState, player: str) -> None:
        line, has_phone = self.line(table), self._is_own_phone(screen, table)
        if screen.browser in self.at(table) or any(each.player == player for each in line):
            raise Refused("invalid", "You are in the audience already.")
        if len(line) >= limits.SPECTATORS:
            raise Refused("not_allowed", "The table is full, and so is the audience.")
        self._store(table, [*line, Spectator(player, screen.browser, has_phone)])
        if not has_phone:
            screen.notify(
                catalogue(screen.language).gettext("The table is full, so you are in the audience.")
            )

    def remove(self, screen: Screen, table: TableState, player: str) -> None:
        is_host = self._seating.is_host(table.id, screen.browser)
        if self.at(table).get(screen.browser) != player and not is_host:
            raise Refused("not_allowed", "Only the host can decide that for somebody else.")
        self._store(table, [each for each in self.line(table) if each.player != player])

    def vote(self, screen: Screen, table: TableState, tap: AudienceVote) -> None:
        player, prompt = self._spectator_at(screen, table), _open_vote(table)
        if prompt is None or prompt.id != tap.prompt:
            raise Refused("too_late", "The table has moved on.")
        if player in self.votes(table):
            raise Refused("too_late", "You have already voted.")
        line = [
            each._replace(prompt=prompt.id, vote=tap.done) if each.player == player else each
            for each in self.line(table)
        ]
        self._store(table, line)
        self._report_votes(table)

    def _spectator_at(self, screen: Screen, table: TableState) -> str:
        if player := self.at(table).get(screen.browser):
            return player
        raise Refused("not_allowed", "That is for the audience.")

    def _is_own_phone(self, screen: Screen, table: TableState) -> bool:
        is_shared = screen.page == "tv" or self._seating.at(table.id).host == screen.browser
        return not is_shared and not self._seats.has_seat(screen.browser, table)

    def _store(self, table: TableState, line: list[Spectator]) -> None:
        self._seating.set_line(table.id, line)
        self._screens.refresh(table.id)

    def _is_awaited(self, spectator: Spectator, table: TableState) -> bool:
        is_early = self._clock.now() < self._started_at + RECONNECT_SECONDS
        return is_early or self._screen_of(spectator, table) is not None

    def _screen_of(self, spectator: Spectator, table: TableState) -> Screen | None:
        return next((each for each in self._screens.at(table.id) if each.browser == spectator.browser), None)

    def _report_votes(self, table: TableState) -> None:
        """The vote waits only for those whose page is open."""
        if not (prompt := _open_vote(table)):
            return
        votes = self.votes(table)
        silent = [each for each in self.line(table) if each.has_phone and each.player not in votes]
        cast, undecided = list(votes.values()), sum(self._is_awaited(each, table) for each in silent)
        count = AudienceVoted(done=cast.count(True), not_done=cast.count(False), undecided=undecided)
        if table.id in self._reporting or count == (prompt.audience or AudienceVoted()):
            return

        def then(reply: Reply) -> None:
            if not isinstance(reply, Overdue):
                self._reporting.discard(table.id)

        self._reporting.add(table.id)
        self._screens.rpc.send(table.id, AnswerPrompt(prompt=prompt.id, answer=count), HOST, then)

    def _fill_a_seat(self, table: TableState) -> None:
        """Somebody whose page is closed is passed over, and keeps their place."""
        line = self.line(table)
        with suppress(StorageError):  # the next review tries again
            if len(line) < len(self._seating.at(table.id).line):  # or they would be back on standing up
                self._store(table, line)
            if len(table.setup.players) < MAX_SEATS and not self._seats.arriving(table):
                first = next((each for each in line if self._is_awaited(each, table)), None)
                if first and (screen := self._screen_of(first, table)):
                    self._seats.sit_down(screen, table, Player(id=first.player))

    def _review(self) -> None:
        """Pages open and close, and messages get lost."""
        for table in self._screens.watched():
            self._fill_a_seat(table)
            self._report_votes(table)


def _open_vote(table: TableState) -> Prompt | None:
    """One in which the audience has a say."""
    prompt = table.prompt
    return prompt if prompt and isinstance(prompt.question, Vote) and prompt.question.audience else None

"""The statistics, arranged as their page looks things up."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeVar

from ghostroom_dashboard.players import Players
from ghostroom_dashboard.statistics import NamedStatistics
from ghostroom_shared.contracts.statistics import Wins
from ghostroom_shared.contracts.values import MAX_SEATS


class Person(NamedTuple):
    name: str
    avatar: str
    seat: int  # only for its colour


class AboutSomebody(Protocol):
    @property
    def player(self) -> str | None: ...


Row = TypeVar("Row", bound=AboutSomebody)


class StatisticsView:
    def __init__(self, stats: NamedStatistics, players: Players, focus: str | None) -> None:
        self.stats = stats
        self.focus = focus
        avatars = players.avatars(list(stats.names))
        self.people = {
            player: Person(name, avatars[player], players.profile(player).number % MAX_SEATS)
            for player, name in stats.names.items()
        }
        regulars = (regular.id for regular in players.regulars())
        self.choices = players.labels(list(dict.fromkeys([*regulars, *stats.names, *filter(None, [focus])])))
        self.careers = self.in_view(stats.players)
        self.is_empty = not (self.careers if focus else stats.games)
        self.elsewhere = [
            each
            for each in stats.scopes
            if (each.preset, each.simulated) != (stats.scope.preset, stats.scope.simulated)
            or stats.scope.game not in (None, each.game)
        ]
        self.meetings = {(each.player, each.other): each for each in stats.head_to_head}

    def in_view(self, rows: Iterable[Row]) -> list[Row]:
        """Beside the player in focus only everybody together is shown."""
        return [row for row in rows if not self.focus or row.player in (self.focus, None)]

    def wins_over_time(self, player: str) -> list[Wins]:
        absent = Wins(player=player, games=0, wins=0)
        return [
            next((each for each in period.players if each.player == player), absent)
            for period in self.stats.periods
        ]

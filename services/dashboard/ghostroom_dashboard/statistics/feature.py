"""Asks scoring for statistics, and adds the names and card texts that scoring knows only by id."""

from collections.abc import Iterable, Sequence
from datetime import date

from pydantic import Field

from ghostroom_dashboard.history.feature import LiveHistory
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.chronicle import (
    PlayerFigures,
    PlayerRequest,
    PlayerSelection,
    YearFigures,
    YearRequest,
    YearSelection,
)
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.games import game_contracts
from ghostroom_shared.contracts.highlights import Cup, CupPlace, HighlightsRequest, NewBest
from ghostroom_shared.contracts.sheets import HeadStartRequest, Suggestion
from ghostroom_shared.contracts.statistics import Record, Selection, Statistics, StatisticsRequest, Wins
from ghostroom_shared.contracts.values import Id, Language, Value
from ghostroom_shared.messaging.rpc import RpcClient
from ghostroom_shared.runtime.service import ServiceContext


class Named(Value):
    names: dict[str, str] = Field(description="Of every player who appears, by id.")


class Worded(Value):
    wordings: dict[str, dict[str, str]] = Field(description="Of every card that appears, as last played.")


class NamedStatistics(Worded, Named, Statistics):
    pass


class NamedPlayerFigures(Worded, PlayerFigures):
    pass


class NamedYear(Named, YearFigures):
    pass


class NamedCup(Named, Cup):
    pass


class GameBests(Value):
    bests: tuple[NewBest, ...]
    first_wins: tuple[Id, ...]


class StatisticsClient:
    """Each answer is as of every game that the history shows."""

    def __init__(self, context: ServiceContext, profiles: Profiles, history: LiveHistory) -> None:
        self.profiles = profiles
        self._history = history
        requests = (
            topics.STATISTICS_REQUEST,
            topics.PLAYER_REQUEST,
            topics.YEAR_REQUEST,
            topics.HIGHLIGHTS_REQUEST,
            topics.HEAD_START_REQUEST,
        )
        self._scoring = RpcClient("dashboard-statistics", context.bus, context.clock, *requests)

    async def look_up(
        self, selection: Selection, cards_in: Language | None, parts: Sequence[str] | None = None
    ) -> NamedStatistics:
        """With the cards' texts only if it is given their language."""
        request = StatisticsRequest(**dict(selection), parts=parts, as_of=self._history.position)
        found = (await self._scoring.ask(topics.STATISTICS_REQUEST, request)).statistics
        if selection.game not in (None, *game_contracts(), *(played.game for played in found.scopes)):
            raise Refused("not_found", "The room has no such game.")
        tonight = found.evening.players if found.evening else ()
        names = self._names(found.players, tonight, found.records)
        wordings = self._wordings(found.card_ids(), cards_in) if cards_in else {}
        return NamedStatistics(**dict(found), names=names, wordings=wordings)

    async def player(
        self, player: str, selection: PlayerSelection, language: Language, in_brief: bool = False
    ) -> NamedPlayerFigures:
        """In brief, only the favourite card has its texts."""
        request = PlayerRequest(
            **dict(selection), player=player, in_brief=in_brief, as_of=self._history.position
        )
        found = (await self._scoring.ask(topics.PLAYER_REQUEST, request)).figures
        if not (found.years or player in self.profiles):
            raise Refused("not_found", "There is no such player.")
        cards = found.card_ids()[: 1 if in_brief else None]
        return NamedPlayerFigures(**dict(found), wordings=self._wordings(cards, language))

    async def year(self, selection: YearSelection, with_records: bool = False) -> NamedYear:
        request = YearRequest(**dict(selection), with_records=with_records, as_of=self._history.position)
        found = (await self._scoring.ask(topics.YEAR_REQUEST, request)).figures
        names = self._names(found.players, found.records)
        return NamedYear(**dict(found), names=names)

    async def cup(self, evening: date | None, simulated: bool = False) -> NamedCup:
        """With no evening, tonight's."""
        request = HighlightsRequest(date=evening, simulated=simulated, as_of=self._history.position)
        found = (await self._scoring.ask(topics.HIGHLIGHTS_REQUEST, request)).cup
        return NamedCup(**dict(found), names=self._names(found.players))

    async def bests(self, game: str) -> GameBests:
        request = HighlightsRequest(game=self._history.require_summary(game).id, as_of=self._history.position)
        return GameBests(**dict(await self._scoring.ask(topics.HIGHLIGHTS_REQUEST, request)))

    async def suggestion(self, players: Sequence[str]) -> Suggestion:
        """As a lobby with these players would get."""
        ages = self.profiles.known_ages(players)
        return await self._scoring.ask(
            topics.HEAD_START_REQUEST, HeadStartRequest(players=players, ages=ages)
        )

    def _names(self, *lists: Iterable[Wins | Record | CupPlace]) -> dict[str, str]:
        return self.profiles.labels(list(dict.fromkeys(row.player for rows in lists for row in rows)))

    def _wordings(self, cards: Iterable[str], language: Language) -> dict[str, dict[str, str]]:
        played = {card: self._history.last_wording(card) for card in cards}
        return {card: wording.in_language(language) for card, wording in played.items() if wording}

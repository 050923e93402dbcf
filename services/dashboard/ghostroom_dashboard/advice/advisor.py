"""Finds the few things that are worth a parent's tap. docs/api/players.md defines each.

Nothing is stored about an item: it goes away with its cause.
"""

import asyncio
from itertools import chain, islice, zip_longest
from typing import Literal

from pydantic import Field

from ghostroom_dashboard.cards.library import CardLibrary
from ghostroom_dashboard.devices.inventory import HardwareInventory
from ghostroom_dashboard.history.feature import LiveHistory
from ghostroom_dashboard.history.filters import Filter
from ghostroom_dashboard.statistics.feature import Named, NamedStatistics, StatisticsClient
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.games.finger import FingerStatistics, UnwantedCard
from ghostroom_shared.contracts.games.grab import GrabOptions
from ghostroom_shared.contracts.library import Pack, Search
from ghostroom_shared.contracts.statistics import LongWait, Selection
from ghostroom_shared.contracts.tables import Player, Setup
from ghostroom_shared.contracts.values import Count, Id, JsonObject, Language, Model, Value

MOST = 4


class ChargeDevice(Value):
    kind: Literal["charge_device"] = "charge_device"
    unit: Id
    model: Model


class GiveHeadStart(LongWait):
    kind: Literal["give_head_start"] = "give_head_start"
    players: tuple[Id, ...] = Field(description="Those of their last game.")
    ms: dict[Id, Count] = Field(description="The head starts that would make that table even.")

    @property
    def options(self) -> JsonObject:
        return GrabOptions(house_rules=("head_start",), head_start_ms=self.ms).as_json()


class BanCard(UnwantedCard):
    kind: Literal["ban_card"] = "ban_card"
    truth: str
    dare: str


class WriteCards(Value):
    kind: Literal["write_cards"] = "write_cards"
    pack: Pack


Item = ChargeDevice | GiveHeadStart | BanCard | WriteCards


class Advice(Named):
    items: tuple[Item, ...]


class Advisor:
    def __init__(
        self,
        statistics: StatisticsClient,
        library: CardLibrary,
        history: LiveHistory,
        units: HardwareInventory,
    ) -> None:
        self._statistics = statistics
        self._library = library
        self._history = history
        self._units = units
        self._profiles = statistics.profiles

    async def advise(self, language: Language) -> Advice:
        """One of each kind comes before a second of any."""
        stats, packs = await asyncio.gather(self._figures(), self._library.packs())
        head_starts, cards = await asyncio.gather(self._head_starts(stats), self._cards(stats, language))
        has_written = any(pack.is_on and pack.unseen and not pack.built_in for pack in packs)
        used_up = [WriteCards(pack=pack) for pack in packs if pack.is_used_up and not has_written]
        in_turns = chain.from_iterable(zip_longest(self._flat_batteries(), head_starts, cards, used_up))
        items = list(islice(filter(None, in_turns), MOST))
        about = (item.player for item in items if isinstance(item, GiveHeadStart | BanCard))
        return Advice(items=items, names={player: stats.names[player] for player in about})

    async def head_start_for(self, player: str) -> GiveHeadStart:
        for item in await self._head_starts(await self._figures()):
            if item.player == player:
                return item
        raise Refused("too_late", "They no longer need a head start.")

    async def _figures(self) -> NamedStatistics:
        return await self._statistics.look_up(Selection(preset="all"), None, ["waits", "finger"])

    def _is_a_child(self, player: str) -> bool:
        return player in self._profiles and self._profiles.profile(player).is_a_child

    def _flat_batteries(self) -> list[ChargeDevice]:
        return [
            ChargeDevice(unit=unit.id, model=unit.model)
            for unit in self._units.inventory.units
            if unit.status and "battery_low" in unit.status.faults
        ]

    async def _head_starts(self, stats: NamedStatistics) -> list[GiveHeadStart]:
        """Not for a child whom it would not help, or whose last game had as much, or was a team's."""
        found = []
        for wait in stats.without_a_win:
            if wait.game != "grab" or not self._is_a_child(wait.player):
                continue
            theirs = Filter(player=[wait.player], game=wait.game, simulated=stats.scope.simulated)
            for last in self._history.latest_summaries(0, 1, theirs):
                players = tuple(dict.fromkeys(each.id for each in last.players if each.id in self._profiles))
                ms = (await self._statistics.suggestion(players)).ms
                had = GrabOptions.model_validate(last.options)
                if not had.together and ms.get(wait.player, 0) > had.head_start_ms.get(wait.player, 0):
                    found.append(GiveHeadStart(**dict(wait), players=players, ms=ms))
        return found

    async def _cards(self, stats: NamedStatistics, language: Language) -> list[BanCard]:
        """Only those that can still come to that child."""
        finger: FingerStatistics | None = getattr(stats, "finger", None)
        habits = [each for each in (finger.unwanted if finger else ()) if self._is_a_child(each.player)]
        if not habits:
            return []
        library = await self._library.ask(Search(ids={habit.card for habit in habits}, banned=False))
        in_play = {card.id: card for card in library.cards if library.pack(card.pack).is_on}
        found = []
        for habit in habits:
            alone = Setup(game="finger", players=(Player(id=habit.player),))
            if (card := in_play.get(habit.card)) and card.suits(self._profiles.audience(alone), habit.player):
                words = card.translations.get(language, card)
                found.append(BanCard(**dict(habit), truth=words.truth, dare=words.dare))
        return found

"""Every topic in the room. The `{}` in a name is its key: a table, a device, or a request's sender."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from ghostroom_shared.contracts.amendments import AmendRequest, AmendResult
from ghostroom_shared.contracts.chronicle import PlayerRequest, PlayerResult, YearRequest, YearResult
from ghostroom_shared.contracts.commands import Command, Reply
from ghostroom_shared.contracts.devices import Attachment, FromDevice, Show, ToDevice
from ghostroom_shared.contracts.highlights import Highlights, HighlightsRequest
from ghostroom_shared.contracts.library import LibraryRequest, LibraryResult
from ghostroom_shared.contracts.log import LogEntry, LogHead, LogPage, LogPull
from ghostroom_shared.contracts.presence import Presence
from ghostroom_shared.contracts.sheets import HeadStartRequest, HeadStarts, ScoreSheet, SheetRequest
from ghostroom_shared.contracts.statistics import StatisticsRequest, StatisticsResult
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.units import Inventory, UnitCommand
from ghostroom_shared.contracts.values import ServiceName

M = TypeVar("M")
R = TypeVar("R")

PREFIX = "ghostroom"
KIB = 1024
LARGEST_MESSAGE = 2048 * KIB


@dataclass(frozen=True, eq=False)
class Topic(Generic[M]):
    name: str
    contract: Any
    limit: int = 16 * KIB
    refusals: "Topic[Any] | None" = None  # where the sender hears of a refusal, under the same key

    def path(self, key: str) -> str:
        return f"{PREFIX}/{self.name.format(key)}"

    def key_in(self, path: str) -> str:
        before, _, after = self.name.partition("{}")
        return path.removeprefix(f"{PREFIX}/{before}").removesuffix(after)

    @cached_property
    def adapter(self) -> TypeAdapter[M]:
        return TypeAdapter(self.contract)


REPLY = Topic[Reply]("reply/{}", Reply)


@dataclass(frozen=True, eq=False)
class RequestTopic(Topic[M], Generic[M, R]):
    """`service` answers on `results` and refuses on `REPLY`, both under the sender's key."""

    _: KW_ONLY
    service: ServiceName
    results: Topic[R]
    refusals: Topic[Any] | None = REPLY


# Rules
TABLE = Topic[TableState]("table/{}", TableState, limit=64 * KIB)
ENTRY = Topic[LogEntry]("log/entry", LogEntry, limit=64 * KIB)
HEAD = Topic[LogHead]("log/head", LogHead)
COMMAND = RequestTopic[Command, Reply]("command/{}", Command, 256 * KIB, service="rules", results=REPLY)
PAGE = Topic[LogPage]("log/page/{}", LogPage, limit=LARGEST_MESSAGE)
PULL = RequestTopic[LogPull, LogPage]("log/pull/{}", LogPull, service="rules", results=PAGE)
AMENDED = Topic[AmendResult]("amend/result/{}", AmendResult)
AMEND = RequestTopic[AmendRequest, AmendResult](
    "amend/request/{}", AmendRequest, service="rules", results=AMENDED
)

# Scoring
SHEET = Topic[ScoreSheet]("sheet/result/{}", ScoreSheet, limit=LARGEST_MESSAGE)
SHEET_REQUEST = RequestTopic[SheetRequest, ScoreSheet](
    "sheet/request/{}", SheetRequest, service="scoring", results=SHEET
)
HEAD_STARTS = Topic[HeadStarts]("head-starts/result/{}", HeadStarts)
HEAD_START_REQUEST = RequestTopic[HeadStartRequest, HeadStarts](
    "head-starts/request/{}", HeadStartRequest, service="scoring", results=HEAD_STARTS
)
STATISTICS = Topic[StatisticsResult]("statistics/result/{}", StatisticsResult, limit=LARGEST_MESSAGE)
STATISTICS_REQUEST = RequestTopic[StatisticsRequest, StatisticsResult](
    "statistics/request/{}", StatisticsRequest, service="scoring", results=STATISTICS
)
HIGHLIGHTS = Topic[Highlights]("highlights/result/{}", Highlights, limit=LARGEST_MESSAGE)
HIGHLIGHTS_REQUEST = RequestTopic[HighlightsRequest, Highlights](
    "highlights/request/{}", HighlightsRequest, service="scoring", results=HIGHLIGHTS
)
PLAYER = Topic[PlayerResult]("player/result/{}", PlayerResult, limit=LARGEST_MESSAGE)
PLAYER_REQUEST = RequestTopic[PlayerRequest, PlayerResult](
    "player/request/{}", PlayerRequest, service="scoring", results=PLAYER
)
YEAR = Topic[YearResult]("year/result/{}", YearResult, limit=LARGEST_MESSAGE)
YEAR_REQUEST = RequestTopic[YearRequest, YearResult](
    "year/request/{}", YearRequest, service="scoring", results=YEAR
)

# Deck
LIBRARY = Topic[LibraryResult]("library/result/{}", LibraryResult, limit=LARGEST_MESSAGE)
LIBRARY_REQUEST = RequestTopic[LibraryRequest, LibraryResult](
    "library/request/{}", LibraryRequest, LARGEST_MESSAGE, service="deck", results=LIBRARY
)

# Bridge
TO_DEVICE = Topic[ToDevice]("device/{}/down", ToDevice)
FROM_DEVICE = Topic[FromDevice]("device/{}/up", FromDevice, refusals=TO_DEVICE)
ATTACHMENT = Topic[Attachment]("attachment/{}", Attachment)
SHOW = Topic[Show]("show/{}", Show)
INVENTORY = Topic[Inventory]("units/inventory", Inventory, limit=256 * KIB)
UNIT_COMMAND = RequestTopic[UnitCommand, Reply](
    "units/command/{}", UnitCommand, service="bridge", results=REPLY
)

# Every service
PRESENCE = Topic[Presence]("presence/{}", Presence)

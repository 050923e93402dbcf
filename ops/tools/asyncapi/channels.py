"""What a topic's declaration does not say: what its key stands for, and what it is for."""

from typing import Any, NamedTuple

from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.topics import Topic
from ghostroom_shared.runtime.prefix_claim import CLAIM

KEYS = {
    "sender": "A name that the sender chooses. What is said in answer comes under the same name.",
    "table": "The table's id.",
    "device": "The id of a Hand, a pad, a screen or a bot.",
    "account": "A service's name, `bots` or `tools`.",
}


class Channel(NamedTuple):
    name: str
    topic: Topic[Any]
    key: str | None
    summary: str


CHANNELS = (
    Channel(
        "command",
        topics.COMMAND,
        "sender",
        "A move, or a change to a table. Repeat it under the same id until it has a reply.",
    ),
    Channel("reply", topics.REPLY, "sender", "What became of a command, or why a request was refused."),
    Channel("table", topics.TABLE, "table", "A table and its open prompt: on change, and every second."),
    Channel("entry", topics.ENTRY, None, "Each new entry of the log, once it is stored."),
    Channel("head", topics.HEAD, None, "The log's last position and the open tables, every second."),
    Channel("pull", topics.PULL, "sender", "Asks for the log after a position."),
    Channel("page", topics.PAGE, "sender", "The entries that were pulled."),
    Channel("amend", topics.AMEND, "sender", "Deletes or re-dates a game, or merges or forgets a player."),
    Channel("amended", topics.AMENDED, "sender", "An amendment's position in the log."),
    Channel("sheetRequest", topics.SHEET_REQUEST, "sender", "Asks for a game's score sheet."),
    Channel("sheet", topics.SHEET, "sender", "A game's points, each with its reason, and its awards."),
    Channel(
        "headStartRequest",
        topics.HEAD_START_REQUEST,
        "sender",
        "Asks which head starts some players' history suggests.",
    ),
    Channel("headStarts", topics.HEAD_STARTS, "sender", "The suggested head starts."),
    Channel(
        "statisticsRequest", topics.STATISTICS_REQUEST, "sender", "Asks for the statistics of some games."
    ),
    Channel("statistics", topics.STATISTICS, "sender", "Wins, ratings, streaks and records."),
    Channel("highlightsRequest", topics.HIGHLIGHTS_REQUEST, "sender", "Asks what there is to celebrate."),
    Channel("highlights", topics.HIGHLIGHTS, "sender", "An evening's cup, and a game's personal bests."),
    Channel("playerRequest", topics.PLAYER_REQUEST, "sender", "Asks for one player's own figures."),
    Channel("player", topics.PLAYER, "sender", "A player's growth, firsts and bests."),
    Channel("yearRequest", topics.YEAR_REQUEST, "sender", "Asks for one year's figures."),
    Channel("year", topics.YEAR, "sender", "A year's evenings, players and records."),
    Channel("libraryRequest", topics.LIBRARY_REQUEST, "sender", "Reads or changes cards and packs."),
    Channel("library", topics.LIBRARY, "sender", "The cards and packs that were asked for or changed."),
    Channel("toDevice", topics.TO_DEVICE, "device", "Probes, orders and pieces of an update."),
    Channel("fromDevice", topics.FROM_DEVICE, "device", "A device's status, echoes, touches and spins."),
    Channel("attachment", topics.ATTACHMENT, "device", "Which seats a screen or a bot plays, every 2 s."),
    Channel("show", topics.SHOW, "table", "The spin or the race, as far as it has got."),
    Channel("inventory", topics.INVENTORY, None, "Every Hand, pad and release: on change, and every 2 s."),
    Channel(
        "unitCommand",
        topics.UNIT_COMMAND,
        "sender",
        "Pairs, forgets, calibrates, tests or updates a Hand or a pad.",
    ),
    Channel("presence", topics.PRESENCE, "account", "A heartbeat every second, and the last will."),
    Channel("claim", CLAIM, None, "On the house's broker, finds out whether another room has the prefix."),
)

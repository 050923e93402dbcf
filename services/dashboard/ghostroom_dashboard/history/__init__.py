"""Finished games, kept by following the log."""

from ghostroom_dashboard.history.archive import History
from ghostroom_dashboard.history.filters import Filter
from ghostroom_dashboard.history.records import GameRecord, GameSummary, SeatedPlayer, Wording

__all__ = ["Filter", "GameRecord", "GameSummary", "History", "SeatedPlayer", "Wording"]

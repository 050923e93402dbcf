"""Finished games, kept by following the log."""

from ghostroom_dashboard.history.archive import History
from ghostroom_dashboard.history.records import GameRecord, SeatedPlayer, Wording

__all__ = ["GameRecord", "History", "SeatedPlayer", "Wording"]

"""Finished games as a test dictates them, put through the dashboard's history as entries of the log."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from ghostroom_dashboard.history.repository import History
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_dashboard.store import Store
from ghostroom_shared.contracts.facts import CardSeen, GameEnded, GameStarted, Undone
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import Ending, GameView, Player, Setup

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


@contextmanager
def in_zone(name):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", name)
            time.tzset()
            yield
    finally:
        time.tzset()


def in_berlin():
    return in_zone("CET-1CEST,M3.5.0,M10.5.0/3")


class ScriptedHistory:
    """No rules service sees these games, so they have no rounds and no score sheet."""

    def __init__(self, data_dir):
        self.database = Store(data_dir).database
        self.players = Profiles(self.database)
        self.history = History(self.database, self.players)
        self._position = 0

    def close(self):
        self.database.dispose()

    def play(self, name, *players, game="grab", at=NOON, how="won", simulated=False, seconds=None, **options):
        """The first seat wins."""
        seated = tuple(Player(id=player, bot=player.startswith("bot")) for player in players)
        setup = Setup(game=game, options=options, players=seated, simulated=simulated)
        ending = Ending(how=how, winners=() if how == "stopped" else (0,))
        self._apply(at, _view(name, len(players)), GameStarted(setup=setup))
        self._apply(at, _view(name, len(players), ending), GameEnded(ending=ending, duration_seconds=seconds))

    def show_card(self, name, card, wording):
        board = {"round": {"card": card}, "wording": wording}
        self._apply(NOON, _view(name, 2).but(board=board), CardSeen(card=card))

    def undo(self, name):
        self._apply(NOON, _view(name, 2), Undone(rounds=0))

    def amend(self, amendment):
        self._apply(NOON, None, amendment=amendment)

    def _apply(self, at, view, *facts, amendment=None):
        self._position += 1
        entry = LogEntry(
            position=self._position, at=at, table="t", game=view, facts=facts, amendment=amendment
        )
        with self.database.begin() as connection:
            self.history.apply(connection, entry)


def _view(name, seats, ending=None):
    scores = tuple(range(seats, 0, -1))
    return GameView(id=name, playing=tuple(range(seats)), scores=scores, rounds=0, ending=ending, board=None)

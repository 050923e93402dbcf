"""The deck's database: the family's cards, and which cards it has seen. The log can rebuild only the latter.

The command line writes here while the deck runs. SQLite lets a writer wait for its turn only if it has read
nothing yet, so every transaction that writes begins by writing.
"""

from pathlib import Path

from sqlalchemy import Connection, delete, insert, literal, select, update

from ghostroom_deck.schema import games, player_bans, seen
from ghostroom_shared.contracts.amendments import ForgetPlayer, MergePlayers
from ghostroom_shared.contracts.facts import CardSeen, GameStarted
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.storage.database import open_database


class Store:
    def __init__(self, data_dir: Path) -> None:
        self.database = open_database(data_dir / "deck.db", Path(__file__).parent / "migrations")

    def apply(self, connection: Connection, entry: LogEntry) -> None:
        if isinstance(entry.amendment, MergePlayers | ForgetPlayer):
            theirs = player_bans.c.player == entry.amendment.player
            if isinstance(entry.amendment, MergePlayers):
                moved = update(player_bans).prefix_with("OR IGNORE").values(player=entry.amendment.into)
                connection.execute(moved.where(theirs))
            connection.execute(delete(player_bans).where(theirs))
        if entry.game is None:
            return
        for fact in entry.facts:
            match fact:
                case GameStarted(setup=setup) if not setup.simulated:
                    connection.execute(insert(games).values(id=entry.game.id, position=entry.position))
                case CardSeen(card=card):
                    sighting = select(literal(card), games.c.position).where(games.c.id == entry.game.id)
                    connection.execute(
                        insert(seen).prefix_with("OR REPLACE").from_select(seen.c.keys(), sighting)
                    )

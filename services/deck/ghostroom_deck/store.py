"""What the family has made of the library, and which cards it has seen. The log can rebuild only the latter.

The command line writes here while the deck runs. SQLite lets a writer wait for its turn only if it has read
nothing yet, so every transaction that writes begins by writing.
"""

from pathlib import Path

from sqlalchemy import Boolean, Column, Connection, Integer, MetaData, String, Table, insert, literal, select

from ghostroom_shared.contracts.log import CardSeen, Entry, GameStarted
from ghostroom_shared.follower import cursor_table
from ghostroom_shared.storage import open_database

schema = MetaData()
cursor_table(schema)

# Simulated games are left out: nobody saw their cards.
games = Table(
    "games",
    schema,
    Column("id", String, primary_key=True),
    Column("position", Integer, nullable=False),
)

seen = Table(
    "seen",
    schema,
    Column("card", String, primary_key=True),
    Column("game_position", Integer, nullable=False),
)

# A built-in pack is here, with no name, once it has been switched.
packs = Table(
    "packs",
    schema,
    Column("id", String, primary_key=True),
    Column("name", String),
    Column("is_on", Boolean, nullable=False),
)

# A built-in card is here while it is reworded.
cards = Table(
    "cards",
    schema,
    Column("number", Integer, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("pack", String, nullable=False),
    Column("draft", String, nullable=False),
)

bans = Table("bans", schema, Column("card", String, primary_key=True))

# The latest requests for a change, so that another copy of one gets the same answer and does nothing.
changes = Table(
    "changes",
    schema,
    Column("number", Integer, primary_key=True),
    Column("request", String, nullable=False, unique=True),
    Column("outcome", String),
)


class Store:
    def __init__(self, data_dir: Path) -> None:
        self.database = open_database(data_dir / "deck.db", Path(__file__).parent / "migrations")

    def apply(self, connection: Connection, entry: Entry) -> None:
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

    def last_seen(self) -> dict[str, int]:
        with self.database.connect() as connection:
            return {row.card: row.game_position for row in connection.execute(select(seen))}

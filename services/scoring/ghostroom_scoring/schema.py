"""The tables of scoring.db. All of them can be rebuilt from the log."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    false,
    true,
)

from ghostroom_shared.messaging.follower import cursor_table
from ghostroom_shared.storage.rounds import rounds_table

schema = MetaData()
cursor_table(schema)

games = Table(
    "games",
    schema,
    Column("id", String, primary_key=True),
    Column("setup", JSON, nullable=False),  # as it was played: `seats` follows merges
    Column("started", String, nullable=False),  # in UTC
    Column("local_start", String, nullable=False, server_default=""),  # on the room's clock, as it then was
    Column("logged", Boolean, nullable=False, server_default=false()),  # played with no screen
    Column("counts", Boolean, nullable=False, server_default=true()),
)

seats = Table(
    "seats",
    schema,
    Column("game", String, ForeignKey("games.id"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("player", String, nullable=False),
    Index("seats_by_player", "player"),
)

rounds_table(schema)  # each round as its `points` and its `record`

forgotten = Table("forgotten", schema, Column("player", String, primary_key=True))

# The rest is for statistics. A `place` there is a game's in the order of games (`storage/places.py`).

outcomes = Table(
    "outcomes",
    schema,
    Column("place", Integer, primary_key=True),
    Column("game", String, ForeignKey("games.id"), nullable=False),
    # As it was counted, so that exactly that can be subtracted. JSON, compressed with zlib.
    Column("block", LargeBinary, nullable=False, server_default=""),
    Column("counts", Boolean, nullable=False, server_default=true()),  # if not, it only keeps its place
    Index("outcomes_by_game", "game", unique=True),
)

tallies = Table(
    "tallies",
    schema,
    Column("scope", String, primary_key=True),
    Column("topic", String, primary_key=True),
    Column("player", String, primary_key=True),
    Column("detail", String, primary_key=True),
    Column("times", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# A copy of each player's games and wins. As an index on all tallies, it would double their size.
careers = Table(
    "careers",
    schema,
    Column("scope", String, primary_key=True),
    Column("player", String, primary_key=True),
    Column("times", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    sqlite_with_rowid=False,
)
Index("careers_by_times", careers.c.scope, careers.c.times.desc())

# Only those of players who may be listed.
feats = Table(
    "feats",
    schema,
    Column("place", Integer, primary_key=True),
    Column("name", String, primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("scope", String, nullable=False),  # that of all presets
    Column("preset", String, nullable=False, server_default=""),
    Column("year", Integer, nullable=False, server_default="0"),  # of its evening
    Column("player", String, nullable=False),
    Column("rank", Integer, nullable=False),  # the lowest is the record
    Index("feats_by_rank", "scope", "name", "preset", "rank", "place", "seat", "year"),
    Index("feats_by_player", "player", "scope", "name", "preset", "rank", "place", "seat", "year"),
    sqlite_with_rowid=False,
)

standings = Table(
    "standings",
    schema,
    Column("place", Integer, primary_key=True),
    Column("scope", String, primary_key=True),
    Column("player", String, primary_key=True),
    Column("mu", Float, nullable=False),
    Column("sigma", Float, nullable=False),
    Column("streak", Integer, nullable=False),
    Column("longest_streak", Integer, nullable=False),
    Column("since_win", Integer, nullable=False, server_default="0"),
    Index("standings_by_player", "scope", "player", "place"),
    sqlite_with_rowid=False,
)

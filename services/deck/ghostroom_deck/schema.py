"""The tables of `deck.db`. Built-in packs stay in TOML, so only what the family changed or added is here."""

from sqlalchemy import Boolean, Column, Integer, MetaData, String, Table

from ghostroom_shared.messaging.follower import cursor_table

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

player_bans = Table(
    "player_bans",
    schema,
    Column("card", String, primary_key=True),
    Column("player", String, primary_key=True),
)

# The latest requests for a change, so that another copy of one gets the same answer and does nothing.
changes = Table(
    "changes",
    schema,
    Column("number", Integer, primary_key=True),
    Column("request", String, nullable=False, unique=True),
    Column("outcome", String),
)

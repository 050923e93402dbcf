from sqlalchemy import Column, Integer, MetaData, String, Table, Text

schema = MetaData()

room = Table("room", schema, Column("epoch", String, nullable=False))

entries = Table(
    "entries",
    schema,
    Column("position", Integer, primary_key=True),
    Column("entry", Text, nullable=False),
    Column("command_id", String, nullable=False, unique=True),
    Column("command", Text, nullable=False),
)

# Only for open tables, and only as far back as an undo can reach.
states = Table(
    "states",
    schema,
    Column("table_id", String, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("state", Text, nullable=False),
)

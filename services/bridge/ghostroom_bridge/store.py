from pathlib import Path

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    String,
    Table,
    delete,
    insert,
    select,
)

from ghostroom_bridge.units.unit import Unit
from ghostroom_shared.storage import open_database

schema = MetaData()

# The prompts that each table's Hand or race has begun on, written before anybody hears of them. After a
# restart or a pause there is then no second draw, and no second race for a card that has been seen. All stay
# until the table closes, since the first state that a new bridge hears may be an old one.
begun = Table(
    "begun",
    schema,
    Column("table_id", String, primary_key=True),
    Column("prompt", String, primary_key=True),
    Column("seat", Integer),
)

# Those that are paired.
units = Table(
    "units",
    schema,
    Column("id", String, primary_key=True),
    Column("model", String, nullable=False),
    Column("table", String),
    Column("places", JSON, nullable=False),
)

# Of the units that were set up over USB. The broker is given them afresh whenever it starts.
accounts = Table(
    "accounts",
    schema,
    Column("unit", String, primary_key=True),
    Column("password", String, nullable=False),
)

signing_key = Table(
    "signing_key",
    schema,
    Column("id", Integer, primary_key=True),  # always 1
    Column("pem", LargeBinary, nullable=False),
)

releases = Table(
    "releases",
    schema,
    Column("id", String, primary_key=True),
    Column("part", String, nullable=False),
    Column("model", String),
    Column("version", String, nullable=False),
    Column("micropython", String, nullable=False),
    Column("built_in", Boolean, nullable=False),
    Column("sizes", JSON, nullable=False),  # by path, in the order of the content
    Column("content", LargeBinary, nullable=False),
)

attempts = Table(
    "attempts",
    schema,
    Column("number", Integer, primary_key=True),
    Column("unit", String, nullable=False, index=True),
    Column("counter", Integer, nullable=False),
    Column("release", String, ForeignKey("releases.id"), nullable=False),
    Column("replacing", String, nullable=False),  # a version
    Column("asked", String, nullable=False),  # ISO 8601, in UTC
    Column("result", String),  # null while it is open
    Column("reason", String),
    Column("detail", String, nullable=False),
)


class Store:
    def __init__(self, data_dir: Path) -> None:
        self.database = open_database(data_dir / "bridge.db", Path(__file__).parent / "migrations")

    def begin(self, table: str, prompt: str, seat: int | None = None) -> None:
        with self.database.begin() as connection:
            connection.execute(
                insert(begun).prefix_with("OR REPLACE"), {"table_id": table, "prompt": prompt, "seat": seat}
            )

    def has_begun(self, table: str, prompt: str) -> bool:
        with self.database.connect() as connection:
            return connection.execute(_seat(table, prompt)).first() is not None

    def drawn_seat(self, table: str, prompt: str) -> int | None:
        with self.database.connect() as connection:
            return connection.scalar(_seat(table, prompt))

    def forget(self, table: str) -> None:
        with self.database.begin() as connection:
            connection.execute(delete(begun).where(begun.c.table_id == table))

    def paired_units(self) -> list[Unit]:
        with self.database.connect() as connection:
            return [Unit(**row._asdict(), paired=True) for row in connection.execute(select(units))]

    def save_unit(self, unit: Unit, *others: Unit) -> None:
        rows = [{column.name: getattr(each, column.name) for column in units.c} for each in (unit, *others)]
        with self.database.begin() as connection:
            connection.execute(insert(units).prefix_with("OR REPLACE"), rows)

    def forget_unit(self, unit_id: str) -> None:
        with self.database.begin() as connection:
            connection.execute(delete(units).where(units.c.id == unit_id))
            connection.execute(delete(accounts).where(accounts.c.unit == unit_id))


def _seat(table: str, prompt: str) -> Select[int | None]:
    return select(begun.c.seat).where(begun.c.table_id == table, begun.c.prompt == prompt)

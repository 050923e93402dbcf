"""An age band becomes an age that grows, from the band's first year, and a player can stay seated."""

import sqlalchemy as sql
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("players", sql.Column("born_by", sql.Date))
    op.add_column(
        "players", sql.Column("stays_seated", sql.Boolean, nullable=False, server_default=sql.false())
    )
    # SQLite turns a 29 February that does not exist into 1 March, which would be a day too late.
    op.execute(
        "UPDATE players SET born_by = date(replace(date('now', 'localtime'), '-02-29', '-02-28'),"
        " '-' || age || ' years') WHERE age IS NOT NULL"
    )
    op.drop_column("players", "age")

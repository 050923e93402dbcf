"""A table remembers the screens that it trusts though they hold no seat, and its audience."""

import sqlalchemy as sql
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "trusted",
        sql.Column("table_id", sql.String, primary_key=True),
        sql.Column("browser", sql.String, primary_key=True),
        sql.Column("is_host", sql.Boolean, nullable=False),
    )
    op.create_table(
        "spectators",
        sql.Column("number", sql.Integer, primary_key=True),
        sql.Column("table_id", sql.String, nullable=False),
        sql.Column("player", sql.String, nullable=False),
        sql.Column("browser", sql.String, nullable=False),
        sql.Column("has_phone", sql.Boolean, nullable=False),
        sql.Column("prompt", sql.String),
        sql.Column("vote", sql.Boolean),
    )

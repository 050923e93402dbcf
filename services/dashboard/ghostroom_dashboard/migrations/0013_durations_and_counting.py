"""Games gain their duration, which no earlier one has, and can be marked as not counting."""

import sqlalchemy as sql
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("games", sql.Column("duration_seconds", sql.Integer))
    op.add_column("games", sql.Column("counts", sql.Boolean, nullable=False, server_default=sql.true()))

import sqlalchemy as sql
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "household",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("is_set_up", sql.Boolean, nullable=False),
        sql.Column("step", sql.String),
        sql.Column("language", sql.String),
        sql.Column("kiosk_table", sql.String),
    )
    # A room that is in use already is not asked to set itself up.
    op.execute(
        "INSERT INTO household (id, is_set_up)"
        " SELECT 1, pin_hash IS NOT NULL OR EXISTS (SELECT * FROM games) FROM pin"
    )

import sqlalchemy as sql
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "packs",
        sql.Column("id", sql.String, primary_key=True),
        sql.Column("name", sql.String),
        sql.Column("is_on", sql.Boolean, nullable=False),
    )
    op.create_table(
        "cards",
        sql.Column("number", sql.Integer, primary_key=True),
        sql.Column("id", sql.String, nullable=False, unique=True),
        sql.Column("pack", sql.String, nullable=False),
        sql.Column("draft", sql.String, nullable=False),
    )
    op.create_table("bans", sql.Column("card", sql.String, primary_key=True))
    op.create_table(
        "changes",
        sql.Column("number", sql.Integer, primary_key=True),
        sql.Column("request", sql.String, nullable=False, unique=True),
        sql.Column("outcome", sql.String),
    )

"""Only the log has what the figures of players, years and all presets need, so scoring reads it again."""

import sqlalchemy as sql
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("UPDATE cursor SET position = 0")
    for table in ("feats", "standings", "tallies", "outcomes", "forgotten", "rounds", "seats", "games"):
        op.execute(f"DELETE FROM {table}")
    op.drop_index("tallies_by_times")
    op.create_table(
        "careers",
        sql.Column("scope", sql.String, primary_key=True),
        sql.Column("player", sql.String, primary_key=True),
        sql.Column("times", sql.Integer, nullable=False),
        sql.Column("total", sql.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("careers_by_times", "careers", ["scope", sql.text("times DESC")])
    op.drop_column("outcomes", "outcome")
    op.add_column("outcomes", sql.Column("block", sql.LargeBinary, nullable=False, server_default=""))
    for table in ("games", "outcomes"):
        op.add_column(table, sql.Column("counts", sql.Boolean, nullable=False, server_default=sql.true()))
    op.add_column("standings", sql.Column("since_win", sql.Integer, nullable=False, server_default="0"))
    op.add_column("feats", sql.Column("preset", sql.String, nullable=False, server_default=""))
    op.add_column("feats", sql.Column("year", sql.Integer, nullable=False, server_default="0"))
    ranking = ["scope", "name", "preset", "rank", "place", "seat", "year"]
    for index, columns in ("feats_by_rank", ranking), ("feats_by_player", ["player", *ranking]):
        op.drop_index(index)
        op.create_index(index, "feats", columns)

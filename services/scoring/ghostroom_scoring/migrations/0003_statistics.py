"""Only the log has the earlier games' dates and endings, so scoring starts again from its first entry."""

import sqlalchemy as sql
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("UPDATE cursor SET position = 0")
    op.execute("DELETE FROM reactions")
    for table in ("points", "rounds", "games"):
        op.drop_table(table)
    op.create_table(
        "games",
        sql.Column("id", sql.String, primary_key=True),
        sql.Column("setup", sql.JSON, nullable=False),
        sql.Column("started", sql.String, nullable=False),
    )
    op.create_table(
        "seats",
        sql.Column("game", sql.String, sql.ForeignKey("games.id"), primary_key=True),
        sql.Column("seat", sql.Integer, primary_key=True),
        sql.Column("player", sql.String, nullable=False),
    )
    op.create_index("seats_by_player", "seats", ["player"])
    op.create_table(
        "rounds",
        sql.Column("game", sql.String, sql.ForeignKey("games.id"), primary_key=True),
        sql.Column("round", sql.Integer, primary_key=True),
        sql.Column("points", sql.JSON, nullable=False),
        sql.Column("record", sql.JSON, nullable=False),
    )
    op.create_table("forgotten", sql.Column("player", sql.String, primary_key=True))
    op.create_table(
        "outcomes",
        sql.Column("position", sql.Integer, primary_key=True),
        sql.Column("game", sql.String, sql.ForeignKey("games.id"), nullable=False),
        sql.Column("outcome", sql.String, nullable=False),
    )
    op.create_index("outcomes_by_game", "outcomes", ["game"], unique=True)
    op.create_table(
        "tallies",
        sql.Column("scope", sql.String, primary_key=True),
        sql.Column("topic", sql.String, primary_key=True),
        sql.Column("player", sql.String, primary_key=True),
        sql.Column("detail", sql.String, primary_key=True),
        sql.Column("times", sql.Integer, nullable=False),
        sql.Column("total", sql.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("tallies_by_times", "tallies", ["scope", "topic", sql.text("times DESC")])
    op.create_table(
        "feats",
        sql.Column("position", sql.Integer, primary_key=True),
        sql.Column("name", sql.String, primary_key=True),
        sql.Column("seat", sql.Integer, primary_key=True),
        sql.Column("scope", sql.String, nullable=False),
        sql.Column("player", sql.String, nullable=False),
        sql.Column("rank", sql.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("feats_by_rank", "feats", ["scope", "name", "rank"])
    op.create_index("feats_by_player", "feats", ["player", "scope", "name", "rank"])
    op.create_table(
        "standings",
        sql.Column("position", sql.Integer, primary_key=True),
        sql.Column("scope", sql.String, primary_key=True),
        sql.Column("player", sql.String, primary_key=True),
        sql.Column("mu", sql.Float, nullable=False),
        sql.Column("sigma", sql.Float, nullable=False),
        sql.Column("streak", sql.Integer, nullable=False),
        sql.Column("longest_streak", sql.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("standings_by_player", "standings", ["scope", "player", "position"])

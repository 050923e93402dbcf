import sqlalchemy as sql
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "wordings",
        sql.Column("game", sql.String, sql.ForeignKey("games.id"), primary_key=True),
        sql.Column("card", sql.String, primary_key=True),
        sql.Column("position", sql.Integer, nullable=False),
        sql.Column("texts", sql.JSON, nullable=False),
        sql.Index("wordings_by_card", "card", "position"),
    )
    op.create_table("reread", sql.Column("position", sql.Integer, nullable=False))
    op.execute("INSERT INTO reread SELECT position FROM cursor")
    op.execute("UPDATE cursor SET position = 0")

    op.add_column("games", sql.Column("preset", sql.String))
    op.execute("""
        UPDATE games SET preset = CASE
            WHEN ended = 'stopped' THEN 'stopped'
            WHEN 'head_start' IN (SELECT value FROM json_each(options, '$.house_rules')) THEN 'head_start'
            WHEN json_array_length(options, '$.house_rules') > 0 THEN 'family'
            ELSE 'classic'
        END WHERE ended IS NOT NULL
    """)
    op.drop_index("ix_games_ended_at")
    op.create_index("games_in_order", "games", ["ended_at", "game", "preset", "simulated", "started"])

    for flag in ("bot", "forgotten"):
        op.add_column("seats", sql.Column(flag, sql.Boolean, nullable=False, server_default=sql.false()))
    op.execute("UPDATE seats SET bot = 1 WHERE player GLOB 'bot-[1-8]'")
    op.create_index("ix_seats_player", "seats", ["player"])

    op.create_table(
        "sittings",
        sql.Column("player", sql.String, primary_key=True),
        sql.Column("ended_at", sql.Integer, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.execute("""
        INSERT INTO sittings SELECT DISTINCT player, ended_at FROM seats JOIN games ON games.id = seats.game
        WHERE ended_at IS NOT NULL
    """)

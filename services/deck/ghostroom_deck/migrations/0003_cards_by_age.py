import sqlalchemy as sql
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "player_bans",
        sql.Column("card", sql.String, primary_key=True),
        sql.Column("player", sql.String, primary_key=True),
    )
    # `little` takes over the youngest players from `everyone`, so it starts off if that is off.
    op.execute("INSERT INTO packs (id, is_on) SELECT 'little', is_on FROM packs WHERE id = 'everyone'")

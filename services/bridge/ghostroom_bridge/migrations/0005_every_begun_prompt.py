from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.rename_table("begun", "latest")
    op.execute(
        "CREATE TABLE begun (table_id VARCHAR NOT NULL, prompt VARCHAR NOT NULL, seat INTEGER, "
        "PRIMARY KEY (table_id, prompt))"
    )
    op.execute("INSERT INTO begun SELECT table_id, prompt, seat FROM latest")
    op.drop_table("latest")

"""Which devices may log in to the broker. Set-up writes here too, whether the room is running or not."""

import secrets

from sqlalchemy import Engine, insert, select

from ghostroom_bridge.schema import accounts, units
from ghostroom_shared.contracts.values import Model


def new_password() -> str:
    return secrets.token_hex(24)


class Accounts:
    def __init__(self, database: Engine) -> None:
        self._database = database

    def passwords(self) -> dict[str, str]:
        """By device id, which is also the user name."""
        with self._database.connect() as connection:
            return {row.unit: row.password for row in connection.execute(select(accounts))}

    def enrol(self, unit: str, model: Model, password: str) -> None:
        """It is paired from then on. One that already was keeps its table and its places."""
        with self._database.begin() as connection:
            connection.execute(
                insert(accounts).prefix_with("OR REPLACE"), {"unit": unit, "password": password}
            )
            connection.execute(
                insert(units).prefix_with("OR IGNORE"), {"id": unit, "model": model, "places": {}}
            )

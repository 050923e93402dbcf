from typing import Literal

from ghostroom_shared.contracts.values import Value

HEARTBEAT_SECONDS = 1.0

Trouble = Literal["disk_full", "damaged"]


class Presence(Value):
    """A heartbeat while a service is up, and its last will."""

    up: bool
    arriving: bool = False  # it has just connected, and need not wait for what is repeated anyway
    trouble: Trouble | None = None  # with its database

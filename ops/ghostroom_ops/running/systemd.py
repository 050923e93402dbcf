"""Tells systemd, where it runs the room, that the room is open."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

from ghostroom_shared.network import local_url
from ghostroom_shared.settings import Settings


def take_notifier() -> Callable[[Settings], None]:
    """Out of the environment, or Mosquitto would inherit it and say that it is ready itself."""
    address = os.environ.pop("NOTIFY_SOCKET", "")

    def say_open(settings: Settings) -> None:
        if address:
            # The kiosk and the installer read the address from the end of the status.
            message = f"READY=1\nSTATUS=Open; on this machine at {local_url(settings)}"
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
                systemd.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)

    return say_open

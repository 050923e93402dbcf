"""The ports that a data folder remembers, each in a file."""

from pathlib import Path

from ghostroom_shared.network import DEVICE_PORT_FILE
from ghostroom_shared.problems import Problem

OPEN_FILE = "device.port.open"  # while the room listens for devices


def port_in(file: Path) -> int | None:
    try:
        text = file.read_bytes().strip()
    except FileNotFoundError:
        return None
    if not (text.isdigit() and len(text) <= 5 and 0 < int(text) < 2**16):
        raise Problem(f"{file} must hold just the number of the devices' port.")
    return int(text)


def saved_port(folder: Path) -> int | None:
    try:
        return port_in(folder / DEVICE_PORT_FILE)
    except Problem:  # the room has said so, and plays without its devices
        return None

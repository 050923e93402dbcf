"""What the commands have in common."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ghostroom_ops.logs import start_logging
from ghostroom_shared.settings import Settings, load_settings

DataDir = Annotated[
    Path | None, typer.Option(help="Where the room keeps its files. Default: your user data folder.")
]
RoomsBroker = Annotated[str | None, typer.Option(help="Default: that of the room on the data folder.")]


def prepare(process: str, **given: object) -> Settings:
    os.umask(0o077)  # SQLite and Mosquitto make files of their own, and children inherit this
    settings = load_settings(**given)
    start_logging(process, settings.log_level)
    return settings

"""What the commands have in common."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from ghostroom_shared.settings import Settings, load_settings

DataDir = Annotated[
    Path | None, typer.Option(help="Where the room keeps its files. Default: your user data folder.")
]
RoomsBroker = Annotated[str | None, typer.Option(help="Default: that of the room on the data folder.")]


def prepare(process: str, **given: object) -> Settings:
    os.umask(0o077)  # SQLite and Mosquitto make files of their own, and children inherit this
    settings = load_settings(**given)
    layout = f"%(asctime)s {process}: %(message)s"
    terminal = logging.StreamHandler()
    # At DEBUG, libraries tell what passes through them, cookies included.
    terminal.addFilter(lambda record: record.levelno > logging.DEBUG or record.name.startswith("ghostroom"))
    logging.basicConfig(level=settings.log_level, format=layout, datefmt="%H:%M:%S", handlers=[terminal])
    return settings

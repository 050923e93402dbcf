"""What the commands have in common."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from ghostroom_ops.running.logs import start_logging
from ghostroom_shared.settings import Settings, load_settings
from ghostroom_shared.settings.environment import tidy_environment

log = logging.getLogger(__name__)

DataDir = Annotated[
    Path | None, typer.Option(help="Where the room keeps its files. Default: your user data folder.")
]
Host = Annotated[str | None, typer.Option(help="The address to serve the pages on. Default: all of them.")]
Port = Annotated[int | None, typer.Option(help="The port to serve the pages on. Default: 8765.")]
Broker = Annotated[
    str | None, typer.Option(help="auto (the default), embedded, mosquitto or mqtt[s]://HOST:PORT.")
]
RoomsBroker = Annotated[str | None, typer.Option(help="Default: that of the room on the data folder.")]
TopicPrefix = Annotated[
    str | None, typer.Option(help="The room's topics on a broker that it shares. Default: ghostroom.")
]


def prepare(process: str, **given: object) -> Settings:
    os.umask(0o077)  # SQLite and Mosquitto make files of their own, and children inherit this
    warnings = list(tidy_environment(Settings.model_fields))
    level = "WARNING"
    try:
        settings = load_settings(**given)
        level = settings.log_level
    finally:  # a misspelt name may be the very reason why another setting is wrong
        start_logging(process, level)
        for warning in warnings:
            log.warning("%s", warning)
    return settings

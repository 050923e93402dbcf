from pathlib import Path
from typing import Annotated

import typer

from ghostroom_ops.options import DataDir, prepare


def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or an earlier backup to replace.")],
    data_dir: DataDir = None,
) -> None:
    """Write the whole room to one file. The room may be running or stopped."""
    from ghostroom_ops.backups import commands

    commands.back_up(file, prepare("ghostroom", data_dir=data_dir).data_dir)


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], data_dir: DataDir = None) -> None:
    """Replace the room with a backup, and keep a safety copy. The room may be running, stopped or new."""
    from ghostroom_ops.backups import commands

    commands.restore(file, prepare("ghostroom", data_dir=data_dir).data_dir)


def repair(data_dir: DataDir = None) -> None:
    """Set damaged files aside and make new ones from the log, which loses no game. Stop the room first."""
    from ghostroom_ops.repair import repair

    for line in repair(prepare("ghostroom", data_dir=data_dir).data_dir):
        print(line, flush=True)

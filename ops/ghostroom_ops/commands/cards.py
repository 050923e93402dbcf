from pathlib import Path
from typing import Annotated

import typer

from ghostroom_ops.commands.options import DataDir, prepare
from ghostroom_ops.terminal import say

commands = typer.Typer(help="The family's cards. The room may be running or stopped.", no_args_is_help=True)


@commands.command("import")
def import_cards(
    file: Annotated[Path, typer.Argument(help="CSV or .xlsx, with the columns truth, dare and penalty.")],
    pack: Annotated[str, typer.Option(help="The pack's name. It is made if there is none.")],
    preview: Annotated[bool, typer.Option("--preview", help="Only say what would happen.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Add a file's cards to a pack, except those that it has. With one bad row, none is added."""
    from ghostroom_ops.data_folder import cards

    say(cards.import_file(file, pack, preview, prepare("ghostroom", data_dir=data_dir).data_dir))


@commands.command("export")
def export_cards(
    pack: Annotated[str, typer.Option(help="One of your own, or everyone or ten-up.")],
    data_dir: DataDir = None,
) -> None:
    """Write a pack to standard output as CSV."""
    from ghostroom_ops.data_folder import cards

    typer.echo(cards.export(pack, prepare("ghostroom", data_dir=data_dir).data_dir), nl=False)

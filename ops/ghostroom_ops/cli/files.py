"""`ghostroom cards …` and `ghostroom export …`: the family's cards and games as files."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer
from sqlalchemy import Engine
from sqlalchemy.exc import DatabaseError

from ghostroom_ops.cli.options import DataDir, start_command
from ghostroom_ops.data.access import open_database, readable
from ghostroom_ops.terminal import counted, say
from ghostroom_shared.contracts.cards import MIN_AGE
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.library import Effect, clean_text
from ghostroom_shared.contracts.tables import Preset
from ghostroom_shared.errors import Problem

cards_commands = typer.Typer(
    help="The family's cards. The room may be running or stopped.", no_args_is_help=True
)

export_commands = typer.Typer(help="Write what the room has stored to standard output.", no_args_is_help=True)


@cards_commands.command("import")
def import_cards(
    file: Annotated[
        Path, typer.Argument(help="CSV, .xlsx, .xls or .ods, with the columns truth, dare and penalty.")
    ],
    pack: Annotated[str, typer.Option(help="The pack's name. It is made if there is none.")],
    preview: Annotated[bool, typer.Option("--preview", help="Only say what would happen.")] = False,
    age_column: Annotated[
        list[str] | None, typer.Option(help="The heading or letter of the column that holds the ages.")
    ] = None,
    ignore_column: Annotated[
        list[str] | None, typer.Option(help="A column to leave out, though it looks like ages.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Add a file's cards to a pack, and update those that it has. With one bad row, nothing changes."""
    folder = start_command(data_dir=data_dir).data_dir
    say(import_file(file, pack, preview, folder, age_column or (), ignore_column or ()))


@cards_commands.command("export")
def export_cards(
    pack: Annotated[
        str | None, typer.Option(help="One of your own, or a built-in one such as little.")
    ] = None,
    builtin: Annotated[bool, typer.Option("--builtin", help="Every built-in card, with its id.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Write a pack, or all the built-in cards, to standard output as CSV."""
    if builtin == (pack is not None):
        raise typer.BadParameter("give either --pack or --builtin")
    typer.echo(export_pack(pack, start_command(data_dir=data_dir).data_dir), nl=False)


@export_commands.command()
def games(
    kind: Annotated[
        Literal["jsonl", "csv"],
        typer.Option("--format", help="A line of JSON for each game, or a row for each player of each game."),
    ] = "jsonl",
    player: Annotated[
        list[str] | None, typer.Option(help="A player's id. Repeat it for games with all of them.")
    ] = None,
    game: Annotated[str | None, typer.Option(help="Such as finger or grab.")] = None,
    preset: Annotated[Preset | None, typer.Option()] = None,
    simulated: Annotated[bool | None, typer.Option("--simulated/--real", help="Default: both.")] = None,
    first_day: Annotated[
        str | None, typer.Option("--from", help="The first day, such as 2026-01-31.")
    ] = None,
    last_day: Annotated[str | None, typer.Option("--to", help="The last day.")] = None,
    data_dir: DataDir = None,
) -> None:
    """The finished games, oldest first. The room may be running or stopped."""
    from ghostroom_dashboard.admin import export_games

    labels = {"player": player, "game": game, "preset": preset, "simulated": simulated}
    settings = start_command(data_dir=data_dir)
    with readable(settings.data_dir) as folder, open_database("dashboard", folder) as database:
        sys.stdout.buffer.writelines(
            export_games(database, labels | {"from": first_day, "to": last_day}, kind)
        )
    sys.stdout.flush()


def import_file(
    file: Path,
    pack: str,
    preview: bool,
    data_dir: Path,
    age_columns: Sequence[str] = (),
    ignored: Sequence[str] = (),
) -> str:
    """Returns what there is to say about it."""
    from ghostroom_dashboard import admin as dashboard
    from ghostroom_deck import admin as deck

    report = dashboard.read_card_file(file, age_columns, ignored)
    with _open_deck(data_dir) as database:
        result = deck.import_cards(database, pack, report.drafts, preview)
    lines = []
    for row, is_new, effect in zip(report.rows, result.is_new, result.effects, strict=True):
        if preview or not is_new:
            sheet = f"Sheet “{row.sheet}”. " if row.sheet else ""
            state = "new" if is_new else "changed" if effect.is_change else "there already"
            lines.append(f"{sheet}Row {row.number} is {state}: {row.card.truth}{_details(effect)}")
    lines += [unused.explain("en") for unused in report.unused]
    add, change, skip = ("Would add", "change", "skip") if preview else ("Added", "changed", "skipped")
    cards, changed = counted(result.added, "card"), f" {change} {result.changed}," if result.changed else ""
    name = clean_text(pack)
    lines.append(f"{add} {cards} to “{name}”,{changed} and {skip} {result.skipped} that it already has.")
    if (into := result.pack_called(name)) and not into.is_on:
        lines.append("That pack is switched off, so its cards are not dealt.")
    return "\n".join(lines)


def _details(effect: Effect) -> str:
    details = [f"translation: {language}" for language in effect.translated]
    details += [f"new {name}" for name in effect.revised]
    if effect.to_age:
        details.insert(0, f"up to age {effect.to_age}")
    if effect.age_before:
        details.insert(0, f"from age {effect.from_age}, was {effect.age_before}")
    elif effect.from_age > MIN_AGE:
        details.insert(0, f"from age {effect.from_age}")
    return f" ({'; '.join(details)})" if details else ""


def export_pack(name: str | None, data_dir: Path) -> bytes:
    """With no name, the built-in cards. A mistyped folder is not made: like a new one, it has only those."""
    from ghostroom_dashboard import admin as dashboard
    from ghostroom_deck import admin as deck

    with (
        TemporaryDirectory() as empty,
        readable(data_dir if data_dir.exists() else Path(empty)) as folder,
        _open_deck(folder) as database,
    ):
        if name is None:
            return dashboard.listing_as_csv(deck.built_in_cards(database))
        return dashboard.cards_as_csv(deck.cards_in_pack(database, name))


@contextmanager
def _open_deck(data_dir: Path) -> Iterator[Engine]:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with open_database("deck", data_dir, may_be_new=True) as database:
            yield database
    except Refused as refusal:
        raise Problem(str(refusal)) from None
    except DatabaseError as error:
        raise Problem(f"Cannot use the cards in {data_dir}: {error.orig}.") from None

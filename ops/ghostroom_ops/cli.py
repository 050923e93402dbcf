"""Commands import what they need as they run: each service is a process, and holds only its own code."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from ghostroom_ops.commands import backups, cards, export, firmware
from ghostroom_ops.commands.arguments import hide_broker_password
from ghostroom_ops.commands.options import DataDir, RoomsBroker, TopicPrefix, prepare
from ghostroom_ops.running.logs import last_words
from ghostroom_shared.contracts.values import MAX_SEATS, MIN_SEATS, Model, ServiceName
from ghostroom_shared.problems import Problem

app = typer.Typer(
    help="A family game room.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(export.commands, name="export")
device = typer.Typer(help="The Ghost Hand and the grab-pad.", no_args_is_help=True)
app.add_typer(device, name="device")
app.add_typer(firmware.commands, name="firmware")
app.add_typer(cards.commands, name="cards")
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(backups.repair)

Host = Annotated[str | None, typer.Option(help="The address to serve the pages on. Default: all of them.")]
Port = Annotated[int | None, typer.Option(help="The port to serve the pages on. Default: 8765.")]
Broker = Annotated[
    str | None, typer.Option(help="auto (the default), embedded, mosquitto or mqtt[s]://HOST:PORT.")
]


@app.command()
def play(
    host: Host = None,
    port: Port = None,
    broker: Broker = None,
    device_port: Annotated[
        int | None, typer.Option(help="Where real devices reach Mosquitto. Default: as at their set-up.")
    ] = None,
    data_dir: DataDir = None,
    topic_prefix: TopicPrefix = None,
) -> None:
    """Open the room and keep it running."""
    from ghostroom_ops.running.play import play

    play(
        prepare(
            "ghostroom",
            host=host,
            port=port,
            broker=broker,
            topic_prefix=topic_prefix,
            device_port=device_port,
            data_dir=data_dir,
        )
    )


@app.command()
def demo(
    host: Host = None,
    port: Annotated[int | None, typer.Option(help="Default: 8765, or a free one if that is taken.")] = None,
    broker: Broker = None,
    seed: Annotated[int | None, typer.Option(help="Another seed makes up another year.")] = None,
    data_dir: Annotated[
        Path | None, typer.Option(help="A new or empty folder to keep it in. Default: a temporary one.")
    ] = None,
    topic_prefix: TopicPrefix = None,
) -> None:
    """Open a throwaway room with a made-up family, a year of their games and one in progress."""
    from ghostroom_ops.demo.showing import show

    # A broker that the environment names is the real room's, and so are the topics there.
    # So Home Assistant is left out too, unless it has an address of its own.
    lights = None if broker or "://" in os.environ.get("GHOSTROOM_HOME_ASSISTANT", "") else "off"
    settings = prepare(
        "ghostroom",
        host=host,
        port=port,
        broker=broker or "auto",
        topic_prefix=topic_prefix,
        seed=seed,
        home_assistant=lights,
    )
    show(settings, data_dir, may_move=port is None)


@app.command()
def service(
    name: ServiceName,
    host: Host = None,
    port: Port = None,
    broker: Broker = None,
    data_dir: DataDir = None,
    topic_prefix: TopicPrefix = None,
) -> None:
    """Run one service in the foreground."""
    from ghostroom_ops.running.services import serve

    serve(
        name, prepare(name, host=host, port=port, broker=broker, topic_prefix=topic_prefix, data_dir=data_dir)
    )


@app.command()
def simulate(
    game: Annotated[str, typer.Option(help="finger or grab.")],
    advanced: Annotated[bool, typer.Option("--advanced", help="Play grab by the advanced rules.")] = False,
    players: Annotated[int, typer.Option(min=MIN_SEATS, max=MAX_SEATS)] = 4,
    games: Annotated[int, typer.Option(min=1)] = 1,
    seed: Annotated[
        int | None, typer.Option(help="The same seed plays the same games in an empty folder.")
    ] = None,
    mistakes: Annotated[float, typer.Option(min=0, max=1, help="The chance that a bot errs.")] = 0.2,
    devices: Annotated[Literal["bots", "firmware"], typer.Option(help="What spins and grabs.")] = "bots",
    broker: Broker = None,
    data_dir: Annotated[
        Path | None, typer.Option(help="Keep the games here. Default: a temporary folder.")
    ] = None,
    topic_prefix: TopicPrefix = None,
) -> None:
    """Let bots play whole games through the real services."""
    from ghostroom_ops.brokers.choice import out_of_the_rooms_way
    from ghostroom_ops.simulation.playing import Plan, simulate

    plan = Plan(game, advanced, players, games, mistakes, firmware=devices == "firmware")
    settings = prepare("ghostroom", broker=broker, topic_prefix=topic_prefix, seed=seed, home_assistant="off")
    if not simulate(plan, settings if broker or topic_prefix else out_of_the_rooms_way(settings), data_dir):
        raise Problem("The simulation was interrupted.")


@app.command()
def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    host: Host = None,
    port: Port = None,
    broker: RoomsBroker = None,
    topic_prefix: TopicPrefix = None,
    data_dir: DataDir = None,
) -> None:
    """Check the room, open or closed, and say what to do about each problem. Exits with 1 if there is one."""
    from ghostroom_ops.doctor.command import doctor

    if not doctor(as_json, host=host, port=port, broker=broker, topic_prefix=topic_prefix, data_dir=data_dir):
        raise typer.Exit(1)


@app.command()
def pin(data_dir: DataDir = None) -> None:
    """Take away the parent's PIN, and print a one-time code that sets a new one. The room may be running."""
    from ghostroom_dashboard.pin.pin import reset
    from ghostroom_ops.data_folder.stored import database_of

    with database_of("dashboard", prepare("ghostroom", data_dir=data_dir).data_dir) as database:
        code = reset(database)
    print("The room now has no PIN. To set one, open its page /pin in a browser.")
    print(f"One-time code: {code[:4]} {code[4:]}")


@app.command()
def welcome(host: Host = None, port: Port = None, data_dir: DataDir = None) -> None:
    """Print the room's address and, while it has no PIN, the link that sets it up. Safe at any time."""
    from ghostroom_ops.running.welcome import offer_of, welcome

    settings = prepare("ghostroom", host=host, port=port, data_dir=data_dir)
    welcome(settings, offer_of(settings))


@device.command("setup")
def set_up_device(
    model: Model,
    image: Annotated[Path, typer.Argument(help="MicroPython for ESP32_GENERIC, variant OTA: the .bin file.")],
    wifi: Annotated[str, typer.Option(help="The name of your 2.4 GHz Wi-Fi. Its password is asked for.")],
    serial: Annotated[str | None, typer.Option(help="The board's port. Default: the only USB one.")] = None,
    address: Annotated[
        str | None, typer.Option(help="Where the device finds the broker. Default: this machine.")
    ] = None,
    device_port: Annotated[int | None, typer.Option(help="Default: chosen once, and then kept.")] = None,
    broker: Broker = None,
    yes: Annotated[bool, typer.Option("--yes", help="Erase the board without asking.")] = False,
    data_dir: DataDir = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="No TLS for the device, though the room has it.")
    ] = False,
    topic_prefix: TopicPrefix = None,
) -> None:
    """Erase a board over USB, and make it this room's Ghost Hand or grab-pad."""
    from ghostroom_ops.usb.set_up import Wishes, set_up

    settings = prepare(
        "ghostroom", broker=broker, topic_prefix=topic_prefix, device_port=device_port, data_dir=data_dir
    )
    set_up(Wishes(model, image, wifi, serial, address, ask_first=not yes, plain=plain), settings)


@device.command("simulate")
def simulate_devices(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The loopback port of their page.")] = 8766,
    broker: RoomsBroker = None,
    data_dir: DataDir = None,
    topic_prefix: TopicPrefix = None,
) -> None:
    """Run both devices' firmware on simulated electronics, beside a room that is open."""
    from ghostroom_ops.workbench.web import open_workbench

    open_workbench(prepare("ghostroom", broker=broker, topic_prefix=topic_prefix, data_dir=data_dir), port)


@app.command(hidden=True)
def embedded_broker(port: int) -> None:
    from ghostroom_ops.brokers.embedded import serve

    serve(port)


@app.command(hidden=True)
def mosquitto(config: Path) -> None:
    from ghostroom_ops.brokers.mosquitto import become_mosquitto

    become_mosquitto(config, prepare("mosquitto"))


def main() -> None:
    hide_broker_password()
    try:
        app(prog_name="ghostroom")
    except Problem as problem:
        sys.exit(last_words(str(problem)))
    except OSError as error:
        if not error.filename:
            raise
        sys.exit(last_words(f"Cannot use {error.filename} ({error.strerror})."))

"""A room's broker: the one that is named, else Mosquitto if it is installed, else the embedded one."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from ghostroom_ops.device_port import OPEN_FILE, check_device_port, port_in
from ghostroom_ops.mosquitto import INSTALL_MOSQUITTO, find_mosquitto, mosquitto_command
from ghostroom_ops.supervisor import GHOSTROOM, supervised
from ghostroom_shared.network import LOOPBACK, free_port, listen, local_url
from ghostroom_shared.passwords import FOLDER
from ghostroom_shared.private_files import write_privately
from ghostroom_shared.problems import Problem
from ghostroom_shared.process import connected
from ghostroom_shared.settings import OWN_BROKERS, Settings

log = logging.getLogger(__name__)

ADDRESS_FILE = "broker.url"  # while the room runs, with the account for programs that work beside it


@asynccontextmanager
async def broker_for(settings: Settings) -> AsyncIterator[tuple[Settings, str]]:
    """Yields the settings with its real addresses, and what to call it."""
    notes = address_note, port_note = settings.data_dir / ADDRESS_FILE, settings.data_dir / OPEN_FILE
    for note in notes:  # of a room that was killed
        note.unlink(missing_ok=True)
    program = find_mosquitto() if settings.broker in ("auto", "mosquitto") else None
    if settings.broker == "mosquitto" and not program:
        raise Problem(f"Mosquitto is not installed; use --broker embedded, or run {INSTALL_MOSQUITTO}.")
    if device_port := settings.device_port:
        check_device_port(settings, device_port)
    if settings.broker not in OWN_BROKERS:
        async with connected("supervisor", settings, nullcontext):
            pass  # so that a wrong address is reported once, not by five services
        yield settings, f"the one at {settings.broker_address}"
        return

    port = _usual_port(settings)
    address = f"mqtt://{LOOPBACK}:{port}"
    description = f"{'Mosquitto' if program else 'the embedded one'}, at {address}"
    for_devices = device_listener = None
    if device_port:
        for_devices = f"{device_port} {settings.host}"
        device_listener = local_url(settings.model_copy(update={"port": device_port})).replace(
            "http", "mqtt", 1
        )
        description += f" and for devices on port {device_port}"

    def command() -> tuple[str, ...]:
        if program:
            return mosquitto_command(program, settings.data_dir, port, for_devices, guarded=True)
        return *GHOSTROOM, "embedded-broker", str(port)

    settings = settings.model_copy(update={"own_broker": "mosquitto" if program else "embedded"})
    real = settings.model_copy(
        update={"broker": address, "broker_accounts": True, "device_listener": device_listener}
    )
    async with supervised({"broker": command}, lambda: _is_listening(port), real.as_environment()):
        try:
            try:
                write_privately(address_note, real.broker_address.url())
                if device_port:
                    write_privately(port_note, str(device_port))
            except OSError as error:
                log.warning(
                    "Other commands will not find this room: %s (%s).", error.filename, error.strerror
                )
            yield real, description
        finally:
            for note in notes:
                note.unlink(missing_ok=True)


def running_rooms_broker(settings: Settings) -> str:
    if settings.broker not in OWN_BROKERS:
        return settings.broker
    try:
        return (settings.data_dir / ADDRESS_FILE).read_text()
    except OSError:
        raise Problem(
            f"No room with its own broker is open on {settings.data_dir}; open one, or name its --broker."
        ) from None


def _usual_port(settings: Settings) -> int:
    """The same as last time if it is free, so that the configuration need not be written again."""
    note = settings.data_dir / FOLDER / "port"
    with suppress(Problem):
        if (port := port_in(note)) and port not in (settings.port, settings.device_port):
            listen(LOOPBACK, port).close()
            return port
    port = free_port()
    write_privately(note, str(port))
    return port


async def _is_listening(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection(LOOPBACK, port)
    except OSError:
        return False
    writer.close()
    return True

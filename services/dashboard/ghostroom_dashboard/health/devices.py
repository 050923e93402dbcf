"""The Ghost Hands and grab-pads. No game needs them, so one that is switched off is no problem."""

from collections.abc import Iterator

from ghostroom_dashboard.devices.update_words import name_of, outcome_of, progress_of
from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.findings import Verdict, hint, ok, problem
from ghostroom_dashboard.health.services import needs_mosquitto
from ghostroom_dashboard.pages import rendering
from ghostroom_shared.contracts.inventory import Inventory, UnitState

WEAK_DBM = -78  # as on the Devices page
MILD_FAULTS = ("battery_low", "magnet_weak", "magnet_strong")  # it still works


def devices(case: Case) -> Iterator[Verdict]:
    if (inventory := case.inventory) is None:
        return
    _ = case.gettext
    if not inventory.units:
        yield ok("no_devices", _("No Ghost Hand or grab-pad is set up. Every game works without them."))
    if any(unit.paired and not unit.online for unit in inventory.units):
        yield from _port(case)
    for unit in inventory.units:
        name = f"{rendering.macros('faults', case.language).MODELS[unit.model]} {unit.id}"
        verdicts = [*_condition(case, unit), *_update(case, unit, inventory)]
        for verdict in verdicts or [ok("device_ready", _("It is connected and ready."))]:
            yield verdict._replace(text=f"{name[0].upper()}{name[1:]}: {verdict.text}")


def _port(case: Case) -> Iterator[Verdict]:
    _, port, outlook = case.gettext, case.folder.device_port, case.outlook
    if outlook.broker == "house" or port in (None, outlook.device_port):
        return
    if outlook.broker == "embedded":
        cure = f"{_('Real devices need Mosquitto.')} {needs_mosquitto(case)}"
    elif case.settings.installed_by == "compose":
        cure = _("Set `GHOSTROOM_DEVICE_PORT=%(port)d`.") % {"port": port} + f" {case.remedy.settings()}"
    else:
        why = _("If it stays shut, another program has that port.")
        cure = f"{case.remedy.reopen()} {why} {case.remedy.log()}"
    text = _("The devices look for the room on port %(port)d, which is shut.") % {"port": port}
    yield problem("device_port_shut", text, cure)


def _condition(case: Case, unit: UnitState) -> Iterator[Verdict]:
    _ = case.gettext
    if not (unit.online and unit.status):
        yield hint(
            "device_offline",
            _("It is not connected."),
            _("Switch it on, and check its battery and the Wi-Fi. The Devices page can also forget it."),
        )
        return
    for fault in unit.status.faults:
        judge = hint if fault in MILD_FAULTS else problem
        yield judge(
            "device_fault",
            rendering.macros("faults", case.language).in_words(fault).unescape(),
            _("Put that right, then run its self-test on the Devices page."),
        )
    table = case.tables.get(unit.table or "")
    seated = {player.id for player in table.setup.players} if table else set()
    if not unit.paired:
        yield hint(
            "device_unpaired",
            _("Not paired: it takes no part in any game."),
            _("Pair it on the Devices page."),
        )
    elif not unit.places or seated - set(unit.places):
        yield hint(
            "device_uncalibrated",
            _("It does not know where everybody sits."),
            _("Seat the players, then choose “Show it the seats” on the Devices page."),
        )
    if (signal := unit.status.signal_dbm) is not None and signal <= WEAK_DBM:
        yield hint(
            "device_weak_signal",
            _("Its Wi-Fi is weak (%(signal)d dBm).") % {"signal": signal},
            _("Bring it and the router closer together, and keep metal away from it."),
        )


def _update(case: Case, unit: UnitState, inventory: Inventory) -> Iterator[Verdict]:
    _ = case.gettext
    if unit.open_attempt:
        words = progress_of(unit, case.language)[0]
        yield hint(
            "update_waiting", words, _("Leave it switched on between games, and it finishes by itself.")
        )
    elif unit.attempts and unit.attempts[0].result in ("refused", "rolled_back"):
        words = outcome_of(unit.attempts[0], case.language)
        yield hint("update_failed", words, _("It works as before. You can try again on the Devices page."))
    elif offer := inventory.offer_for(unit):
        words = _("It can be updated to %(release)s.") % {"release": name_of(offer, case.language)}
        yield hint("update_available", words, _("Update it on the Devices page."))

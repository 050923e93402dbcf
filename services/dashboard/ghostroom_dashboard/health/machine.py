"""The computer that the room runs on: its clock, its address and its power."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.findings import Verdict, hint, ok, problem
from ghostroom_shared.network import is_loopback_url, room_url

OLDER_THAN_GHOSTROOM = datetime(2026, 1, 1, tzinfo=UTC)
TOLERANCE = timedelta(minutes=5)
# Files, since a hardened service may be killed for asking the kernel about its clock.
TIME_SYNC = Path("/run/systemd/timesync")
SENSORS = Path("/sys/class/hwmon")


def clock(case: Case) -> Iterator[Verdict]:
    _, now, browser = case.gettext, case.now, case.browser
    named = {"time": case.in_words(now), "zone": now.astimezone().tzname()}
    set_it = _(
        "Connect the room’s computer to the internet and run `sudo timedatectl set-ntp true` on it, "
        "or set its clock by hand."
    )
    if now < OLDER_THAN_GHOSTROOM:
        yield problem("clock_wrong", _("The clock says %(time)s, so games get a wrong date.") % named, set_it)
    elif case.games and case.games[0] > now + TOLERANCE:
        yield problem(
            "clock_behind",
            _("The clock says %(time)s, but the last game is dated %(game)s.")
            % (named | {"game": case.in_words(case.games[0])}),
            f"{set_it} {_('If the clock is right, correct that game’s date in the history.')}",
        )
    elif browser and abs(browser.now - now) > TOLERANCE:
        yield problem(
            "clock_differs",
            _("The room’s clock says %(time)s, but this screen’s says %(screen)s.")
            % (named | {"screen": case.in_words(browser.now)}),
            f"{_('If this screen is right:')} {set_it}",
        )
    elif TIME_SYNC.is_dir() and not (TIME_SYNC / "synchronized").exists():
        yield hint(
            "clock_not_synced", _("The clock says %(time)s, and no time server has set it.") % named, set_it
        )
    else:
        yield ok("clock", _("The clock says %(time)s (%(zone)s).") % named)
    yield from _time_zone(case)


def _time_zone(case: Case) -> Iterator[Verdict]:
    _, local = case.gettext, case.now.astimezone()
    if case.settings.installed_by == "compose":
        cure = _("Set your own, such as `TZ=Europe/Berlin`.") + " " + case.remedy.settings()
    else:
        command = "sudo timedatectl set-timezone Europe/Berlin"
        cure = _("Set your own, such as `%(command)s`.") % {"command": command} + " " + case.remedy.reopen()
    if case.browser:
        if case.browser.offset != local.utcoffset():
            text = _(
                "The room’s time zone (%(zone)s) is not this screen’s, so the history shows other times."
            )
            yield hint("zone_differs", text % {"zone": local.tzname()}, cure)
    elif not local.utcoffset() and local.tzname() not in (
        "GMT",
        "WET",
        "+00",
    ):  # a misspelt one counts as UTC
        yield hint("zone_unset", _("No time zone is set, so the history shows its times in UTC."), cure)


def network(case: Case) -> Iterator[Verdict]:
    _, outlook = case.gettext, case.outlook
    serving = {"host": outlook.host, "port": outlook.port, "public_url": outlook.public_url}
    url = case.url or room_url(case.settings.model_copy(update=serving))
    if case.settings.installed_by == "compose" and not (outlook.public_url or case.url):
        # A container knows only its own address, which no phone reaches.
        yield ok("address_of_the_tv", _("The QR code shows the address by which the TV opens the room."))
    elif not is_loopback_url(url):
        yield ok("address", _("Phones join at %(url)s.") % {"url": url})
    else:
        if outlook.public_url:
            cure = f"{_('Correct `GHOSTROOM_PUBLIC_URL`, or leave it out.')} {case.remedy.settings()}"
        elif case.settings.installed_by == "compose":
            cure = _("Open the room by this computer’s name or address, and not as localhost.")
        elif outlook.host in ("0.0.0.0", "::"):
            cure = _("Connect this computer to the Wi-Fi or the router that the phones use.")
        else:
            cure = _("Open the room without `--host` or `GHOSTROOM_HOST`.")
        text = _("Only this computer can reach %(url)s, so phones cannot join.")
        yield hint("no_address", text % {"url": url}, cure)


def power(case: Case) -> Iterator[Verdict]:
    """Only a Raspberry Pi tells."""
    _ = case.gettext
    for alarm in SENSORS.glob("*/in0_lcrit_alarm"):
        with suppress(OSError):
            if alarm.with_name("name").read_text().strip() != "rpi_volt":
                continue
            if alarm.read_text().strip() == "1":
                yield problem(
                    "under_voltage",
                    _("The Raspberry Pi gets too little power, which slows it and can damage its SD card."),
                    _("Use the official power supply, and unplug USB devices that you can spare."),
                )
            else:
                yield ok("voltage", _("The Raspberry Pi has enough power."))

"""What a terminal says of a room: where it is and, while it has no PIN, the way into its wizard."""

import sys
from contextlib import suppress
from urllib.parse import urlsplit

import segno

from ghostroom_dashboard.pin import offer_code
from ghostroom_ops.checkup import checked, must_hold_a_room
from ghostroom_ops.databases import store_of
from ghostroom_shared.network import http_url, is_loopback, room_url
from ghostroom_shared.problems import Problem
from ghostroom_shared.settings import Settings


def code_of(settings: Settings) -> str | None:
    must_hold_a_room(settings.data_dir)
    with checked(settings.data_dir, "dashboard"), store_of("dashboard", settings.data_dir) as store:
        return offer_code(store.database)


def code_if_possible(settings: Settings) -> str | None:
    """A room opens on a full disk too, where no code can be stored."""
    with suppress(Problem, OSError):
        return code_of(settings)
    return None


def welcome(settings: Settings, code: str | None) -> None:
    # A container knows only its own address, which no phone can reach.
    is_unknown = settings.installed_by == "compose" and not settings.public_url
    url = http_url("localhost", settings.port) if is_unknown else room_url(settings)
    link = f"{url}/setup#{code}" if code else url  # a browser sends no fragment, so no proxy logs it
    print(f"\nGhostroom is open at {url}\n")
    if is_unknown:
        print("From a phone or the TV, use this computer's name or address in place of localhost.")
    else:
        with suppress(UnicodeEncodeError):  # a terminal that cannot draw blocks still gets the address
            segno.make(link, micro=False).terminal(compact=True, border=2)
        if is_loopback(urlsplit(url).hostname or ""):
            print("\nOnly this machine can reach that address, so phones cannot join.")
        else:
            print("\nOpen it on the TV, and on phones that are on the same network.")
    if code:
        print(f"\nTo set up the room, open {link}")
        print(f"One-time code: {code[:4]} {code[4:]}. Whoever has it can choose the parent's PIN.\n")
    sys.stdout.flush()

import sys
from contextlib import suppress
from urllib.parse import urlsplit

import segno

from ghostroom_ops.room import Room, open_room
from ghostroom_shared.network import is_loopback, room_url
from ghostroom_shared.process import forever, run
from ghostroom_shared.settings import Settings


def play(settings: Settings) -> None:
    async def work() -> None:
        async with open_room(settings, for_devices=True) as room:
            _welcome(room)
            await forever()

    run(work)


def _welcome(room: Room) -> None:
    url = room_url(room.settings)
    print(f"\nGhostroom is open at {url}\n")
    with suppress(UnicodeEncodeError):  # a terminal that cannot draw blocks still gets the address
        segno.make(url, micro=False).terminal(compact=True, border=2)
    if is_loopback(urlsplit(url).hostname or ""):
        print("\nOnly this machine can reach that address, so phones cannot join.")
    else:
        print("\nOpen it on the TV, and on phones that are on the same network.")
    print(f"Broker: {room.broker}. Data: {room.settings.data_dir}. Ctrl-C closes the room.")
    sys.stdout.flush()

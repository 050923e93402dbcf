from ghostroom_ops.running.room import open_room
from ghostroom_ops.running.welcome import welcome
from ghostroom_shared.process import forever, run
from ghostroom_shared.settings import Settings


def play(settings: Settings) -> None:
    async def work() -> None:
        async with open_room(settings, for_family=True) as room:
            welcome(room.settings, room.offer)
            closer = "sudo systemctl stop ghostroom" if settings.installed_by == "installer" else "Ctrl-C"
            print(f"Broker: {room.broker}. Data: {settings.data_dir}. {closer} closes the room.", flush=True)
            await forever()

    run(work)

import gc
from contextlib import AsyncExitStack
from importlib import import_module

from ghostroom_ops.bots import resident_bots
from ghostroom_ops.data_folder import sole_use
from ghostroom_shared.contracts.values import ServiceName
from ghostroom_shared.process import connected, forever, run
from ghostroom_shared.settings import Settings


def serve(name: ServiceName, settings: Settings) -> None:
    async def work() -> None:
        async with AsyncExitStack() as stack:
            stack.enter_context(sole_use(settings.data_dir, f"{name} service"))
            service = import_module(f"ghostroom_{name}.service").service
            speed = settings.bridge_speed if name == "bridge" else 1
            await stack.enter_async_context(connected(name, settings, service, speed, patient=True))
            if name == "bridge":
                # Bots are clients like any pad. They lodge here so that every room has them.
                await stack.enter_async_context(connected("bots", settings, resident_bots, patient=True))
            gc.freeze()  # what is loaded by now stays, and looking through it again stalls a page or a move
            await forever()

    run(work)

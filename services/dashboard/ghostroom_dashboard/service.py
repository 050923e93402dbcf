from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, nullcontext

from ghostroom_dashboard.backups.safe import Safe
from ghostroom_dashboard.dashboard import Dashboard
from ghostroom_dashboard.web.app import create_app
from ghostroom_dashboard.web.server import serving
from ghostroom_shared.network import listen
from ghostroom_shared.process import Surroundings


@asynccontextmanager
async def service(around: Surroundings, safe: Safe | None = None) -> AsyncIterator[Dashboard]:
    settings = around.settings
    with listen(settings.host, settings.port) as door, closing(Dashboard(around, safe)) as dashboard:
        app = create_app(dashboard)
        async with serving(app, door), app.state.speaker.running(), _home_assistant(around, dashboard):
            yield dashboard


def _home_assistant(around: Surroundings, dashboard: Dashboard) -> AbstractAsyncContextManager[None]:
    if (broker := around.settings.home_assistant_address) is None:
        return nullcontext()
    from ghostroom_dashboard.home_assistant.reporter import reporting

    return reporting(around, dashboard, broker)

"""The things to act on, as a page and as JSON. The statistics' first page shows them too, by advice.js."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from ghostroom_dashboard.advice.advisor import Advice, Advisor
from ghostroom_dashboard.auth.access import CurrentAccess
from ghostroom_dashboard.cards.library import Library
from ghostroom_dashboard.play.routes import ProvidedPlay, open_table_for
from ghostroom_dashboard.statistics.routes import Client
from ghostroom_dashboard.web.context import Context
from ghostroom_shared.contracts.commands import ChooseGame
from ghostroom_shared.contracts.values import Id
from ghostroom_shared.messaging.rpc import HOST

router = APIRouter(prefix="/advice")
api = APIRouter(tags=["statistics"])


async def _advisor(statistics: Client, library: Library, play: ProvidedPlay) -> Advisor:
    return Advisor(statistics, library, play.history, play.hardware)


TheAdvisor = Annotated[Advisor, Depends(_advisor)]


@api.get("/advice")
async def read_the_things_to_act_on(context: Context, advisor: TheAdvisor) -> Advice:
    """Four at most. docs/api/players.md defines each."""
    return await advisor.advise(context.language)


@router.get("")
async def things_to_act_on(context: Context, advisor: TheAdvisor) -> Response:
    return context.page("advice/page", advice=await advisor.advise(context.language))


@router.post("/head-start/{player}")
async def set_the_head_start(
    context: Context, access: CurrentAccess, play: ProvidedPlay, advisor: TheAdvisor, player: Id
) -> Response:
    """A head start depends on the company, so it belongs to a table. This opens one."""
    item = await advisor.head_start_for(player)
    is_on_tv = play.kiosk.is_on and not play.kiosk.busy_table
    table = await open_table_for(item.players, item.game, is_on_tv, context, access, play)
    await play.screens.rpc.send(table, ChooseGame(game=item.game, options=item.options), HOST).result()
    return context.redirect(f"/{'play' if is_on_tv else 'tv'}/{table}")

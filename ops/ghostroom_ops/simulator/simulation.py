"""`ghostroom simulate`: bots play whole games at one quick table, in a room on free loopback ports."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pydantic import ValidationError

from ghostroom_ops.bots.bots import Bots
from ghostroom_ops.data.access import open_history
from ghostroom_ops.simulator.device_operator import PATIENCE_SECONDS, SPEED, operated_device
from ghostroom_ops.simulator.interpreter import find_micropython
from ghostroom_ops.supervisor.room import open_room
from ghostroom_shared.contracts.cards import MAX_AGE, MIN_AGE, Audience, Performer
from ghostroom_shared.contracts.commands import (
    Action,
    CloseTable,
    Gather,
    OpenTable,
    PauseGame,
    SitDown,
    StandUp,
    StartGame,
)
from ghostroom_shared.contracts.games import game_contracts
from ghostroom_shared.contracts.tables import BOTS, Player, Setup, TableState
from ghostroom_shared.contracts.values import MIN_SEATS, JsonObject
from ghostroom_shared.errors import Problem, first_error
from ghostroom_shared.messaging.rpc import HOST, RpcClient
from ghostroom_shared.runtime.network import LOOPBACK, free_port
from ghostroom_shared.runtime.service import Service, ServiceContext, as_service, connected, run
from ghostroom_shared.runtime.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")
POLL_SECONDS = 0.02
STALL_SECONDS = 60
ROUNDS_BEFORE_LATECOMERS = 3


@dataclass(frozen=True)
class SimulationPlan:
    game: str
    advanced: bool
    players: int
    games: int
    mistakes: float
    firmware: bool = False
    goal: int | None = None
    late: int = 0
    ages: str | None = None  # by seat, with commas between them

    @property
    def latecomers(self) -> tuple[Player, ...]:
        return BOTS[self.players - self.late : self.players]

    def audience(self) -> Audience | None:
        if self.ages is None:
            return None
        try:
            performers = [Performer(age=int(age)) for age in self.ages.split(",")]
        except ValueError:
            raise Problem(f"--ages are whole years from {MIN_AGE} to {MAX_AGE}, such as 4,7,12,40.") from None
        if not MIN_SEATS <= len(performers) <= len(BOTS):
            raise Problem("--ages needs two to eight ages.")
        if len(performers) != self.players:
            raise Problem(f"--ages needs one for each of the {self.players} --players.")
        by_player = {bot.id: each for bot, each in zip(BOTS, performers, strict=False)}
        return Audience(performers=by_player)

    def setup(self) -> Setup:
        games = game_contracts()
        if self.game not in games:
            raise Problem(f"There is no game called {self.game!r}; choose from {', '.join(games)}.")
        if self.firmware and not games[self.game].device:
            with_devices = (name for name, game in games.items() if game.device)
            raise Problem(f"--devices firmware is for {' and '.join(with_devices)}.")
        if not 0 <= self.mistakes <= 1:
            raise Problem("--mistakes is a chance, from 0 to 1.")
        if self.players - self.late < MIN_SEATS:
            raise Problem("--late must leave two of --players to begin.")
        advanced = self.advanced and games[self.game].options.model_fields["advanced"].annotation is bool
        if self.advanced and not advanced:
            log.warning("%s has no advanced rules; playing the ordinary game.", self.game)
        options: JsonObject = {"advanced": advanced}
        if self.goal is not None:
            options["goal"] = self.goal
        try:
            games[self.game].options.model_validate(options)
        except ValidationError as error:
            raise Problem(f"That --goal does not suit {self.game} ({first_error(error)}).") from None
        on_time = BOTS[: self.players - self.late]
        return Setup(game=self.game, options=options, players=on_time, simulated=True, quick=True)


class GameRunner:
    """The host of the simulated table."""

    def __init__(self, context: ServiceContext, table: str, plan: SimulationPlan) -> None:
        self._table = table
        self._clock = context.clock
        self._rpc = RpcClient(self._table, context.bus, context.clock, patience=PATIENCE_SECONDS)
        self._latecomers = plan.latecomers
        self._audience = plan.audience()
        self._bots = Bots(
            context,
            plan.mistakes,
            lambda state: state.id == table and not self._awaits_latecomers(state),
            with_pads=not plan.firmware,
        )

    def close(self) -> None:
        self._bots.close()

    async def ask(self, action: Action) -> None:
        reply = await self._rpc.send(self._table, action, HOST).reply()
        if not reply.took_effect:
            raise Problem(f"The simulation was refused: {reply.reason}")

    async def close_tables(self) -> None:
        """An interrupted simulation's table too."""
        for table in list(self._bots.tables.states.values()):
            if table.setup.simulated:
                await self._rpc.send(table.id, CloseTable(), HOST).reply()

    async def play(self, find_in_history: Callable[[str], T | None], previous: str | None) -> T:
        def ended_game() -> str | None:
            table = self._bots.tables.states.get(self._table)
            game = table.game if table else None
            return game.id if game and game.ending and game.id != previous else None

        def held_game() -> str | None:
            table = self._bots.tables.states.get(self._table)
            return table.game.id if table and table.game and self._awaits_latecomers(table) else None

        if previous and self._latecomers:
            await self._send_latecomers_away()
        await self.ask(StartGame(audience=self._audience))
        game = await self._wait_for(lambda: ended_game() or held_game())
        if held_game():
            await self._seat_latecomers(game)
            await self._wait_for(ended_game)
        return await self._wait_for(lambda: find_in_history(game))

    def _awaits_latecomers(self, table: TableState) -> bool:
        is_time = table.prompt and table.game and table.game.rounds >= ROUNDS_BEFORE_LATECOMERS
        return bool(is_time) and not set(self._latecomers) <= set(table.setup.players)

    async def _seat_latecomers(self, game: str) -> None:
        """The pause calls off a race that has begun by itself. The bots resume once everybody is there."""
        await self._rpc.send(self._table, PauseGame(game=game), HOST).reply()  # it may be paused already
        for player in self._latecomers:
            await self.ask(SitDown(player=player, audience=self._audience))

    async def _send_latecomers_away(self) -> None:
        """A game that was over by the third round has had none."""
        seated = self._bots.tables.states[self._table].setup.players
        await self.ask(Gather())
        for player in self._latecomers:
            if player in seated:
                await self.ask(StandUp(player=player.id))

    async def _wait_for(self, look: Callable[[], T | None]) -> T:
        seen, moved_at = None, self._clock.now()
        while (found := look()) is None:
            if (table := self._bots.tables.states.get(self._table)) != seen:
                seen, moved_at = table, self._clock.now()
            if self._clock.now() - moved_at > STALL_SECONDS:
                raise Problem(f"The simulated game has not moved for {STALL_SECONDS} seconds.")
            await asyncio.sleep(POLL_SECONDS)
        return found


def simulate(plan: SimulationPlan, settings: Settings, data_dir: Path | None) -> bool:
    plan.audience()  # wrong ages are named before anything starts
    setup = plan.setup()
    if plan.firmware:
        find_micropython()
    with ExitStack() as stack:
        if data_dir is None:
            data_dir = Path(stack.enter_context(TemporaryDirectory(prefix="ghostroom-")))
            settings = settings.model_copy(update={"backup_minutes": 0})
        own = {"data_dir": data_dir, "host": LOOPBACK, "port": free_port(), "device_port": None}
        settings = settings.model_copy(update=own | {"bridge_speed": SPEED if plan.firmware else 1})
        return run(lambda: _run_room(plan, setup, settings))


async def _run_room(plan: SimulationPlan, setup: Setup, settings: Settings) -> None:
    table = f"simulation-{secrets.token_hex(4)}"
    run_games = as_service(lambda context: GameRunner(context, table, plan))
    async with open_room(settings) as room, AsyncExitStack() as stack:
        runner = await _join(stack, "simulation", room.settings, run_games)
        await runner.ask(OpenTable(setup=setup))
        if plan.firmware and (model := game_contracts()[plan.game].device):
            operate = partial(operated_device, model=model, table=table, mistakes=plan.mistakes)
            operator = await _join(stack, "device-operator", room.settings, operate)
            await operator.set_up([player.id for player in setup.players + plan.latecomers])
            await _play_games(runner, plan.games, settings.data_dir)
            await operator.forget_device()
            print(operator.summary())
        else:
            await _play_games(runner, plan.games, settings.data_dir)
        await runner.close_tables()


async def _join(stack: AsyncExitStack, name: str, settings: Settings, service: Service) -> Any:  # noqa: ANN401
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await stack.enter_async_context(connected(name, settings, service, patient=True))
    except TimeoutError:
        raise Problem(f"The broker has been away for {STALL_SECONDS} seconds.") from None


async def _play_games(runner: GameRunner, games: int, data_dir: Path) -> None:
    previous = None
    with open_history(data_dir) as history:
        for number in range(1, games + 1):
            game = await runner.play(history.find, previous)
            previous = game.id
            outcome = f"{game.ended} after {len(game.rounds)} rounds, scores {list(game.scores)}"
            print(f"Game {number}: {outcome}", flush=True)

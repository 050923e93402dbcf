"""What scoring tells a table: a suggestion before a game, bests during it, and awards and the cup after it.

No page waits for any of them. A change of the table starts each request; building a view starts none.
"""

from collections.abc import Callable
from functools import partial
from typing import Generic, NamedTuple

from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_dashboard.players.ages import is_grown_up
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.clock import every
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.highlights import Highlights, HighlightsRequest
from ghostroom_shared.contracts.sheets import Award, HeadStartRequest, SheetRequest, Suggestion
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.topics import RequestTopic
from ghostroom_shared.messaging.rpc import Call, Q, R, RpcClient
from ghostroom_shared.runtime.service import ServiceContext

NO_SUGGESTION = Suggestion(ms={})
CUP_SECONDS = 300  # other tables play for it too, and a lobby may stay open into the next evening


class _Asked(NamedTuple, Generic[R]):
    about: object
    call: Call[R]


class _Answers(Generic[Q, R]):
    """To one kind of request, by table. It is made only for a table that a screen shows."""

    def __init__(
        self, rpc: RpcClient, topic: RequestTopic[Q, R], screens: Screens, on_answer: Callable[[str], None]
    ) -> None:
        self._screens = screens
        self._call = partial(rpc.call, topic)
        self._on_answer = on_answer
        self._asked: dict[str, _Asked[R]] = {}
        self.latest: dict[str, R] = {}

    def ask(self, table: str, about: object, request: Callable[[], Q], again: bool = False) -> None:
        """Once for each thing that it is `about`, or `again`, while the last answer stands."""
        asked = self._asked.get(table)
        if asked and asked.about != about:
            self.forget(table)
        if (again or table not in self._asked) and self._screens.at(table):
            if asked:
                asked.call.cancel()
            self._asked[table] = _Asked(about, self._call(request(), partial(self._keep, table)))

    def forget(self, table: str) -> None:
        self.latest.pop(table, None)
        if asked := self._asked.pop(table, None):
            asked.call.cancel()

    def _keep(self, table: str, answer: R) -> None:
        self.latest[table] = answer
        self._on_answer(table)


class TableScores:
    def __init__(self, context: ServiceContext, screens: Screens, profiles: Profiles) -> None:
        requests = (topics.SHEET_REQUEST, topics.HEAD_START_REQUEST, topics.HIGHLIGHTS_REQUEST)
        rpc = RpcClient("dashboard-tables", context.bus, context.clock, *requests)
        self._screens = screens
        self._profiles = profiles
        self._sheets = _Answers(rpc, topics.SHEET_REQUEST, screens, screens.refresh)
        self._suggestions = _Answers(rpc, topics.HEAD_START_REQUEST, screens, screens.refresh)
        self._highlights = _Answers(rpc, topics.HIGHLIGHTS_REQUEST, screens, self._on_highlights)
        self._amended_at = 0
        self.on_bests: list[Callable[[TableState], None]] = []
        screens.on_add.append(self._ask_for_a_first_screen)
        screens.on_refresh.append(self._ask)
        screens.on_move.append(self._ask_for_highlights)
        screens.on_close.append(self._forget)
        every(context.clock, CUP_SECONDS, self.recount_the_cup)

    def awards(self, table: TableState) -> dict[int, Award]:
        sheet = self._sheets.latest.get(table.id)
        return {award.seat: award for award in sheet.awards} if sheet else {}

    def suggestion(self, table: TableState) -> Suggestion:
        return self._suggestions.latest.get(table.id, NO_SUGGESTION)

    def highlights(self, table: TableState) -> Highlights | None:
        return self._highlights.latest.get(table.id)

    def recount_the_cup(self, amended_at: int = 0) -> None:
        self._amended_at = max(self._amended_at, amended_at)
        for table in self._screens.watched():
            if not table.prompt:
                self._ask_for_highlights(table, again=True)

    def _ask(self, table: TableState) -> None:
        game = table.game
        if game and game.ending:  # it can be undone and reached again, with other awards
            request = partial(SheetRequest, game=game.id, as_of=table.position)
            self._sheets.ask(table.id, (game.id, table.last_verdict), request)
        else:
            self._sheets.forget(table.id)
        ages = self._ages(table)
        # Only with the sheet is scoring sure to have counted this game.
        if len(ages) > 1 and (game is None or table.id in self._sheets.latest):
            known = self._profiles.known_ages(ages)
            about = ages, game and game.id
            self._suggestions.ask(
                table.id, about, partial(HeadStartRequest, players=sorted(ages), ages=known)
            )
        else:
            self._suggestions.forget(table.id)
        self._ask_for_highlights(table)

    def _ask_for_a_first_screen(self, screen: Screen) -> None:
        table = self._screens.tables.states.get(screen.table)
        if table and self._screens.at(table.id) == [screen]:
            self._ask_for_highlights(table, again=True)

    def _ask_for_highlights(self, table: TableState, again: bool = False) -> None:
        """During a game they are of use only to children, once a round."""
        game = table.game
        if (
            game
            and not game.ending
            and (not game.rounds or all(map(is_grown_up, self._ages(table).values())))
        ):
            self._highlights.forget(table.id)
            return
        as_of = max(table.position, self._amended_at)
        request = partial(
            HighlightsRequest, game=game and game.id, simulated=table.setup.simulated, as_of=as_of
        )
        about = game and (game.id, game.rounds, table.last_verdict, game.ending)
        self._highlights.ask(table.id, about, request, again)

    def _on_highlights(self, table: str) -> None:
        """A running game's views do not show them, and need not be made anew."""
        state = self._screens.tables.states.get(table)
        if state and state.prompt:
            for listener in self.on_bests:
                listener(state)
        else:
            self._screens.refresh(table)

    def _ages(self, table: TableState) -> dict[str, int | None]:
        return {each.id: self._profiles.profile(each.id).age for each in table.setup.players if not each.bot}

    def _forget(self, table: str) -> None:
        for answers in (self._sheets, self._suggestions, self._highlights):
            answers.forget(table)

"""What scoring tells a table: a suggestion before a game, and awards after it. No page waits for either."""

from typing import Any

from ghostroom_dashboard.play.screens import Screens
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.cards import MIN_AGE
from ghostroom_shared.contracts.sheets import Award, HeadStartRequest, ScoreSheet, SheetRequest, Suggestion
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.messaging.rpc import Call, RpcClient
from ghostroom_shared.runtime.service import ServiceContext

NO_SUGGESTION = Suggestion(ms={})


class TableScores:
    """Asks once for each ending, and once for each group of people in a lobby, if a screen shows it."""

    def __init__(self, context: ServiceContext, screens: Screens, profiles: Profiles) -> None:
        requests = (topics.SHEET_REQUEST, topics.HEAD_START_REQUEST)
        self._rpc = RpcClient("dashboard-tables", context.bus, context.clock, *requests)
        self._screens = screens
        self._profiles = profiles
        self._calls: dict[str, tuple[object, Call[Any]]] = {}  # by table, each with what it asks about
        self._sheets: dict[str, ScoreSheet] = {}
        self._suggestions: dict[str, Suggestion] = {}
        screens.on_add.append(lambda screen: self._ask(screens.tables.states.get(screen.table)))
        screens.on_change.append(self._ask)
        screens.on_close.append(self._forget)

    def awards(self, table: TableState) -> dict[int, Award]:
        sheet = self._sheets.get(table.id)
        return {award.seat: award for award in sheet.awards} if sheet else {}

    def suggestion(self, table: TableState) -> Suggestion:
        self._ask(table)  # an age may have changed, which is no change of the table
        return self._suggestions.get(table.id, NO_SUGGESTION)

    def _ask(self, table: TableState | None) -> None:
        if table is None:
            return
        people = tuple(sorted(player.id for player in table.setup.players if not player.bot))
        ages = {player: max(age, MIN_AGE) for player in people if (age := self._profiles.profile(player).age)}
        # An ending can be undone and reached again, with other awards.
        about = table.position if table.game else (people, ages)
        if table.id in self._calls and self._calls[table.id][0] == about:
            return
        self._forget(table.id)

        def ask_for_a_suggestion() -> None:
            if len(people) > 1:
                request = HeadStartRequest(players=people, ages=ages)
                call = self._rpc.call(topics.HEAD_START_REQUEST, request, on_suggestion)
                self._calls[table.id] = about, call

        def on_suggestion(suggestion: Suggestion) -> None:
            self._suggestions[table.id] = suggestion
            self._screens.refresh(table.id)

        def on_sheet(sheet: ScoreSheet) -> None:
            self._sheets[table.id] = sheet
            ask_for_a_suggestion()  # only now is scoring sure to have counted this game
            self._screens.refresh(table.id)

        if not self._screens.at(table.id):
            return
        if table.game is None:
            ask_for_a_suggestion()
        elif table.game.ending:
            request = SheetRequest(game=table.game.id, as_of=table.position)
            self._calls[table.id] = about, self._rpc.call(topics.SHEET_REQUEST, request, on_sheet)

    def _forget(self, table: str) -> None:
        self._sheets.pop(table, None)
        self._suggestions.pop(table, None)
        if asked := self._calls.pop(table, None):
            asked[1].cancel()

"""The narrator: the ghost who hosts the show. It follows each table, and decides when to speak of what.

It says only what is true. A line belongs to one moment of a table, and is dropped when that ends, be it by
the next card or by an Undo. It remarks only on a change that it has seen, so a restart repeats nothing.
It holds no names: templates/narrator.html fills those in.
"""

from collections.abc import Iterable, Iterator

from ghostroom_dashboard.play import commentary
from ghostroom_dashboard.play.audience import Spectators
from ghostroom_dashboard.play.cup import Cups
from ghostroom_dashboard.play.occasions import Occasion, Scene, narrations
from ghostroom_dashboard.play.scores import TableScores
from ghostroom_dashboard.play.screens import Screens
from ghostroom_dashboard.play.script import Script
from ghostroom_dashboard.play.views import Remark
from ghostroom_dashboard.players.ages import is_grown_up
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_shared.contracts.highlights import Highlights
from ghostroom_shared.contracts.prompts import Grab, Pause, Spin
from ghostroom_shared.contracts.tables import GameView, TableState

# Each is just after that page's own announcement has begun, which the narrator then waits for.
IN_THE_LOBBY_MS, AT_AN_ENDING_MS, ON_THE_PODIUM_MS = 400, 2200, 3400
MOST_CELEBRATED = 3  # at an ending; between two rounds there is time for one

Presence = tuple[str, bool]  # a player, and whether they have a seat


class Narrator:
    def __init__(
        self, screens: Screens, profiles: Profiles, spectators: Spectators, scores: TableScores, cups: Cups
    ) -> None:
        self._screens = screens
        self._profiles = profiles
        self._spectators = spectators
        self._scores = scores
        self._cups = cups
        self._shows: dict[str, _TableNarrator] = {}
        for listeners in (screens.on_refresh, screens.on_move, screens.on_show, scores.on_bests):
            listeners.append(self._follow)
        screens.on_close.append(self._forget)

    def remark(self, table: TableState) -> Remark:
        return self._shows[table.id].remark if table.id in self._shows else Remark()

    def _follow(self, table: TableState) -> None:
        present = {(player.id, True) for player in table.setup.players}
        present |= {(player, False) for player in self._spectators.at(table).values()}
        before = self.remark(table)
        if table.id not in self._shows:
            self._shows[table.id] = _TableNarrator(table, present, self._profiles)
        show = self._shows[table.id]
        show.follow(table, present, self._cups.has_podium(table), self._screens.is_racing(table))
        if show.awaits_scoring and (highlights := self._scores.highlights(table)):
            show.celebrate(highlights)
        if show.remark != before:
            self._screens.outdate(table.id)

    def _forget(self, table: str) -> None:
        self._shows.pop(table, None)


class _TableNarrator:
    def __init__(self, table: TableState, present: set[Presence], profiles: Profiles) -> None:
        self._table = table
        self._profiles = profiles
        self._greeted = present
        self._has_podium = False
        self._earlier: dict[int, tuple[int, ...]] = {}  # this game's scores, after so many rounds
        self._spoke_in_round = 0
        self._after: int | None = None
        self._script = Script(table.id)
        self.awaits_scoring = False  # which may have more to say about this moment
        if not (present or table.game):
            self._say_the_first_of([commentary.EMPTY_LOBBY()])

    @property
    def remark(self) -> Remark:
        return Remark(self._script.lines, self._after or 0) if self._script.lines else Remark()

    def follow(self, table: TableState, present: set[Presence], has_podium: bool, is_racing: bool) -> None:
        is_news = self._move_on(table, has_podium)
        self._after = None if is_racing else self._speaks_after()
        self._greeted &= present
        if self._after is None:
            self._script.lines, self.awaits_scoring = (), False
            return
        # A greeting that began while a spin or a glance runs out would be cut off.
        has_time = is_news or not (table.prompt and isinstance(table.prompt.question, Spin | Grab))
        if has_time and present != self._greeted:
            self._greet(sorted(present - self._greeted))
        elif is_news:
            self._say_the_first_of(self._occasions())
        here = {None, *(player for player, _ in present)}
        self._script.lines = tuple(line for line in self._script.lines if line.player in here)

    def celebrate(self, highlights: Highlights) -> None:
        self.awaits_scoring = False
        if not (game := self._table.game) or (game.ending and game.ending.how == "stopped"):
            return
        setup, narration = self._table.setup, narrations().get(self._table.setup.game)
        firsts = [setup.seat_of(player) for player in highlights.first_wins]
        feats = [commentary.FIRST_WIN(seat) for seat in firsts if game.ending and seat is not None]
        topics, grown_ups = narration.bests if narration else {}, self._scene(game).may_be_teased
        feats += {
            best.seat: topics[best.name, best.friend](best.seat, best.value)
            for best in highlights.bests
            if best.round == game.rounds and best.seat not in grown_ups and (best.name, best.friend) in topics
        }.values()
        leaders = [setup.seat_of(each.player) for each in highlights.cup.players if each.place == 1]
        if [
            feat for feat in feats[: MOST_CELEBRATED if game.ending else 1] if self._say_the_first_of([feat])
        ]:
            self._script.make_way_for_celebrations()
        elif game.ending and highlights.cup.games > 1 and len(leaders) == 1 and leaders != [None]:
            self._say_the_first_of([commentary.CUP_LEADER(leaders[0])])

    def _move_on(self, table: TableState, has_podium: bool) -> bool:
        """Whether a moment has begun that is worth a word."""
        before, had_podium = self._table, self._has_podium
        self._table, self._has_podium = table, has_podium
        if _moment(before) == _moment(table) and had_podium == has_podium:
            return False
        was, now = before.game, table.game
        if was and now and was.id == now.id:
            self._earlier[was.rounds] = was.scores
            self._earlier = {rounds: had for rounds, had in self._earlier.items() if rounds < now.rounds}
        else:
            self._earlier, self._spoke_in_round = {}, 0
            self._script.begin_a_game()
        self._script.lines = ()
        self.awaits_scoring = _is_next(was, now)
        return self.awaits_scoring or has_podium

    def _speaks_after(self) -> int | None:
        """None while the narrator must keep quiet."""
        game, prompt, narration = (
            self._table.game,
            self._table.prompt,
            narrations().get(self._table.setup.game),
        )
        if self._has_podium:
            return ON_THE_PODIUM_MS
        if game is None or game.ending:
            return AT_AN_ENDING_MS if game else IN_THE_LOBBY_MS
        if not (narration and game.board) or (prompt and isinstance(prompt.question, Pause)):
            return None
        return narration.speaks_after(self._table.setup, narration.board.model_validate(game.board))

    def _scene(self, game: GameView) -> Scene:
        setup, profile = self._table.setup, self._profiles.profile
        grown_ups = (seat for seat, player in enumerate(setup.players) if is_grown_up(profile(player.id).age))
        return Scene(setup, game, self._earlier, frozenset((*grown_ups, *setup.bots)))

    def _occasions(self) -> Iterator[Occasion]:
        game, narration = self._table.game, narrations().get(self._table.setup.game)
        if self._has_podium:
            yield commentary.GOOD_NIGHT()
        elif game and game.ending:
            yield from commentary.on_the_ending(
                self._scene(game), game.ending, narration.comeback if narration else None
            )
        elif game and narration:
            is_due = abs(game.rounds - self._spoke_in_round) >= narration.small_talk_every
            for occasion in narration.occasions(
                self._scene(game), narration.board.model_validate(game.board)
            ):
                if is_due or occasion.topic.kind != "small_talk":
                    yield occasion
            if game.rounds == 0:
                yield commentary.OPENING()

    def _greet(self, arrivals: Iterable[Presence]) -> None:
        table, self._script.lines = self._table, ()
        hello = commentary.LATECOMER if table.game else commentary.HELLO
        for player, is_seated in arrivals:
            is_bot = table.setup.seat_of(player) in table.setup.bots
            topic = commentary.HELLO_BOT if is_bot else hello if is_seated else commentary.SPECTATOR
            self._script.add(topic, player, 0, table.position)
            self._greeted.add((player, is_seated))

    def _say_the_first_of(self, occasions: Iterable[Occasion]) -> bool:
        """That has a line left."""
        table = self._table
        for topic, seat, number in occasions:
            player = None if seat is None else table.setup.players[seat].id
            if self._script.add(topic, player, number, table.position):
                self._spoke_in_round = table.game.rounds if table.game else 0
                return True
        return False


def _moment(table: TableState) -> object:
    game = table.game
    return game and (game.id, bool(game.board), game.rounds, table.last_verdict, game.ending)


def _is_next(before: GameView | None, now: GameView | None) -> bool:
    """Whether the table has gone one step forward: to a deal, the end of a round, or an ending."""
    if now is None or now.undone or not now.board:
        return False
    if before is None or before.id != now.id or not before.board:
        return now.rounds == 0
    return now.rounds == before.rounds + 1 or bool(now.ending and not before.ending)

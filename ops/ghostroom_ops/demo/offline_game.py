"""One made-up game, played by the real rules with no service running."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random

from ghostroom_deck.admin import deal_built_in
from ghostroom_ops.demo import habits
from ghostroom_ops.demo.family import Character
from ghostroom_ops.demo.schedule import ScheduledGame
from ghostroom_rules.admin import LoggedMove, OfflineTable
from ghostroom_shared.contracts.commands import (
    Action,
    Actor,
    AnswerPrompt,
    CloseTable,
    LastRound,
    OpenTable,
    SitDown,
    SitOut,
    StartGame,
    StopGame,
    Undo,
)
from ghostroom_shared.contracts.facts import CardSeen, GameEnded
from ghostroom_shared.contracts.games.grab import GrabBoard
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.prompts import (
    Answer,
    Choice,
    Choose,
    Chosen,
    Deal,
    Grab,
    Pause,
    Prompt,
    Resumed,
    Shuffle,
    Shuffled,
    Spin,
    Spun,
    Verdict,
    Vote,
    Voted,
)
from ghostroom_shared.contracts.tables import GameView
from ghostroom_shared.contracts.values import MIN_SEATS
from ghostroom_shared.messaging.rpc import HOST, NOBODY

MOVE_TIME = timedelta(seconds=8)
SOMEBODY_IS_LATE = 0.12
# Chances after each round.
ARRIVING = 0.4
BEDTIME = 0.003
LAST_ROUND = 0.003
WANDERING_OFF = 0.006
COMING_BACK = 0.25
SECOND_THOUGHTS = 0.004


def play(game: ScheduledGame, epoch: str, head: int, luck: Random) -> list[LoggedMove]:
    """From opening a table to closing it, to follow the log's position `head`."""
    table, start = OfflineTable("attic", epoch, head), game.slot.start
    players = game.setup.players
    is_one_late = len(players) > MIN_SEATS and luck.random() < SOMEBODY_IS_LATE
    table.do(OpenTable(setup=game.setup.but(players=players[:-1] if is_one_late else players)), HOST, start)
    table.do(StartGame(), HOST, start)
    rounds, card = 0, None
    while (view := table.state.game) and (prompt := table.state.prompt):
        if view.rounds > rounds:
            rounds = view.rounds
            if len(view.scores) < len(players) and luck.random() < ARRIVING:
                table.do(SitDown(player=players[-1], options=game.setup.options), HOST, start)
            elif action := _interruption(view, table.state.last_verdict, luck):
                table.do(action, HOST, start)
            continue
        for answer, by, sender in _answers(prompt, view, game.seated, card, luck):
            entry = table.do(AnswerPrompt(prompt=prompt.id, answer=answer), by, start, sender)
            card = next((fact.card for fact in entry.facts if isinstance(fact, CardSeen)), card)
    table.do(CloseTable(), HOST, start)
    pace = min(MOVE_TIME, game.slot.length / len(table.moves))
    return [
        LoggedMove(_after(number * pace, entry, game), command)
        for number, (entry, command) in enumerate(table.moves)
    ]


def _after(played: timedelta, entry: LogEntry, game: ScheduledGame) -> LogEntry:
    seconds = played.seconds if game.is_timed else None
    facts = (
        fact.but(duration_seconds=seconds) if isinstance(fact, GameEnded) else fact for fact in entry.facts
    )
    return entry.but(at=game.slot.start + played, facts=tuple(facts))


def _interruption(game: GameView, last_verdict: int | None, luck: Random) -> Action | None:
    away = [seat for seat in range(len(game.scores)) if seat not in game.playing]
    if luck.random() < BEDTIME:
        return StopGame(game=game.id)
    if luck.random() < LAST_ROUND and game.rounds_left is None:
        return LastRound(game=game.id)
    if away and luck.random() < COMING_BACK:
        return SitOut(game=game.id, seat=away[0], out=False)
    if len(game.playing) > MIN_SEATS and luck.random() < WANDERING_OFF:
        return SitOut(game=game.id, seat=luck.choice(game.playing))
    if last_verdict and luck.random() < SECOND_THOUGHTS:
        return Undo(verdict=last_verdict)
    return None


def _answers(
    prompt: Prompt, game: GameView, seated: Sequence[Character], card: str | None, luck: Random
) -> list[tuple[Answer, Actor, str]]:
    """Those that close the prompt, each with who gives it and the service that sends it."""

    def by_seat(seat: int, answer: Answer) -> tuple[Answer, Actor, str]:
        return answer, Actor(player=seated[seat].player.id), "dashboard"

    def chosen(choice: Choice) -> tuple[Answer, Actor, str]:
        return by_seat(choice.seats[0], Chosen(move=choice.move, target=choice.target))

    match prompt.question:
        case Deal() as deal:
            return [(deal_built_in(deal, luck), NOBODY, "deck")]
        case Shuffle(cards=count):
            return [(Shuffled(order=luck.sample(range(count), count)), NOBODY, "deck")]
        case Spin(seats=seats):
            return [(Spun(seat=luck.choice(seats)), NOBODY, "bridge")]
        case Grab() as grab:
            return [(habits.race(grab, seated, luck), NOBODY, "bridge")]
        case Choose(choices=choices) if choices[0].move == "holds":
            seats = tuple(choice.target for choice in choices if choice.target is not None)
            seat = habits.holder(GrabBoard.model_validate(game.board), seats, seated, luck)
            return [(Chosen(move="holds", target=seat), HOST, "dashboard")]
        case Choose() as question:
            return [chosen(habits.choose(question, seated, card, luck))]
        case Vote(voters=voters) as vote:
            done = habits.perform(vote, seated, card, luck)
            if isinstance(done, Choice):
                return [chosen(done)]
            # Too few vote to settle it, so the host does.
            votes = [by_seat(seat, Voted(done=done)) for seat in voters[: (len(voters) - 1) // 2]]
            return [*votes, (Verdict(done=done), HOST, "dashboard")]
        case Pause():
            return [(Resumed(), HOST, "dashboard")]

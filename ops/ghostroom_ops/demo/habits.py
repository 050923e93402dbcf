"""How the made-up players answer what a table asks of them."""

from collections.abc import Iterator, Sequence
from random import Random

from ghostroom_bridge.admin import judge_race
from ghostroom_ops.demo.family import Character
from ghostroom_shared.contracts.cards import FRIENDS, Friend
from ghostroom_shared.contracts.devices import Press
from ghostroom_shared.contracts.games.grab import GrabBoard
from ghostroom_shared.contracts.prompts import Choice, Choose, Grab, Grabbed, Vote

JOKER_CHANCE = 0.15
FAVOURITE_HASTE = 0.8
NEXT_TOUCH_MS = (250, 600)
DAYDREAMING = 0.06
TEMPTATION = 2  # how much likelier a slip is for a player's weakness


def dread(card: str | None) -> float:
    """The chance of wanting another card. Most are liked, and everybody minds the same few."""
    return 0.01 + 0.75 * Random(card).random() ** 14


def choose(question: Choose, seated: Sequence[Character], card: str | None, luck: Random) -> Choice:
    open_to_players = [choice for choice in question.choices if choice.seats]
    by_move = {choice.move: choice for choice in luck.sample(open_to_players, len(open_to_players))}
    if "truth" not in by_move:
        return open_to_players[0]
    who = seated[by_move["truth"].seats[0]]
    if luck.random() < dread(card) or Random(f"{who.name} {card}").random() < who.fussiness:
        return by_move.get("swap", by_move["refuse"])
    if "joker" in by_move and luck.random() < JOKER_CHANCE + dread(card):
        return by_move["joker"]
    return by_move["dare" if luck.random() < who.daring else "truth"]


def perform(vote: Vote, seated: Sequence[Character], card: str | None, luck: Random) -> Choice | bool:
    """A refusal, or whether the table finds the task done."""
    if luck.random() < dread(card) / 2:
        return vote.choices[0]
    return luck.random() < seated[vote.performer].pluck


def race(grab: Grab, seated: Sequence[Character], luck: Random) -> Grabbed:
    presses = (
        Press(seat=seat, friend=friend, at=round(ms * 1000), input=seated[seat].inputs[0])
        for seat in grab.seats
        for ms, friend in _reach(grab, seated[seat], luck)
    )
    return judge_race(grab, presses, luck)


def holder(board: GrabBoard, seats: Sequence[int], seated: Sequence[Character], luck: Random) -> int | None:
    """Of the real figure that is asked about. The quick get the right ones, and the hasty a wrong one."""
    assert board.card
    if board.asking in board.card.in_own_colour and luck.random() > DAYDREAMING:
        return min(seats, key=lambda seat: seated[seat].reaction_ms * luck.lognormvariate(0, 0.25))
    return next((seat for seat in seats if luck.random() < seated[seat].slips / len(FRIENDS)), None)


def _reach(grab: Grab, who: Character, luck: Random) -> Iterator[tuple[float, Friend]]:
    if luck.random() < DAYDREAMING:
        return
    wanted = luck.sample(grab.right, len(grab.right))
    wanted.sort(key=lambda friend: friend != who.favourite)
    wrong = [friend for friend in FRIENDS if friend not in grab.right]
    tempting = [
        each.friend for each in grab.card.figures if each.colour == who.weakness and each.friend in wrong
    ]
    if luck.random() < who.slips * (TEMPTATION if tempting else 1):
        wanted[:1] = [luck.choice(tempting or wrong)]
    ms = who.reaction_ms * luck.lognormvariate(0, 0.25)
    for friend in wanted:
        ms *= FAVOURITE_HASTE if friend == who.favourite else 1
        yield ms, friend
        ms += luck.uniform(*NEXT_TOUCH_MS)

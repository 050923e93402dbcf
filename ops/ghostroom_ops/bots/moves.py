"""What the bots at a table do about a prompt. They know questions, not games."""

from collections import Counter
from random import Random
from typing import NamedTuple

from ghostroom_shared.contracts.prompts import (
    Answer,
    Choice,
    Choose,
    Chosen,
    Pause,
    Prompt,
    Resumed,
    Vote,
    Voted,
)
from ghostroom_shared.contracts.tables import Setup

MOVE_WEIGHTS = {"truth": 6, "dare": 6, "joker": 3}  # any other move counts 1
REFUSING = 0.2  # the share of mistakes that are refusals

# Long enough for people to read along.
CHOOSE_SECONDS = 4.0
PERFORM_SECONDS = 5.0
AGREE_SECONDS = 1.0
APPLAUD_SECONDS = 30.0


class Moves(NamedTuple):
    answers: list[tuple[int, Answer]]  # each with the seat that gives it
    after: float = 0


def decide(prompt: Prompt, setup: Setup, mistakes: float, luck: Random) -> Moves:
    bots = set(setup.bots)
    match prompt.question:
        case Choose(choices=choices) if _seats_in(choices) and _seats_in(choices) <= bots:
            choice = _choose([choice for choice in choices if choice.seats], mistakes, luck)
            return Moves([_make(choice)], CHOOSE_SECONDS)
        case Vote() as vote if vote.performer in bots:
            return Moves(_perform(vote, bots, mistakes, luck), PERFORM_SECONDS)
        case Vote() as vote:
            return _judge_a_person(vote, prompt.votes, bots)
        case Pause(why="idle" | "asked") if setup.simulated and bots:
            return Moves([(min(bots), Resumed())])
    return Moves([])


def _choose(choices: list[Choice], mistakes: float, luck: Random) -> Choice:
    refusals = [choice for choice in choices if choice.move == "refuse"]
    if refusals and luck.random() < mistakes * REFUSING:
        return refusals[0]
    willing = [choice for choice in choices if choice not in refusals] or choices
    ways = Counter(choice.move for choice in willing)
    return luck.choices(
        willing, [MOVE_WEIGHTS.get(choice.move, 1) / ways[choice.move] for choice in willing]
    )[0]


def _perform(vote: Vote, bots: set[int], mistakes: float, luck: Random) -> list[tuple[int, Answer]]:
    done = luck.random() >= mistakes
    if not done and vote.choices and luck.random() < REFUSING:
        return [_make(vote.choices[0])]
    voters = [seat for seat in vote.voters if seat in bots]
    luck.shuffle(voters)
    dissenters = voters[:1] if len(voters) > 2 and luck.random() < mistakes else []
    return [(seat, Voted(done=done != (seat in dissenters))) for seat in voters]


def _judge_a_person(vote: Vote, votes: dict[int, bool], bots: set[int]) -> Moves:
    """Bots cannot see the room. They side with the people who can, and left to themselves they applaud."""
    waiting = [seat for seat in vote.voters if seat in bots and seat not in votes]
    people = [seat for seat in vote.voters if seat not in bots]
    if any(seat not in votes for seat in people):
        return Moves([])
    done = 2 * sum(votes[seat] for seat in people) >= len(people)
    return Moves([(seat, Voted(done=done)) for seat in waiting], AGREE_SECONDS if people else APPLAUD_SECONDS)


def _seats_in(choices: tuple[Choice, ...]) -> set[int]:
    return {seat for choice in choices for seat in choice.seats}


def _make(choice: Choice) -> tuple[int, Answer]:
    return choice.seats[0], Chosen(move=choice.move, target=choice.target)

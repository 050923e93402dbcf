"""Don't Point the Finger. The R, D, H and T numbers are those of docs/playing/rules.md.

A round goes: ready → spin → draw → pick → task → (penalty).
Always: stock + discards + piles + the card in play = the deck.
The deck mixes cards for every age at the table, and a draw skips those that do not suit the performer.
"""

from itertools import chain

from pydantic import Field

from ghostroom_rules.game import GameRules, GameState, StepResult
from ghostroom_shared.contracts.cards import ActionCard, Audience
from ghostroom_shared.contracts.facts import CardSeen, Points, RoundPlayed
from ghostroom_shared.contracts.games.finger import (
    CARDS_TO_WIN,
    CONTRACT,
    FingerBoard,
    FingerOptions,
    FingerOutcome,
    FingerPhase,
    FingerRecord,
    FingerRound,
    TaskResult,
)
from ghostroom_shared.contracts.prompts import (
    Answer,
    Choice,
    Choose,
    Chosen,
    Pause,
    Question,
    Shuffled,
    Spin,
    Spun,
    Verdict,
    Vote,
)
from ghostroom_shared.contracts.tables import Ending
from ghostroom_shared.contracts.values import MAX_SEATS, MIN_SEATS, Seats


class FingerState(GameState):
    deck: dict[str, ActionCard] = Field(exclude=True)
    options: FingerOptions
    phase: FingerPhase = "ready"
    round: FingerRound = FingerRound()
    free_swap: bool = True
    jokers_spent: Seats = ()  # R2
    picked: Seats = ()  # H1: by the Hand, since everybody last had a turn
    had_turn: Seats = ()  # H4: active in a finished round
    due: Seats = ()  # H4: whom this spin may pick. Fixed as it begins, since the bridge draws at once.
    last: FingerOutcome | None = None
    dropped: FingerOutcome | None = None  # T2: a turn since then that came to nothing

    @property
    def round_seats(self) -> tuple[int, ...]:
        return () if self.phase == "ready" else self.round.playing

    @property
    def without_turn(self) -> tuple[int, ...]:
        return tuple(seat for seat in self.playing if seat not in self.had_turn)

    @property
    def rounds_left(self) -> int | None:  # H4
        if self.ends_after is None:
            return None
        picked = () if self.phase in ("ready", "spin") else (self.round.active,)
        under_way = 1 if self.round_seats else 0
        return max(self.ends_after - self.rounds, len({*self.without_turn, *picked}), under_way)

    def others(self, seat: int) -> tuple[int, ...]:
        """In this round, clockwise from seat 0. T2: not those who have sat out since it began."""
        return tuple(other for other in self.round.playing if other != seat and other in self.playing)

    def is_for_the_performer(self, card: str) -> bool:  # D9
        return not self.audience or self.deck[card].suits(self.audience, self.players[self.round.performer])


def prompt(state: FingerState) -> Question:
    now = state.round
    refuse = Choice(move="refuse", seats=(now.performer,))
    match state.phase:
        case "ready" if len(state.playing) < MIN_SEATS:  # D8
            return Pause(why="too_few")
        case "ready":  # R3: the screens invite the youngest, and trust the table
            return Choose(choices=(Choice(move="spin", seats=state.playing, host=True),))
        case "spin":  # R4, D6
            return Spin(seats=state.due or tuple(seat for seat in now.playing if seat not in state.picked))
        case "task" | "penalty":  # R9, D5
            voters, audience = state.others(now.performer), state.options.audience_votes  # H5
            return Vote(performer=now.performer, voters=voters, choices=(refuse,), audience=audience)
    choices = [Choice(move=task, seats=(now.performer,)) for task in ("truth", "dare")]  # R6
    if state.free_swap:  # D7
        choices.append(Choice(move="swap", seats=(now.performer,)))
    if now.active not in state.jokers_spent and now.joker_to is None:  # R10, D2
        named = state.others(now.active)
        choices += [Choice(move="joker", target=seat, seats=(now.active,)) for seat in named]
    return Choose(choices=(*choices, refuse, Choice(move="host_swap", host=True)))


def step(state: FingerState, answer: Answer) -> StepResult[FingerState]:
    now = state.round
    match answer:
        case Chosen(move="spin"):
            if set(state.playing) <= set(state.picked):  # H1: nobody waits for those who sit out
                state = state.but(picked=())
            state = state.but(due=() if state.ends_after is None else state.without_turn, free_swap=True)
            return StepResult(state.but(phase="spin", round=FingerRound(playing=state.playing)))
        case Spun(seat=active):  # R5, D1
            if "fair_turns" in state.options.house_rules:
                state = state.but(picked=tuple(sorted({*state.picked, active})))
            others = state.others(active) or now.playing
            reader = next((seat for seat in others if seat > active), others[0])
            state = state.but(phase="draw", round=now.but(active=active, reader=reader))
            return StepResult(dropped) if (dropped := drop_turn(state)) else draw(state)
        case Shuffled():
            return draw(state) if state.phase == "draw" else StepResult(state)
        case Chosen(move="swap" | "host_swap" as move):  # D7
            state = state.but(cards=state.cards.discard(), free_swap=state.free_swap and move == "host_swap")
            return draw(state.but(round=now.but(card=None, swapped=(*now.swapped, now.card))))
        case Chosen(move="joker", target=named):
            state = state.but(round=now.but(joker_to=named), jokers_spent=(*state.jokers_spent, now.active))
            if state.is_for_the_performer(state.cards.in_play[0]):  # D2
                return StepResult(state)
            return turn_up(
                state.but(cards=state.cards.put_under(), round=state.round.but(passed_on=now.card))
            )
        case Chosen(move="truth" | "dare" as task):
            return StepResult(state.but(phase="task", round=now.but(task=task)))
        case Chosen(move="refuse"):
            return judge(state, "refused")
        case Verdict(done=done):
            return judge(state, "done" if done else "failed")
    raise AssertionError(f"never asked for: {answer!r}")


def draw(state: FingerState) -> StepResult[FingerState]:
    if len(state.cards.stock) < 2 and state.cards.discards:  # D4: a joker may need a second card
        return StepResult(state.but(phase="draw", cards=state.cards.put_back_discards()))
    return turn_up(state)


def turn_up(state: FingerState) -> StepResult[FingerState]:
    """D9: the topmost card for the performer. If the stock has none left, one that has been played."""
    cards, now = state.cards, state.round
    theirs = filter(state.is_for_the_performer, chain(cards.stock, cards.discards, *cards.piles))
    card = min(theirs, key=lambda card: card in now.swapped, default=cards.stock[0])
    state = state.but(phase="pick", cards=cards.bring_up(card).draw(), round=now.but(card=card))
    return StepResult(state, (CardSeen(card=card),))


def drop_turn(state: FingerState) -> FingerState | None:
    """T2. Nobody gains or loses, so whoever has played a joker gets it back, and is still due under H1."""
    now = state.round
    if state.phase in ("ready", "spin") or now.performer in state.playing:
        return None
    if now.joker_to is not None:
        state = state.but(
            jokers_spent=tuple(seat for seat in state.jokers_spent if seat != now.active),
            picked=tuple(seat for seat in state.picked if seat != now.active),
        )
    return state.but(phase="ready", cards=state.cards.discard(), dropped=FingerOutcome(round=now, change=0))


def judge(state: FingerState, result: TaskResult) -> StepResult[FingerState]:
    now, cards, seat = state.round, state.cards, state.round.performer
    if state.phase == "penalty":
        state = state.but(round=now.but(penalty=result), cards=cards.discard())
        if result == "done":
            return finish(state, "R7")
        if not cards.piles[seat]:
            return finish(state, "R8")
        penalty = Points(seat=seat, change=-1, reason="penalty", rules=("R8",))
        return finish(state.but(cards=state.cards.discard_from(seat)), "R8", penalty)
    state = state.but(round=now.but(result=result))
    if result != "done":  # R7
        return StepResult(state.but(phase="penalty"), is_verdict=True)
    task = Points(seat=seat, change=1, reason="task", rules=("R6",))
    if now.joker_to is None:
        return finish(state.but(cards=cards.award(seat)), "R6", task)
    joker = Points(seat=seat, change=1, reason="joker", rules=("R11",))
    return finish(state.but(cards=cards.award(seat).award(seat)), "R11", task, joker)  # D3


def finish(state: FingerState, rule: str, *points: Points) -> StepResult[FingerState]:
    now, cards = state.round, state.cards
    record = FingerRecord(
        **dict(now),
        rule=rule,
        due=state.due,
        scores=state.scores,
        stock=len(cards.stock),
        discards=len(cards.discards),
    )
    played = RoundPlayed(number=state.rounds + 1, points=points, record=record.as_json())
    last = FingerOutcome(round=now, change=sum(each.change for each in points))
    state = state.but(phase="ready", rounds=played.number, last=last, dropped=None, ending=ending(state))
    state = state.but(had_turn=tuple(sorted({*state.had_turn, now.active})))
    return StepResult(state, (played,), is_verdict=True)


def ending(state: FingerState) -> Ending | None:
    if max(state.scores) >= state.options.goal:  # R12, D3, H3
        return Ending(how="won", winners=state.leaders)
    if len(state.cards.stock) + len(state.cards.discards) < 2:  # a goal above six can use up a small deck
        return Ending(how="round_limit", winners=state.leaders)
    return None


def last_rounds(state: FingerState) -> int:
    """H4. A turn that began before the call is not the one more round."""
    return 2 if state.round_seats and not state.without_turn else 1


def suits(state: FingerState, audience: Audience) -> bool:
    """Everybody has the share of the deck that they would get at a full table."""
    cards = state.deck.values()
    shares = (sum(card.suits(audience, player) for card in cards) for player in state.players)
    return min(shares) >= len(cards) // MAX_SEATS


def view(state: FingerState) -> FingerBoard:
    shown = {"truth", "dare", "penalty"} if state.phase == "penalty" else {"truth", "dare"}  # D1
    card = state.deck[state.cards.in_play[0]] if state.cards.in_play else None
    pictures = {"truth": card.truth_picture, "dare": card.dare_picture, "theme": card.theme} if card else {}
    now = None if state.phase in ("ready", "spin") else state.round
    at_stake = 0 if not now or state.phase == "penalty" else 1 if now.joker_to is None else 2
    return FingerBoard(
        phase=state.phase,
        round=now,
        performer=now.performer if now else None,
        is_match_point=now is not None and state.scores[now.performer] + at_stake >= state.options.goal,
        wording=card.model_dump(include=shown) if card else {},
        translations={
            language: wording.model_dump(include=shown)
            for language, wording in (card.translations.items() if card else ())
        },
        pictures={part: picture for part, picture in pictures.items() if picture},
        last=state.last,
        dropped=state.dropped,
        jokers_spent=state.jokers_spent,
        stock=len(state.cards.stock),
        discards=len(state.cards.discards),
        cards_to_win=state.options.goal,
    )


RULES = GameRules(
    contract=CONTRACT,
    deck="action",
    fewest_cards=lambda players: (CARDS_TO_WIN - 1) * players + 2,  # D4
    state=FingerState,
    prompt=prompt,
    step=step,
    view=view,
    suits=suits,
    last_rounds=last_rounds,
    drop_turn=drop_turn,
)

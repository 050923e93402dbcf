"""One game at one table, from the deal to its end.

A match that has not ended has exactly one open prompt, named by the log position that opened it. An answer
quotes that name and the first valid one closes it, so double taps, duplicates and late devices do no harm.
A prompt keeps its name through votes, pauses and people coming or going, so none can buy a second draw.
"""

from math import inf
from typing import Any, Self

from pydantic import Field, SerializeAsAny, TypeAdapter, ValidationError, ValidationInfo, field_validator

from ghostroom_rules.answers import TableCaller, check, count_votes
from ghostroom_rules.game import Cards, GameRules, GameState
from ghostroom_rules.games import GAMES
from ghostroom_shared.contracts.commands import (
    AnswerPrompt,
    GameAction,
    LastRound,
    PauseGame,
    Refused,
    SitOut,
    StopGame,
)
from ghostroom_shared.contracts.facts import Fact, GameEnded, PlayerJoined, RoundPlayed, Undone
from ghostroom_shared.contracts.prompts import (
    Answer,
    AudienceVoted,
    Deal,
    Dealt,
    Grab,
    Pause,
    Prompt,
    Question,
    Shuffle,
    Shuffled,
    Vote,
    Voted,
)
from ghostroom_shared.contracts.tables import Ending, GameView, Setup
from ghostroom_shared.contracts.values import MIN_SEATS, Seats, Value
from ghostroom_shared.errors import first_error

Facts = tuple[Fact, ...]


class Paused(Value):
    at: int
    by: int | None
    after: int | None = None  # it waits for the prompt that was asked there


class Match(Value):
    """`at`, here and below, is a position in the log."""

    id: str
    setup: Setup
    playing: Seats
    asked_at: int
    joined: dict[int, int] = Field(default_factory=dict)  # T3: the rounds before each latecomer's first
    dealt_at: int | None = None
    deal_due: bool = False  # T3: a new one, once this round is over
    state: SerializeAsAny[GameState] | None = None
    lots: tuple[int, ...] = ()  # each card's, in the order of the deal
    seen: tuple[str, ...] = ()  # the cards that have been turned up, whatever was undone since
    votes: dict[int, bool] = Field(default_factory=dict)
    audience_votes: AudienceVoted | None = None
    paused: Paused | None = None
    verdict_at: int | None = None
    settled_at: int | None = None  # the last verdict that ended a round
    undone: bool = False
    stopped: bool = False

    @field_validator("state", mode="before")
    @classmethod
    def _as_its_games_state(cls, state: object, info: ValidationInfo) -> object:
        return state and GAMES[info.data["setup"].game].state.model_validate(state)

    @property
    def game(self) -> GameRules[Any]:
        return GAMES[self.setup.game]

    @property
    def ending(self) -> Ending | None:
        if self.stopped:
            return Ending(how="stopped")
        return self.state.ending if self.state else None

    @property
    def question(self) -> Question:
        if self.state is None or (self.deal_due and not self.state.round_seats):
            setup, players = self.setup, tuple(player.id for player in self.setup.players)
            return Deal(deck=self.game.deck, audience=setup.audience, players=players, options=setup.options)
        if self.state.cards.shuffle_due:
            return Shuffle(cards=len(self.state.cards.stock))
        return self.game.prompt(self.state)

    @property
    def is_pausing(self) -> bool:
        return self.paused is not None and self.paused.after == self.asked_at

    @property
    def is_paused(self) -> bool:
        """Because somebody asked, or by the game's own rules."""
        return (self.paused is not None and not self.is_pausing) or isinstance(self.question, Pause)

    @property
    def counted_votes(self) -> dict[int, bool]:
        """T2: a vote does not count while its voter sits out."""
        return {seat: done for seat, done in self.votes.items() if seat in self.playing}

    def prompt(self, epoch: str) -> Prompt | None:
        if self.ending:
            return None
        if self.paused and not self.is_pausing:
            return Prompt(id=f"{epoch}-{self.paused.at}", question=Pause(why="asked", by=self.paused.by))
        return Prompt(
            id=f"{epoch}-{self.asked_at}",
            question=self.question,
            votes=self.counted_votes,
            audience=self.audience_votes,
        )

    def view(self, seats: int) -> GameView:
        """At the ending, the table may have more `seats` than the game had."""
        scores = self.state.scores if self.state else ()
        return GameView(
            id=self.id,
            playing=self.playing,
            scores=scores + (0,) * (seats - len(scores)),
            rounds=self.state.rounds if self.state else 0,
            ending=self.ending,
            joined=self.joined,
            newcomers=tuple(range(len(self.setup.players), seats)),
            rounds_left=self.state.rounds_left if self.state and not self.ending else None,
            pausing=self.is_pausing,
            undone=self.undone,
            board=self.game.view(self.state).as_json() if self.state else None,
        )

    def with_playing(self, playing: Seats) -> Self:
        return self.but(playing=playing, state=self.state and self.state.but(playing=playing))

    def asking_anew(self, at: int) -> Self:
        return self.but(asked_at=at, votes={}, audience_votes=None)


def as_played(setup: Setup) -> Setup:
    options = GAMES[setup.game].contract.options.model_validate(setup.options)
    players = tuple(player.id for player in setup.players)
    return setup.but(options=options.for_players(players).as_played().as_json())


def play(match: Match, action: GameAction, caller: TableCaller, epoch: str, at: int) -> tuple[Match, Facts]:
    prompt = match.prompt(epoch)
    if prompt is None or (not isinstance(action, AnswerPrompt) and action.game != match.id):
        raise Refused("too_late", "That game is over.")
    match, facts = _act(match, action, prompt, caller, at)
    match = _end_last_round(match)
    return match, (*facts, GameEnded(ending=match.ending)) if match.ending else facts


def _act(
    match: Match, action: GameAction, prompt: Prompt, caller: TableCaller, at: int
) -> tuple[Match, Facts]:
    match action:
        case AnswerPrompt(prompt=quoted, answer=answer):
            if quoted != prompt.id:
                raise Refused("too_late", "The table has moved on.")
            check(prompt, answer, caller)
            if match.paused and not match.is_pausing:
                return match.but(paused=None), ()
            if isinstance(answer, Voted) and caller.seat is not None:
                return _count(match.but(votes=match.votes | {caller.seat: answer.done}), at)
            if isinstance(answer, AudienceVoted):
                return _count(match.but(audience_votes=answer), at)
            return _advance(match, answer, at)
        case PauseGame():
            caller.must_be_at_the_table()
            if isinstance(prompt.question, Pause):
                raise Refused("too_late", "The game is already paused.")
            # A pause voids a race, so a player who is losing one must see it out.
            after = match.asked_at if isinstance(prompt.question, Grab) and not caller.host else None
            return match.but(paused=Paused(at=at, by=caller.seat, after=after)), ()
        case SitOut(seat=seat, out=out):
            caller.must_be_host_or(seat, "Only the host can decide that for somebody else.")
            return _count(_sit_out(match, seat, out, at), at)
        case LastRound(called=called):
            caller.must_be_host("Only the host can call the last round.")
            return _call_last_round(match, called), ()
        case StopGame():
            caller.must_be_host("Only the host can end the game.")
            return stop(match)[0], ()


def stop(match: Match) -> tuple[Match, Facts]:
    return match.but(stopped=True, verdict_at=None), (GameEnded(ending=Ending(how="stopped")),)


def admit(match: Match, setup: Setup, at: int) -> tuple[Match, Facts]:
    """T3: those whom `setup` seats and the match does not. A round under way goes on without them.

    The match also takes the audience of `setup`, once it has the cards for that.
    """
    seats = tuple(range(len(match.setup.players), len(setup.players)))
    if not seats and setup.audience == match.setup.audience:
        return match, ()
    setup, state = as_played(setup), match.state
    grown = match.but(setup=setup, joined=match.joined | dict.fromkeys(seats, state.rounds if state else 0))
    if state:
        state = state.but(
            players=tuple(player.id for player in setup.players),
            bots=setup.bots,
            options=type(state.options).model_validate(setup.options),
            cards=state.cards.but(piles=state.cards.piles + ((),) * len(seats)),
        )
        is_enough = len(state.deck) >= match.game.fewest_cards(len(setup.players))
        will_do = is_enough and match.game.suits(state, setup.audience)
        grown = grown.but(
            state=state.but(audience=setup.audience) if will_do else state, deal_due=not will_do
        )
    grown = grown.with_playing(match.playing + seats)
    if isinstance(grown.question, Deal) or grown.question.kind != match.question.kind:
        grown = grown.asking_anew(at)
    return grown, tuple(PlayerJoined(seat=seat, setup=setup) for seat in seats)


def undo(match: Match, earlier: Match, at: int) -> tuple[Match, Facts]:
    """Back to just before the last verdict. Who is playing stays as it is, and so does a last round."""
    assert match.state is not None
    state = match.game.after_undo(earlier.state)
    state = state.but(cards=state.cards.but(shuffle_due=True))  # the next cards may have been seen
    ends_after = match.state.ends_after
    state = state.but(ends_after=ends_after and max(ends_after, state.rounds + 1))
    restored = earlier.but(state=state, seen=match.seen, paused=None, undone=True).asking_anew(at)
    restored, _ = admit(restored, match.setup, at)
    restored = restored.with_playing(match.playing)
    return _drop_turn(restored, at) or restored, (Undone(rounds=state.rounds),)


def _count(match: Match, at: int) -> tuple[Match, Facts]:
    question = match.question
    if not isinstance(question, Vote):
        return match, ()
    verdict = count_votes(question, match.counted_votes, match.audience_votes)
    return _advance(match, verdict, at) if verdict else (match, ())


def _advance(match: Match, answer: Answer, at: int) -> tuple[Match, Facts]:
    match = match.asking_anew(at)
    if isinstance(answer, Dealt):
        return _lay_out(match, answer).but(dealt_at=at, deal_due=False), ()
    state = match.state
    assert state is not None
    if isinstance(answer, Shuffled):
        # First the cards that this game has not turned up, those seen longest ago on top.
        ranks = dict(zip(state.deck, match.lots, strict=False)) | dict.fromkeys(match.seen, inf)
        state = state.but(cards=state.cards.shuffled(answer.order, lambda card: ranks.get(card, 0)))
    else:
        match = match.but(undone=False)
    step = match.game.step(state, answer)
    match = match.but(state=step.state, seen=tuple(dict.fromkeys(match.seen + step.state.cards.in_play)))
    ends_round = any(isinstance(fact, RoundPlayed) for fact in step.facts)
    if step.is_verdict:
        match = match.but(verdict_at=at, settled_at=at if ends_round else match.settled_at)
    if ends_round and state.round_seats:
        waiting = (seat for seat, first in match.joined.items() if first == state.rounds)
        left_out = {seat: step.state.rounds for seat in waiting if seat not in state.round_seats}
        match = match.but(joined=match.joined | left_out)
    return match, step.facts


def _lay_out(match: Match, dealt: Dealt) -> Match:
    deck, players = deck_of(dealt), len(match.setup.players)
    if len(deck) != len(dealt.cards):
        raise Refused("invalid", "Every card needs an id of its own.")
    fewest = match.game.fewest_cards(players)
    if match.state:  # a new deal must also fill the piles of a game that is longer than usual
        fewest = max(fewest, sum(match.state.cards.pile_sizes) + 2)
    if len(deck) < fewest:
        raise Refused("invalid", f"{players} players need at least {fewest} cards.")
    cards = Cards(stock=tuple(deck), piles=((),) * players)
    start = {"deck": deck, "options": match.setup.options, "cards": cards, "playing": match.playing}
    start |= {"players": tuple(player.id for player in match.setup.players), "bots": match.setup.bots}
    start["audience"] = match.setup.audience
    try:
        state = match.game.state.model_validate(start)
        lots = TypeAdapter(tuple[int, ...]).validate_python([card.get("lot", 0) for card in dealt.cards])
    except ValidationError as error:
        raise Refused("invalid", f"Those are not this game's cards ({first_error(error)}).") from None
    if match.state is None:
        return match.but(state=match.game.start(state), lots=lots)
    unseen_first = tuple(sorted(deck, key=lambda card: card in match.seen))
    cards = match.state.cards.replaced_by(unseen_first)
    return match.but(state=match.state.but(deck=state.deck, audience=state.audience, cards=cards), lots=lots)


def deck_of(dealt: Dealt) -> dict[str, object]:
    return {str(card.get("id")): card for card in dealt.cards}


def _sit_out(match: Match, seat: int, out: bool, at: int) -> Match:
    if seat >= len(match.setup.players):
        raise Refused("invalid", "Nobody sits there.")
    if out != (seat in match.playing):
        raise Refused("too_late", "That is already so.")
    changed = match.with_playing(tuple(sorted(set(match.playing) ^ {seat})))
    if dropped := _drop_turn(changed, at):
        return dropped
    return changed if changed.question.kind == match.question.kind else changed.but(asked_at=at)


def _drop_turn(match: Match, at: int) -> Match | None:
    """T2. A verdict within that turn goes with it, so there is nothing of it to undo."""
    if match.state is None or (state := match.game.drop_turn(match.state)) is None:
        return None
    return match.but(state=state, verdict_at=match.settled_at).asking_anew(at)


def _call_last_round(match: Match, called: bool) -> Match:
    if (state := match.state) is None:
        raise Refused("out_of_turn", "The table is waiting for something else.")
    if called == (state.ends_after is not None):
        raise Refused("too_late", "That is already so.")
    ends_after = state.rounds + match.game.last_rounds(state) if called else None
    return match.but(state=state.but(ends_after=ends_after))


def _end_last_round(match: Match) -> Match:
    """H4. At bedtime nobody waits for a second player to come back."""
    state = match.state
    if match.ending or state is None or state.rounds_left is None or state.round_seats:
        return match
    if state.rounds_left and len(state.playing) >= MIN_SEATS:
        return match
    return match.but(state=state.but(ending=Ending(how="last_round", winners=state.leaders)))

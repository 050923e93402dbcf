"""Geistesblitz Junior. The R, D and H numbers are those of docs/playing/rules.md.

Once somebody starts it, card follows card by itself. The bridge runs the race (D2 to D4) and says who was
there (D8); this module judges and pays. With real figures (D11) the host says who holds what instead.
Always: stock + piles + discards + the flipped card = the deck.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from pydantic import Field

from ghostroom_rules.game import GameRules, GameState, StepResult
from ghostroom_shared.contracts.cards import FRIENDS, Friend, GrabCard
from ghostroom_shared.contracts.facts import Points, RoundPlayed
from ghostroom_shared.contracts.games.grab import (
    CONTRACT,
    LAST_CARDS,
    STARS,
    GrabBoard,
    GrabOptions,
    GrabOutcome,
    GrabRecord,
    HeldFriend,
    JudgedTouch,
    PhotoFinish,
    Sky,
    VoidRace,
)
from ghostroom_shared.contracts.prompts import (
    Answer,
    Choice,
    Choose,
    Chosen,
    Grab,
    Grabbed,
    Pause,
    Question,
    Shuffled,
    Touch,
)
from ghostroom_shared.contracts.tables import Ending
from ghostroom_shared.contracts.values import MIN_SEATS, Seats

QUIET_ROUNDS_TO_PAUSE = 3  # D9
ROUND_LIMIT = 150  # D9
PHOTO_FINISH_MS = 100


class GrabState(GameState):
    deck: dict[str, GrabCard] = Field(exclude=True)
    options: GrabOptions
    phase: Literal["ready", "flip", "race"] = "ready"
    racing: Seats = ()
    holders: tuple[int | None, ...] = ()  # D11: of the first so many of `FRIENDS`
    unpaid: tuple[int, ...] = ()  # a seat for every reward that the stock could not pay
    points: tuple[int, ...] = ()  # a seat for every point (H2) or star (H6)
    moon: int = 0  # H6: its steps so far
    quiet_rounds: int = 0
    last: GrabOutcome | None = None
    void: VoidRace | None = None  # the latest, if any of the quiet rounds was void

    @property
    def scores(self) -> tuple[int, ...]:  # R9, D6
        points = self.unpaid + self.points
        return tuple(size + points.count(seat) for seat, size in enumerate(self.cards.pile_sizes))

    @property
    def leaders(self) -> tuple[int, ...]:
        """H6: everybody, or nobody if the moon is further along than the stars."""
        if not self.options.together:
            return super().leaders
        is_ahead = len(self.points) * self.moon_steps >= self.moon * STARS
        return tuple(range(len(self.players))) if is_ahead else ()

    @property
    def moon_steps(self) -> int:  # H6
        return self.options.moon_steps(len(self.players))

    def with_hands(self, seats: Seats) -> Seats:
        """D11: a bot can neither take a real figure nor resist one."""
        return tuple(seat for seat in seats if not (self.options.real_figures and seat in self.bots))

    @property
    def round_seats(self) -> tuple[int, ...]:
        return self.racing if self.phase == "race" else ()

    @property
    def cards_left(self) -> int:
        stock = len(self.cards.stock)
        if self.options.everyone_scores:
            return min(stock, self.options.cards - self.rounds - len(self.cards.in_play))
        return stock

    @property
    def card(self) -> GrabCard:
        return self.deck[self.cards.in_play[0]]

    @property
    def keep_still(self) -> bool:  # R10, D7
        return self.options.advanced and self.card.has_black_ghost

    @property
    def right(self) -> tuple[Friend, ...]:  # R3
        return () if self.keep_still else self.card.in_own_colour


def start(state: GrabState) -> GrabState:
    """H3. Under H2 it is the settled cards that are counted, so a void one need not come again."""
    return (
        state if state.options.everyone_scores else state.but(cards=state.cards.cut_to(state.options.cards))
    )


def race_of(state: GrabState) -> Grab:
    head_starts = {state.players.index(who): ms for who, ms in state.options.head_start_ms.items()}
    return Grab(
        card=state.card,
        right=state.right,
        seats=state.racing,
        window_ms=state.options.black_window_ms if state.keep_still else state.options.window_ms,
        grace_ms=state.options.grace_ms,
        after_glance=bool(state.last or state.void),
        after_photo_finish=bool(state.last and state.last.photo_finishes),
        head_start_ms={seat: ms for seat, ms in head_starts.items() if seat in state.racing},
        everyone_scores=state.options.shares_friends,
    )


def who_holds(state: GrabState) -> Choose:
    """D11: the next friend. No target is nobody."""
    holders = (
        Choice(move="holds", target=seat, host=True) for seat in (*state.with_hands(state.racing), None)
    )
    back = (Choice(move="back", host=True),) if state.holders else ()
    return Choose(choices=(*holders, *back))


def prompt(state: GrabState) -> Question:
    if state.phase == "race":
        return who_holds(state) if state.options.real_figures else race_of(state)
    if len(state.playing) < MIN_SEATS:
        return Pause(why="too_few")
    if state.quiet_rounds >= QUIET_ROUNDS_TO_PAUSE:
        return Pause(why="idle")
    # R2: the screens invite whoever last fed an animal, and trust the table.
    return Choose(choices=(Choice(move="flip", seats=state.playing, host=True),))


def step(state: GrabState, answer: Answer) -> StepResult[GrabState]:
    if isinstance(answer, Grabbed):  # T2: a touch stands, so that sitting out dodges no penalty
        racing = {*state.playing, *(touch.seat for touch in answer.touches)}
        answer = answer.but(present=tuple(seat for seat in answer.present if seat in racing))
    match answer:
        case Grabbed(present=(), cut_off=cut_off):  # D8
            void = VoidRace(cut_off=tuple(seat for seat in state.racing if seat in cut_off))
            after = state.but(cards=state.cards.put_back(), quiet_rounds=state.quiet_rounds + 1)
            return StepResult(flip(after.but(last=None, void=void)))
        case Grabbed(present=present, touches=touches):
            return settle(state, present, touches=tuple(judge(state, touches)))
        case Chosen(move="holds", target=seat):
            return hold(state.but(holders=(*state.holders, seat)))
        case Chosen(move="back"):
            return StepResult(state.but(holders=state.holders[:-1]))
        case Shuffled():
            return StepResult(flip(state) if state.phase == "flip" else state)
        case _:  # somebody starts the game, or wakes it
            return StepResult(flip(state.but(quiet_rounds=0, last=None, void=None)))


def flip(state: GrabState) -> GrabState:
    if state.cards.shuffle_due:
        return state.but(phase="flip")
    if (
        len(state.playing) < MIN_SEATS
        or state.quiet_rounds >= QUIET_ROUNDS_TO_PAUSE
        or state.rounds_left == 0
    ):
        return state.but(phase="ready")
    return state.but(phase="race", cards=state.cards.draw(), racing=state.playing)


def hold(state: GrabState) -> StepResult[GrabState]:
    """D11. The answer about the last friend settles the card."""
    if len(state.holders) < len(FRIENDS):
        return StepResult(state)
    held = tuple(
        HeldFriend(seat=seat, friend=friend, **verdict_on(state, friend))
        for friend, seat in zip(FRIENDS, state.holders, strict=True)
        if seat is not None
    )
    present = tuple(seat for seat in state.racing if seat in state.playing or seat in state.holders)  # T2
    return settle(state.but(holders=()), state.with_hands(present), held=held)


def settle(
    state: GrabState,
    present: Seats,
    touches: tuple[JudgedTouch, ...] = (),
    held: tuple[HeldFriend, ...] | None = None,
) -> StepResult[GrabState]:
    """In the order of D5."""
    right = [each.seat for each in held or touches if each.verdict == "right"]
    wrong = [each.seat for each in held or touches if each.verdict == "wrong"]
    # R5 and R6, or R10: a seat for each reward
    rewards = [seat for seat in (present if state.keep_still else right) if seat not in wrong]
    penalties = wrong if state.options.advanced else []  # R11
    won = None
    if state.options.together:
        won = not wrong and {each.friend for each in held or touches} == set(state.right)
        after, points = light_star(state, rewards, present) if won else (move_moon(state), [])
    else:
        pay = pay_points if state.options.everyone_scores else pay_cards
        after, points = pay(state, penalties, rewards)

    if not state.keep_still and touches:  # D9
        after = after.but(quiet_rounds=0, void=None)
    elif not state.keep_still and not state.options.real_figures:
        # H6: or a team that has left the table would come back to a lost game.
        after = after.but(
            quiet_rounds=QUIET_ROUNDS_TO_PAUSE if state.options.together else state.quiet_rounds + 1
        )
    record = GrabRecord(
        card={figure.friend: figure.colour for figure in state.card.figures},
        right=state.right,
        keep_still=state.keep_still,
        present=present,
        touches=touches,
        held=held,
        forfeits=tuple(
            Points(seat=seat, change=0, reason="forfeit", rules=("R6",))
            for seat in sorted(set(right) & set(wrong))
            if not state.options.together
        ),
        won=won,
        sky=sky(after),
        scores=after.scores,
        stock=len(after.cards.stock),
    )
    after = after.but(phase="ready", rounds=state.rounds + 1, last=outcome(state, record, rewards))
    after = after.but(ending=ending(after))
    played = RoundPlayed(number=after.rounds, points=tuple(points), record=record.as_json())
    waits = after.ending or state.options.real_figures  # which must be put back first
    return StepResult(after if waits else flip(after), (played,), is_verdict=True)


def verdict_on(state: GrabState, taken: Friend) -> dict[str, str]:
    return {
        "verdict": "right" if taken in state.right else "wrong",
        "rule": "R10" if state.keep_still else "R3",
    }


def judge(state: GrabState, touches: Sequence[Touch]) -> Iterator[JudgedTouch]:
    takes = race_of(state).takes(touches)
    for touch in touches:
        if any(touch is take for take in takes):
            yield JudgedTouch(**dict(touch), **verdict_on(state, touch.friend))
        else:
            first = next(take for take in takes if take.friend == touch.friend)
            rule = "D2" if touch.judged_ms == first.judged_ms else "D1"
            yield JudgedTouch(**dict(touch), verdict="too_late", rule=rule)


def pay_cards(state: GrabState, penalties: list[int], rewards: list[int]) -> tuple[GrabState, list[Points]]:
    cards, unpaid, points = state.cards, state.unpaid, []
    for seat in penalties:
        if cards.piles[seat]:
            cards = cards.put_back_from(seat)
            points.append(Points(seat=seat, change=-1, reason="wrong_friend", rules=("R11",)))
    for seat in rewards:
        if cards.in_play or cards.stock:
            cards = cards.award(seat)
            points.append(reward(state, seat))
        else:  # D6
            unpaid = (*unpaid, seat)
            points.append(Points(seat=seat, change=1, reason="short_stock", rules=("R9",)))
    return state.but(cards=cards.put_back(), unpaid=unpaid), points  # R7, if still in play


def pay_points(state: GrabState, penalties: list[int], rewards: list[int]) -> tuple[GrabState, list[Points]]:
    """H2. The card is spent whether or not anybody scored."""
    held, points = list(state.points), []
    for seat in penalties:
        if seat in held:
            held.remove(seat)
            points.append(Points(seat=seat, change=-1, reason="wrong_friend", rules=("R11", "H2")))
    points += [reward(state, seat, "H2") for seat in rewards]
    return state.but(cards=state.cards.discard(), points=(*held, *rewards)), points


def light_star(state: GrabState, helpers: list[int], present: Seats) -> tuple[GrabState, list[Points]]:
    """H6. It goes to the helper who has the fewest, and among those to the slowest.

    Nobody gets a star that is kept for somebody else, so the quick cannot win without the small.
    """
    after, kept = state.but(cards=state.cards.discard()), kept_stars(state, present)
    is_one_spare = len(state.points) + len(kept) < STARS
    slowest_first = [seat for seat in reversed(dict.fromkeys(helpers)) if is_one_spare or seat in kept]
    if not slowest_first:
        return after, []
    seat = min(slowest_first, key=state.points.count)
    star = Points(seat=seat, change=1, reason="star", rules=("H6",))
    return after.but(points=(*state.points, seat)), [star]


def kept_stars(state: GrabState, team: Seats) -> tuple[int, ...]:
    """A seat for every star that it lacks of an equal share. A latecomer may lack more than are left."""
    share = STARS // len(team) if team else 0
    return tuple(seat for nth in range(share) for seat in team if state.points.count(seat) <= nth)


def move_moon(state: GrabState) -> GrabState:
    return state.but(cards=state.cards.discard(), moon=state.moon + 1)


def sky(state: GrabState) -> Sky | None:
    if not state.options.together:
        return None
    kept = kept_stars(state, state.with_hands(state.playing))[: STARS - len(state.points)]
    return Sky(stars=state.points, goal=STARS, kept=kept, moon=state.moon, steps=state.moon_steps)


def reward(state: GrabState, seat: int, *house_rules: str) -> Points:
    if state.keep_still:
        return Points(seat=seat, change=1, reason="kept_still", rules=("R10", *house_rules))
    if "head_start" in state.options.house_rules:
        house_rules += ("H1",)
    return Points(seat=seat, change=1, reason="right_friend", rules=("R5", *house_rules))


def ending(state: GrabState) -> Ending | None:
    if state.options.together:  # H6
        if len(state.points) == STARS:
            return Ending(how="won", winners=state.leaders)
        return Ending(how="lost") if state.moon == state.moon_steps or not state.cards_left else None
    if not state.cards_left:  # R8, H2
        return Ending(how="won", winners=state.leaders)
    if state.rounds >= ROUND_LIMIT:
        return Ending(how="round_limit", winners=state.leaders)
    return None


def outcome(before: GrabState, record: GrabRecord, rewards: list[int]) -> GrabOutcome:
    takes = record.takes
    grabs = {take.friend: tuple(each.seat for each in takes if each.friend == take.friend) for take in takes}
    earned = [friend for friend in record.right if friend in grabs and grabs[friend][0] in rewards]
    return GrabOutcome(
        card=before.card,
        right=record.right,
        taken={friend: seats[0] for friend, seats in grabs.items()},
        grabs=grabs,
        photo_finishes=() if before.options.shares_friends else photo_finishes(record.touches, earned),
        present=record.present,
        changes=tuple(new - old for new, old in zip(record.scores, before.scores, strict=True)),
        won=record.won,
    )


def photo_finishes(touches: Sequence[Touch], friends: Iterable[Friend]) -> tuple[PhotoFinish, ...]:
    """`friends` are those that earned a reward: whoever also took a wrong one has beaten nobody."""
    finishes = (finish_of([touch for touch in touches if touch.friend == friend]) for friend in friends)
    close = (finish for finish in finishes if finish and finish.margin_ms <= PHOTO_FINISH_MS)
    return tuple(sorted(close, key=lambda finish: finish.margin_ms))


def finish_of(touches: Sequence[Touch]) -> PhotoFinish | None:
    second = next((touch for touch in touches if touch.seat != touches[0].seat), None)
    if second is None:
        return None
    first = touches[0]
    margin = round(second.judged_ms - first.judged_ms, 3)
    # However far one clock was misjudged, it moves both of its touches alike.
    one_clock = first.clock is not None and first.clock == second.clock
    error = round(sum(each.stamp_error_ms if one_clock else each.error_ms for each in (first, second)), 3)
    return PhotoFinish(
        friend=first.friend,
        first=first.seat,
        second=second.seat,
        margin_ms=margin,
        error_ms=error,
        too_close=margin <= error,
    )


def after_undo(state: GrabState) -> GrabState:
    """Everybody has seen the card, so it is not raced again. Real figures are asked about anew."""
    if state.options.real_figures:
        return state.but(holders=())
    return state.but(phase="ready", cards=state.cards.put_back(), last=None, void=None)


def view(state: GrabState) -> GrabBoard:
    cards_left, is_asking = state.cards_left, state.options.real_figures and state.phase == "race"
    if state.rounds_left is not None:
        cards_left = min(cards_left, state.rounds_left - len(state.cards.in_play))
    return GrabBoard(
        stock=len(state.cards.stock),
        cards_left=cards_left,
        is_drawn=bool(state.cards.in_play),
        last=state.last,
        void=state.void,
        sky=sky(state),
        card=state.card if is_asking else None,
        asking=FRIENDS[len(state.holders)] if is_asking else None,
        holders=dict(zip(FRIENDS, state.holders, strict=False)),
    )


RULES = GameRules(
    contract=CONTRACT,
    deck="grab",
    fewest_cards=lambda players: 1,
    state=GrabState,
    prompt=prompt,
    step=step,
    view=view,
    start=start,
    last_rounds=lambda state: LAST_CARDS,
    after_undo=after_undo,
)

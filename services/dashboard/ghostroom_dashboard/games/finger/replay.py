"""The rules of Don't Point the Finger in words, and a round as replay steps."""

from collections.abc import Iterator

from ghostroom_dashboard.history.models import GameSummary
from ghostroom_dashboard.history.replay import GameReplay, ReplayEvent, RuleText
from ghostroom_dashboard.web.languages import translatable as _
from ghostroom_shared.contracts.games.finger import CARDS_TO_WIN, FingerOptions, FingerRecord

POINT_RULES = (
    RuleText("R6", _("did the task"), _("Whoever does their truth or dare keeps the card."), "task"),
    RuleText(
        "R11",
        _("was named by a joker"),
        _("Whoever is named by a joker and does the task gets a second card."),
        "joker",
    ),
    RuleText(
        "R8",
        _("missed the penalty too"),
        _("Whoever does neither the task nor its penalty gives a card back, if they have one."),
        "penalty",
    ),
)


def game_rules(game: GameSummary) -> Iterator[RuleText]:
    if "fair_turns" in game.house_rules:
        yield RuleText("H1", _("fair turns"), _("Nobody is picked again until everybody has been."))
    if "audience_votes" in game.house_rules:
        yield RuleText("H5", _("the audience votes"), _("The audience’s majority counts as one more vote."))
    goal, the_end = FingerOptions.model_validate(game.options).goal, _("the end")
    if game.ended == "last_round":
        yield RuleText("H4", the_end, _("After the last round, whoever is in the lead wins."))
    elif game.ended == "round_limit":
        yield RuleText("H3", the_end, _("When the cards run out, whoever is in the lead wins."))
    elif game.ended == "won" and goal == CARDS_TO_WIN:
        yield RuleText("R12", the_end, _("The first to have six cards wins."))
    elif game.ended == "won":
        yield RuleText("H3", the_end, _("The first to reach the goal wins, which was %(num)s."), number=goal)


def events(played: FingerRecord) -> Iterator[ReplayEvent]:
    """The record does not say whether a swap came before the joker or after it, nor who asked for it."""
    yield ReplayEvent(kind="pick", seat=played.active)
    for card in played.swapped:
        yield ReplayEvent(kind="swap", details={"card": card})
    yield ReplayEvent(kind="card", seat=played.reader, details={"card": played.passed_on or played.card})
    if played.joker_to is not None:
        yield ReplayEvent(kind="joker", seat=played.active, details={"to": played.joker_to})
    if played.passed_on:  # D9
        yield ReplayEvent(kind="card", seat=played.reader, details={"card": played.card})
    if played.task:
        yield ReplayEvent(kind="task", seat=played.performer, details={"task": played.task})
    yield ReplayEvent(kind="verdict", seat=played.performer, details={"result": played.result})
    if played.penalty:
        yield ReplayEvent(kind="penalty", seat=played.performer)
        yield ReplayEvent(kind="penalty_verdict", seat=played.performer, details={"result": played.penalty})


REPLAY = GameReplay(FingerRecord, POINT_RULES, game_rules, events=events)

"""The rules of Geistesblitz Junior in words, and a race as replay steps."""

from collections.abc import Iterator

from ghostroom_dashboard.history.models import GameSummary
from ghostroom_dashboard.history.replay import GameReplay, ReplayEvent, RuleText
from ghostroom_dashboard.web.languages import translatable as _
from ghostroom_shared.contracts.games.grab import GrabOptions, GrabRecord

RIGHT, WRONG, STILL = _("right friend"), _("wrong friend"), _("kept still for the black ghost")
POINT_RULES = (
    RuleText(
        "R5",
        RIGHT,
        _("The first to grab a friend who wears their own colour gets a card for that friend."),
        "right_friend",
    ),
    RuleText(
        "R5 H1",
        RIGHT,
        _("The first to grab a friend who wears their own colour gets a card. Head starts count."),
        "right_friend",
    ),
    RuleText(
        "R5 H2",
        RIGHT,
        _("Everybody who grabs a friend who wears their own colour gets a point for that friend."),
        "right_friend",
    ),
    RuleText(
        "R11",
        WRONG,
        _("In the advanced game each wrong friend costs a card, as long as there is one to give."),
        "wrong_friend",
    ),
    RuleText(
        "R11 H2",
        WRONG,
        _("In the advanced game each wrong friend costs a point, but nobody falls below zero."),
        "wrong_friend",
    ),
    RuleText("R10", STILL, _("When the black ghost comes, whoever takes nothing gets a card."), "kept_still"),
    RuleText(
        "R10 H2", STILL, _("When the black ghost comes, whoever takes nothing gets a point."), "kept_still"
    ),
    RuleText(
        "H6",
        _("a star"),
        _("A card that the team wins lights a star, for the helper who has the fewest."),
        "star",
    ),
    RuleText(
        "R9",
        _("earned with the stock empty"),
        _("A card that was earned counts even if the stock has none left to give."),
        "short_stock",
    ),
    RuleText(
        "R6",
        _("nothing, for taking a wrong friend"),
        _("Whoever takes a wrong friend earns nothing in that round, not even for right ones."),
        "forfeit",
    ),
)


def game_rules(game: GameSummary) -> Iterator[RuleText]:
    options = GrabOptions.model_validate(game.options)
    everyone_scores, the_end = options.everyone_scores, _("the end")
    if options.real_figures:
        yield RuleText(
            "D11", _("real figures"), _("The friends stood on the table, and the host said who held which.")
        )
    if "goal" in game.house_rules:
        yield RuleText("H3", _("game length"), _("Cards in this game: %(num)s."), number=options.cards)
    if "head_start" in game.house_rules:
        yield RuleText(
            "H1", _("head start"), _("A player’s head start is taken off their time in every race.")
        )
    if everyone_scores:
        yield RuleText(
            "H2", _("everyone scores"), _("There is one of each friend for everybody, so nobody is too late.")
        )
    if options.together:
        yield RuleText(
            "H6", _("together"), _("The team wins if it lights all its stars before the moon gets home.")
        )
    elif game.ended == "round_limit":
        yield RuleText("D9", the_end, _("After 150 rounds, whoever is in the lead wins."))
    elif game.ended == "last_round":
        yield RuleText("H4", the_end, _("After the last round, whoever is in the lead wins."))
    elif game.ended == "won" and everyone_scores:
        yield RuleText("H2", the_end, _("After %(num)s cards, the most points win."), number=options.cards)
    elif game.ended == "won":
        yield RuleText("R8", the_end, _("When the stock is gone, the most cards win."))


def events(race: GrabRecord) -> Iterator[ReplayEvent]:
    yield ReplayEvent(kind="flip", details={"card": race.card, "right": list(race.right)})
    for touch in race.touches:
        details = touch.model_dump(include={"friend", "ms", "head_start_ms"})
        details |= {"judged_ms": touch.judged_ms, "outcome": touch.verdict, "by_lot": touch.rule == "D2"}
        yield ReplayEvent(kind="touch", seat=touch.seat, details=details)
    for held in race.held or ():
        yield ReplayEvent(
            kind="hold", seat=held.seat, details={"friend": held.friend, "outcome": held.verdict}
        )


REPLAY = GameReplay(GrabRecord, POINT_RULES, game_rules, forfeits=lambda race: race.forfeits, events=events)

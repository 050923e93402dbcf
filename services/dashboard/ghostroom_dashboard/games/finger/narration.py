"""What the narrator says between two turns. It may talk on through the spin, until the next card is up."""

from collections.abc import Iterator

from ghostroom_dashboard.play.commentary import standings
from ghostroom_dashboard.play.occasions import Narration, Occasion, Scene, Topic
from ghostroom_dashboard.web.languages import translatable as _
from ghostroom_shared.contracts.games.finger import FingerBoard, FingerOutcome
from ghostroom_shared.contracts.tables import Setup

COMEBACK = 2

HOW_TO_PLAY = Topic("rule", _("If the Hand points at you, pick truth or dare. Do it, and the card is yours!"))
JOKER_RULE = Topic("rule", _("Psst! Once a game, your joker passes your turn to somebody else."))
SWAP_RULE = Topic("rule", _("Not keen on a card? Once a turn, you can ask for a new one."))
DOUBLE_RULE = Topic("rule", _("Whoever steps in after a joker can win two cards. Like %(name)s!"))
PENALTY_RULE = Topic("rule", _("A penalty wins no card, but it keeps your pile safe."))
GIVE_BACK_RULE = Topic("rule", _("With no task and no penalty, one card floats back. There are plenty more!"))

MATCH_POINT = Topic(
    "news",
    _("%(name)s needs just one more card!"),
    _("One card to go for %(name)s. I can hardly look!"),
    _("Careful, everybody: %(name)s is one card from the crown."),
    _("Match point for %(name)s! My sheet is trembling."),
    _("One more, %(name)s, and I polish the crown."),
)
SHOWDOWN = Topic(
    "news",
    _("Now %(num)s of you need just one card. Whom will the Hand pick?"),
    _("%(name)s is at match point too! Somebody hold my sheet."),
    _("%(num)s players, one card each to go. How spooky!"),
    _("%(name)s joins the race for the last card!"),
)
JOKER_BACKFIRED = Topic(
    "small_talk",
    _("Two cards given away. How generous, %(name)s!"),
    _("Was that the plan, %(name)s?"),
    _("%(name)s, you may give me your joker next time."),
)
STEPPED_IN = Topic(
    "small_talk",
    _("%(name)s to the rescue!"),
    _("Double cards for %(name)s. Thank you, joker!"),
    _("Two at once, %(name)s! Can you carry them?"),
)
TRUTH_TOLD = Topic(
    "small_talk",
    _("Thank you, %(name)s. That goes in my diary."),
    _("Three hundred years old, and I still learn something!"),
    _("I could listen to you all night, %(name)s."),
    _("Well said, %(name)s!"),
    _("The bats were all ears, %(name)s."),
    _("So now we know!"),
    _("I shall tell that to the owl, %(name)s."),
    _("What a good answer. I would only have said boo."),
    _("Even the floorboards stopped creaking for that."),
    _("You should write a book, %(name)s."),
    _("Ooh, I did not see that coming, and I see through walls."),
    _("%(name)s, you are full of surprises."),
)
DARE_DONE = Topic(
    "small_talk",
    _("Bravo, %(name)s! I nearly fell through the floor."),
    _("%(name)s, you belong on a stage!"),
    _("I laughed so hard that my sheet slipped."),
    _("The spiders are clapping with all eight legs."),
    _("Will you teach me that, %(name)s?"),
    _("Nothing scares %(name)s. Not even me!"),
    _("Ten out of ten cobwebs!"),
    _("I tried that once, and got tangled up."),
    _("Encore! Oh, all right, next turn."),
    _("That shook the dust off the rafters, %(name)s!"),
    _("%(name)s, you would make a splendid ghost."),
    _("Spook-tacular, %(name)s!"),
)
GOOD_SPORT = Topic(
    "small_talk",
    _("What a good sport you are, %(name)s!"),
    _("The silly bits are my favourite."),
    _("No card, but a big giggle. Thank you, %(name)s!"),
    _("That was a penalty? It looked like art."),
    _("Beautifully silly, %(name)s."),
    _("I am going to do that at midnight, too."),
)
# Names nobody, and blames the card.
NEVER_MIND = Topic(
    "small_talk",
    _("That was a tricky card. I could not do it either."),
    _("Who put that card in? Oh. It was me."),
    _("Never mind! I bump into doors, and I am a ghost."),
    _("Off to the cobwebs with that card!"),
    _("New spin, new luck!"),
    _("Shoo, silly card!"),
)
TEASING = Topic(
    "small_talk",
    _("%(name)s is saving energy, I see."),
    _("We shall call that a rehearsal, %(name)s."),
    _("I saw nothing, %(name)s. I was in the wall."),
    _("Letting the others win, %(name)s? How kind!"),
    _("%(name)s, did a ghost distract you?"),
)

MOST_DARES = Topic(
    "celebration",
    _("%(name)s, that is your most dares in one game: %(num)s!"),
    _("Braver than ever, %(name)s: dare number %(num)s!"),
)
MOST_TRUTHS = Topic(
    "celebration",
    _("%(name)s, that is your most truths in one game: %(num)s!"),
    _("A record for you, %(name)s: truth number %(num)s!"),
)


def speaks_after(setup: Setup, board: FingerBoard) -> int | None:
    return 900 if board.phase in ("ready", "spin") else None


def occasions(scene: Scene, board: FingerBoard) -> Iterator[Occasion]:
    if not (last := board.last):
        yield HOW_TO_PLAY()
        return
    scores, seat, nearly = scene.game.scores, last.performer, board.cards_to_win - 1
    if last.change > 0 and scores[seat] == nearly:
        yield SHOWDOWN(seat, scores.count(nearly)) if scores.count(nearly) > 1 else MATCH_POINT(seat)
    yield from _rules(last)
    yield from standings(scene, COMEBACK)
    yield from _on_the_turn(scene, last)


def _rules(last: FingerOutcome) -> Iterator[Occasion]:
    if last.change == 2:
        yield DOUBLE_RULE(last.performer)
    elif last.change < 0:
        yield GIVE_BACK_RULE()
    elif last.round.penalty == "done":
        yield PENALTY_RULE()
    yield JOKER_RULE()
    if last.round.result != "done":
        yield SWAP_RULE()


def _on_the_turn(scene: Scene, last: FingerOutcome) -> Iterator[Occasion]:
    turn, seat = last.round, last.performer
    if turn.result == "done":
        if last.change == 2:
            yield JOKER_BACKFIRED(turn.active) if turn.active in scene.may_be_teased else STEPPED_IN(seat)
        yield TRUTH_TOLD(seat) if turn.task == "truth" else DARE_DONE(seat)
    elif turn.penalty == "done":
        yield GOOD_SPORT(seat)
    else:
        # A refusal is nobody's business.
        if seat in scene.may_be_teased and turn.result == "failed":
            yield TEASING(seat)
        yield NEVER_MIND()


NARRATION = Narration(
    board=FingerBoard,
    speaks_after=speaks_after,
    occasions=occasions,
    comeback=COMEBACK,
    bests={("most_dares", None): MOST_DARES, ("most_truths", None): MOST_TRUTHS},
)

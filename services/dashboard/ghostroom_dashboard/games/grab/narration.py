"""What the narrator says between two races. The next card comes by itself, so a line takes two seconds."""

from collections.abc import Iterator

from ghostroom_dashboard.play.commentary import standings
from ghostroom_dashboard.play.occasions import Narration, Occasion, Scene, Topic
from ghostroom_dashboard.web.languages import translatable as _
from ghostroom_shared.contracts.games.grab import LAST_CARDS, GrabBoard, GrabOutcome, Sky
from ghostroom_shared.contracts.tables import Setup

COMEBACK = 4

# Before the first card, which waits.
HOW_TO_PLAY = Topic("rule", _("Grab the friends who wear their own colour. Leave the others alone!"))
BLACK_GHOST_RULE = Topic(
    "rule", _("Grab who wears their own colour. But if my sooty cousin shows up, touch nothing!")
)
TOGETHER_RULE = Topic(
    "rule",
    _(
        "You are one team! Grab the friends in their own colour, "
        "and light the stars before the moon gets home."
    ),
)

COLOUR_RULE = Topic("rule", _("Only their own colour counts!"))
FORFEIT_RULE = Topic("rule", _("A wrong friend spoils the rest."))
GIVE_BACK_RULE = Topic("rule", _("A wrong friend costs a card."))
SEVERAL_RULE = Topic("rule", _("You may grab more than one!"))
MOON_RULE = Topic("rule", _("A miss moves the moon."))

NEARLY_OVER = Topic(
    "news",
    _("Only %(num)s cards left!"),
    _("%(num)s cards to go!"),
)
LAST_CARD = Topic(
    "news",
    _("One card left. Eyes wide!"),
    _("Here comes the last card!"),
)
ALL_STILL = Topic(
    "small_talk",
    _("Still as statues!"),
    _("Bye-bye, sooty cousin!"),
    _("Not a twitch. Spooky!"),
    _("Clean hands, everybody!"),
)
SOOTY = Topic(
    "small_talk",
    _("My cousin is so sneaky!"),
    _("Soot everywhere!"),
    _("He needs a bath."),
)
ARMFUL = Topic(
    "small_talk",
    _("%(num)s at once, %(name)s!"),
    _("What an armful, %(name)s!"),
    _("Are you an octopus, %(name)s?"),
    _("Hands full, %(name)s?"),
)
EVERYBODY = Topic(
    "small_talk",
    _("Everybody scores!"),
    _("No fooling you lot!"),
    _("Owl eyes, all of you!"),
    _("Points all round!"),
    _("What a clever bunch!"),
)
WELL_GRABBED = Topic(
    "small_talk",
    _("Whoosh, %(name)s!"),
    _("Sharp eyes, %(name)s!"),
    _("Nice catch, %(name)s!"),
    _("%(name)s, you made a breeze!"),
    _("Quick as a bat, %(name)s!"),
    _("Well spotted, %(name)s!"),
    _("Zip, zap, %(name)s!"),
    _("Magic fingers, %(name)s!"),
    _("I blinked and missed it!"),
    _("Spot on, %(name)s!"),
    _("That tickled, %(name)s!"),
    _("Faster than a boo!"),
)
# Names nobody, and blames the card.
TRICKED = Topic(
    "small_talk",
    _("What a sneaky card!"),
    _("That one fooled me too!"),
    _("Those cheeky friends!"),
    _("Ah-choo! Dusty up here."),
    _("Tricky, tricky!"),
    _("Who mixed up the paint?"),
)
TEASING = Topic(
    "small_talk",
    _("Bless you, %(name)s!"),
    _("I saw that, %(name)s!"),
    _("Bold choice, %(name)s!"),
    _("%(name)s just wanted a hug."),
    _("Wrong friend, %(name)s. Hee hee!"),
)
UNTOUCHED = Topic(
    "small_talk",
    _("That one slipped away!"),
    _("Gone like a ghost!"),
    _("The next one is yours!"),
)

# Together
LAST_STAR = Topic(
    "news",
    _("Just one more star!"),
    _("One star to go, team!"),
)
MOON_NEARLY_HOME = Topic(
    "news",
    _("The moon is nearly home!"),
    _("Slowly now. Look closely!"),
)
STAR_KEPT = Topic(
    "news",
    _("A star waits for %(name)s!"),
    _("Your star next, %(name)s!"),
    _("Let us cheer for %(name)s!"),
)
FIRST_STAR = Topic(
    "news",
    _("A star for %(name)s!"),
    _("%(name)s lights a star!"),
    _("Twinkle, twinkle, %(name)s!"),
    _("Shine on, %(name)s!"),
)
STAR_LIT = Topic(
    "small_talk",
    _("What a team!"),
    _("It is getting brighter!"),
    _("I need sunglasses!"),
    _("Take that, moon!"),
    _("Ooh, sparkly!"),
    _("Keep it up, team!"),
)
MOON_MOVED = Topic(
    "small_talk",
    _("Not so fast, moon!"),
    _("That moon is on tiptoe."),
    _("We can still do it!"),
    _("Shoo, moon, shoo!"),
)

BESTS: dict[tuple[str, str | None], Topic] = {
    ("quickest", "ghost"): Topic(
        "celebration",
        _("%(name)s, your quickest ghost yet!"),
        _("Your ghost record, %(name)s!"),
        friend="ghost",
    ),
    ("quickest", "frog"): Topic(
        "celebration",
        _("%(name)s, your quickest frog yet!"),
        _("Your frog record, %(name)s!"),
        friend="frog",
    ),
    ("quickest", "chicken"): Topic(
        "celebration",
        _("%(name)s, your quickest chicken yet!"),
        _("Your chicken record, %(name)s!"),
        friend="chicken",
    ),
    ("quickest", "piglet"): Topic(
        "celebration",
        _("%(name)s, your quickest piglet yet!"),
        _("Your piglet record, %(name)s!"),
        friend="piglet",
    ),
    ("longest_run", None): Topic(
        "celebration",
        _("%(name)s, your longest run yet!"),
    ),
}


def speaks_after(setup: Setup, board: GrabBoard) -> int | None:
    """Real figures wait for the table, and their outcome is announced first. So is a photo finish."""
    if board.card:
        return None
    if setup.options.get("real_figures"):
        return 1400
    return 1000 if board.last and board.last.photo_finishes else 200


def occasions(scene: Scene, board: GrabBoard) -> Iterator[Occasion]:
    if not (last := board.last):
        if board.sky:
            yield TOGETHER_RULE()
        yield BLACK_GHOST_RULE() if scene.setup.options.get("advanced") else HOW_TO_PLAY()
    elif board.sky:
        yield from _on_the_sky(scene, board.sky, last)
    elif not last.photo_finishes:
        left = board.cards_left + board.is_drawn
        if left <= LAST_CARDS and scene.game.rounds_left is None:
            yield LAST_CARD() if left == 1 else NEARLY_OVER(number=left)
        yield from _rules(last)
        yield from standings(scene, COMEBACK)
        yield from _on_the_race(scene, last)


def _rules(last: GrabOutcome) -> Iterator[Occasion]:
    if last.right and last.blunderers:
        yield COLOUR_RULE()
    if any(seat in last.grabs.get(friend, ()) for seat in last.blunderers for friend in last.right):
        yield FORFEIT_RULE()
    if min(last.changes) < 0:
        yield GIVE_BACK_RULE()
    if last.scorers and not last.grabs.keys() >= set(last.right):
        yield SEVERAL_RULE()


def _on_the_race(scene: Scene, last: GrabOutcome) -> Iterator[Occasion]:
    teased = (TEASING(seat) for seat in last.blunderers if seat in scene.may_be_teased)
    if not last.right:
        yield from teased
        yield SOOTY() if last.grabs else ALL_STILL()
        return
    if set(last.scorers) == set(scene.game.playing):
        yield EVERYBODY()
    yield from teased
    # Praise goes to whoever has the fewest points.
    for seat in sorted(last.scorers, key=scene.game.scores.__getitem__):
        if last.changes[seat] > 1:
            yield ARMFUL(seat, last.changes[seat])
        yield WELL_GRABBED(seat)
    if last.blunderers:
        yield TRICKED()
    elif not last.grabs:
        yield UNTOUCHED()


def _on_the_sky(scene: Scene, sky: Sky, last: GrabOutcome) -> Iterator[Occasion]:
    """In a team nobody is teased, since a mistake costs everybody."""
    if not last.won:
        if sky.moon == sky.steps - 1:
            yield MOON_NEARLY_HOME()
        yield MOON_RULE()
        if last.right and last.blunderers:
            yield COLOUR_RULE()
        yield MOON_MOVED()
    elif not last.scorers:
        yield from map(STAR_KEPT, sky.kept[:1])
    else:
        if len(sky.stars) == sky.goal - 1:
            yield LAST_STAR()
        yield from (FIRST_STAR(seat) for seat in last.scorers if scene.game.scores[seat] == 1)
        yield STAR_LIT()


NARRATION = Narration(
    board=GrabBoard,
    speaks_after=speaks_after,
    occasions=occasions,
    comeback=COMEBACK,
    small_talk_every=2,
    bests=BESTS,
)

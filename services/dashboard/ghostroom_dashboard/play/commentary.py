"""What the narrator says whatever the game: greetings, the standings, endings and the cup."""

from collections.abc import Iterator

from ghostroom_dashboard.play.occasions import Occasion, Scene, Topic
from ghostroom_dashboard.web.languages import translatable as _
from ghostroom_shared.contracts.tables import TOGETHER, Ending

LONG_WAIT = 4  # rounds without a point

EMPTY_LOBBY = Topic(
    "news",
    _("Boo! I am the ghost of this attic. Who is playing?"),
    _("Whooo is there? Come in, I have saved you a seat!"),
    _("Visitors! And I have just ironed my sheet."),
)
HELLO = Topic(
    "greeting",
    _("Hello, %(name)s!"),
    _("Boo! Oh, it is you, %(name)s!"),
    _("Welcome to the attic, %(name)s!"),
    _("%(name)s! Mind the cobwebs."),
    _("Hooray, %(name)s is here!"),
    _("Float right in, %(name)s!"),
    _("%(name)s, I dusted that chair for you."),
    _("Whooo is that? It is %(name)s!"),
    _("Make yourself at home, %(name)s!"),
    _("%(name)s! Now it is a party."),
    _("Spooky greetings, %(name)s!"),
    _("Lovely to see you, %(name)s!"),
)
HELLO_BOT = Topic(
    "greeting",
    _("Beep boop, %(name)s!"),
    _("%(name)s is here. No rusting, please!"),
    _("Batteries full, %(name)s?"),
    _("A robot! Hello, %(name)s."),
)
LATECOMER = Topic(
    "greeting",
    _("Jump in, %(name)s!"),
    _("Look, %(name)s is here!"),
    _("There you are, %(name)s!"),
    _("Make room for %(name)s!"),
    _("Welcome, %(name)s!"),
    _("Come on in, %(name)s!"),
)
SPECTATOR = Topic(
    "greeting",
    _("Cheer us on, %(name)s!"),
    _("Enjoy the show, %(name)s!"),
    _("Front row for %(name)s!"),
)
OPENING = Topic(
    "news",
    _("Cobwebs off, here we go!"),
    _("I am so excited that my sheet is flapping!"),
    _("Good luck, everybody. I am on all your sides."),
    _("I have shuffled the cards. Not easy, with no fingers."),
    _("I would play too, but everybody sees right through me."),
    _("It is the witching hour. Well, near enough!"),
)

# These must fit between two races.
COMEBACK = Topic(
    "news",
    _("What a comeback, %(name)s!"),
    _("%(name)s has caught up!"),
    _("%(name)s came from nowhere!"),
    _("Never count out %(name)s!"),
)
OFF_THE_MARK = Topic(
    "news",
    _("%(name)s is on the board!"),
    _("Here comes %(name)s!"),
    _("Hooray for %(name)s!"),
    _("That is the way, %(name)s!"),
)
NEW_LEADER = Topic(
    "small_talk",
    _("%(name)s takes the lead!"),
    _("%(name)s floats to the front!"),
    _("%(name)s is ahead now!"),
    _("Who can catch %(name)s?"),
    _("Up to the top, %(name)s!"),
)
LEVEL = Topic(
    "small_talk",
    _("Neck and neck!"),
    _("A tie at the top!"),
    _("%(name)s draws level!"),
    _("Ooh, this is close!"),
)

COMEBACK_WIN = Topic(
    "news",
    _("%(name)s was %(num)s behind, and still won. What a comeback!"),
    _("From %(num)s behind to the crown! How did you do that, %(name)s?"),
    _("What a comeback! I will tell the bats about this, %(name)s."),
)
CLOSE_WIN = Topic(
    "news",
    _("By a single point! I would have goosebumps, if I had skin."),
    _("That was closer than two cobwebs!"),
    _("One point in it! I have gone quite pale."),
)
BOT_WIN = Topic(
    "news",
    _("Who oiled that robot?"),
    _("Next time I am hiding the batteries, %(name)s."),
)
GOOD_GAME = Topic(
    "news",
    _("What a game! The whole attic is clapping."),
    _("I have not had such fun in three hundred years!"),
    _("Well played, all of you. Take a bow!"),
    _("Even the spiders stopped to watch."),
    _("You have woken the bats, and they want more!"),
)
TEAM_WIN = Topic(
    "news",
    _("You did it together! What a team."),
    _("One crown, and it fits all of you!"),
    _("The best team that this attic has ever seen, if you ask me."),
)
TEAM_LOSS = Topic(
    "news",
    _("You stuck together, and that is the best part."),
    _("Never mind! I once lost to a curtain."),
    _("Good try, team. I believe in you, and I am a ghost!"),
)
FIRST_WIN = Topic(
    "celebration",
    _("%(name)s, your very first win in my attic!"),
    _("A first win for %(name)s! I shall remember this night."),
    _("Ring the bells: it is the first win for %(name)s!"),
)
CUP_LEADER = Topic(
    "news",
    _("%(name)s leads tonight’s cup."),
    _("%(name)s has one hand on the cup."),
    _("Top of the cup: %(name)s!"),
)
GOOD_NIGHT = Topic(
    "news",
    _("Thank you for haunting with me. Sleep tight!"),
    _("Good night, everybody. I will keep the attic warm."),
    _("What an evening! Come and haunt me again soon."),
)


def standings(scene: Scene, comeback: int) -> Iterator[Occasion]:
    """What the last round has changed. A game puts these among its own occasions."""
    now, before = scene.game.scores, scene.earlier.get(scene.game.rounds - 1, ())
    top, gainers = max(now), [seat for seat, had in enumerate(before) if now[seat] > had]
    for seat in (seat for seat in gainers if now[seat] == top):
        deficits = scene.deficits(seat)
        last_led = max((index for index, deficit in enumerate(deficits) if not deficit), default=0)
        if max(deficits[last_led:]) >= comeback:
            yield COMEBACK(seat)
        if now.count(top) > 1 and deficits[-1]:
            yield LEVEL(seat)
        elif now.count(top) == 1 and (deficits[-1] or before.count(max(before)) > 1):
            yield NEW_LEADER(seat)
    if scene.game.rounds >= LONG_WAIT:
        yield from (OFF_THE_MARK(seat) for seat in gainers if not before[seat])


def on_the_ending(scene: Scene, ending: Ending, comeback: int | None) -> Iterator[Occasion]:
    if ending.how == "stopped":
        return
    if scene.setup.options.get(TOGETHER):
        yield TEAM_WIN() if ending.winners else TEAM_LOSS()
    elif len(ending.winners) == 1:
        (winner,) = ending.winners
        if scene.setup.players[winner].bot:
            yield BOT_WIN(winner)
        if comeback and (deficit := max(scene.deficits(winner), default=0)) >= comeback:
            yield COMEBACK_WIN(winner, deficit)
        if scene.game.scores[winner] - sorted(scene.game.scores)[-2] == 1:
            yield CLOSE_WIN()
    yield GOOD_GAME()

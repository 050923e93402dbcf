"""The made-up family and its guests."""

from pathlib import Path
from random import Random

from ghostroom_dashboard.admin import Roster, read_card_file
from ghostroom_deck.admin import edit_card, import_cards
from ghostroom_ops.data.access import open_database
from ghostroom_shared.contracts.cards import FRIENDS, Colour, Friend
from ghostroom_shared.contracts.library import Draft
from ghostroom_shared.contracts.prompts import Input
from ghostroom_shared.contracts.tables import BOTS, Player
from ghostroom_shared.contracts.values import Language, Value


class Character(Value):
    name: str
    avatar: str | None = None
    age: int = 40  # today
    language: Language = "en"
    guest: bool = False
    keenness: float = 1  # how readily they come to the table, beside the others
    reaction_ms: float = 1_500  # at first
    learning: float = 0  # the share of that which practice takes away; their slips go sooner
    slips: float = 0.1  # the chance of going for a wrong friend
    favourite: Friend = "ghost"
    weakness: Colour | None = None  # a friend who has borrowed it tempts them most
    inputs: tuple[Input, ...] = ("touch",)  # the first is the usual one
    daring: float = 0.5  # the chance of a dare rather than a truth
    growing_bolder: float = 0  # what practice adds to that
    fussiness: float = 0  # the share of cards that they always swap
    pluck: float = 0.8  # the chance of bringing a task off
    player: Player = BOTS[0]  # until they have a profile

    def with_practice(self, share: float) -> "Character":
        left = 1 - self.learning * share
        daring = self.daring + self.growing_bolder * share
        return self.but(reaction_ms=self.reaction_ms * left, slips=self.slips * left**3, daring=daring)


REGULARS = (
    Character(
        name="Pip", avatar="bunny", age=5, keenness=5, favourite="piglet", weakness="pink",
        inputs=("pad", "touch"), reaction_ms=2_300, learning=0.35, slips=0.4, daring=0.8, pluck=0.8,
    ),
    Character(
        name="Lotte", avatar="unicorn", age=7, language="de", keenness=5, favourite="frog", weakness="green",
        inputs=("pad", "touch"), reaction_ms=1_700, learning=0.35, slips=0.25,
        daring=0.1, growing_bolder=0.8, fussiness=0.12, pluck=0.9,
    ),
    Character(
        name="Theo", avatar="dinosaur", age=11, keenness=3, favourite="ghost", weakness="yellow",
        inputs=("gamepad", "touch"), reaction_ms=1_150, learning=0.15, slips=0.2, daring=0.7, pluck=0.7,
    ),
    Character(
        name="Mum", avatar="owl", age=39, keenness=3, favourite="chicken", inputs=("touch", "pad"),
        reaction_ms=1_200, learning=0.1, slips=0.05, daring=0.35, pluck=0.85,
    ),
    Character(
        name="Papa", avatar="bear", age=42, language="de", keenness=2.5, favourite="frog",
        inputs=("keyboard", "touch", "mouse"), reaction_ms=1_300, learning=0.1, daring=0.55, pluck=0.75,
    ),
    Character(
        name="Oma Rosa", avatar="cat", age=71, language="de", favourite="chicken", inputs=("pad", "touch"),
        reaction_ms=1_700, learning=0.2, slips=0.04, daring=0.15, pluck=0.95,
    ),
)  # fmt: skip
BOT = Character(name="", reaction_ms=2_000, slips=0.15, inputs=("bot",))
GUEST_AVATARS = ("fox", "whale", "lion", "octopus", "panda", "penguin")
GUEST_NAMES = (
    *("Ada", "Amir", "Ben", "Chloé", "Emil", "Farah", "Greta", "Hugo", "Ida", "Jun", "Kofi", "Leni"),
    *("Mateo", "Noor", "Oskar", "Priya", "Ravi", "Sofia", "Uncle Max", "Tante Jo", "Yuki", "Zoë"),
)


def add_family_cards(data_dir: Path) -> None:
    """A pack of their own, and a built-in card with a penalty that they like better."""

    def reworded(draft: Draft) -> Draft:
        german = draft.translations["de"].but(penalty="Nies wie Papa, aber in Zeitlupe.")
        return draft.but(penalty="Do Papa’s famous sneeze, in slow motion.", translations={"de": german})

    with open_database("deck", data_dir) as database:
        import_cards(database, "Our own", read_card_file(Path(__file__).parent / "our-cards.csv").drafts)
        edit_card(database, "everyone-01", reworded)


def some_guest(luck: Random) -> Character:
    return Character(
        name=luck.choice(GUEST_NAMES),
        avatar=luck.choice(GUEST_AVATARS),
        age=luck.choice((4, 6, 8, 10, 35)),
        guest=True,
        reaction_ms=luck.uniform(1_200, 1_900),
        slips=luck.uniform(0.1, 0.3),
        favourite=luck.choice(FRIENDS),
        daring=luck.random(),
    )


def enrol(who: Character, roster: Roster) -> Character:
    return who.but(player=Player(id=roster.add(who.name, who.guest, who.language, who.avatar, who.age)))

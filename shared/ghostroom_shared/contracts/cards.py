"""The cards of the two decks, and the four friends."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from ghostroom_shared.contracts.values import Id, JsonObject, Language, Value

Friend = Literal["ghost", "frog", "chicken", "piglet"]
Colour = Literal["white", "green", "yellow", "pink", "black"]

FRIENDS: tuple[Friend, ...] = get_args(Friend)
OWN_COLOUR: dict[Friend, Colour] = {"ghost": "white", "frog": "green", "chicken": "yellow", "piglet": "pink"}
POSES = 3

MAX_TEXT_LENGTH = 500
Wording = Annotated[str, Field(min_length=1, max_length=MAX_TEXT_LENGTH)]

MIN_AGE = 4
GROWN_UP = 18
MAX_AGE = 120
Age = Annotated[int, Field(ge=MIN_AGE, le=MAX_AGE)]
AGE_BANDS = (MIN_AGE, 6, 10)  # where those of the built-in cards begin

Picture = Annotated[str, Field(min_length=1, max_length=16, description="One emoji.")]


class Performer(Value):
    age: Age = MIN_AGE
    stays_seated: bool = False


class Audience(Value):
    """Whom the cards must suit."""

    youngest: Age = Field(default=MIN_AGE, description="Everybody's age, if there are no `performers`.")
    languages: tuple[Language, ...] = Field(default=("en",), max_length=16)
    performers: dict[Id, Performer] = Field(
        default_factory=dict,
        max_length=64,
        exclude_if=lambda performers: not performers,
        description="By player. Whoever is missing counts as four. The log never holds these.",
    )

    def performer(self, player: str) -> Performer:
        return self.performers.get(player, Performer()) if self.performers else Performer(age=self.youngest)

    def only(self, *players: str) -> Self:
        """Without what it says of anybody else."""
        return self.but(performers={who: each for who, each in self.performers.items() if who in players})


class Translation(Value):
    truth: Wording
    dare: Wording
    penalty: Wording


class CardDetails(Value):
    """What an action card has beside its texts."""

    from_age: Age = MIN_AGE
    to_age: Age | None = Field(default=None, description="The last age that it is dealt to. Null: no limit.")
    standing: bool = Field(default=False, description="Some part of it needs the player on their feet.")
    truth_picture: Picture | None = None
    dare_picture: Picture | None = None


class ActionCard(CardDetails):
    id: Id
    truth: Wording
    dare: Wording
    penalty: Wording
    translations: dict[Language, Translation] = Field(default_factory=dict)
    theme: Picture | None = Field(default=None, description="The picture of its pack, if that is themed.")
    banned_for: tuple[Id, ...] = Field(default=(), description="The players who never get it.")

    def suits(self, audience: Audience, player: str) -> bool:
        """D9."""
        return player not in self.banned_for and self.can_be_done_by(audience.performer(player))

    def can_be_done_by(self, performer: Performer) -> bool:
        is_of_age = self.from_age <= performer.age <= (self.to_age or MAX_AGE)
        return is_of_age and not (self.standing and performer.stays_seated)


class DealtCard(ActionCard):
    lot: int = 0  # the lower, the sooner it is due

    def as_json(self) -> JsonObject:
        """Short, since a deal must fit one message."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Figure(Value):
    friend: Friend
    colour: Colour
    pose: int = Field(default=0, ge=0, lt=POSES)


class GrabCard(Value):
    id: Id
    figures: tuple[Figure, ...] = Field(min_length=1, max_length=len(FRIENDS))

    @property
    def in_own_colour(self) -> tuple[Friend, ...]:
        return tuple(figure.friend for figure in self.figures if figure.colour == OWN_COLOUR[figure.friend])

    @property
    def has_black_ghost(self) -> bool:
        return any(figure.colour == "black" for figure in self.figures)

"""The requests that read and change the deck's card library, and their results."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, field_validator, model_validator

from ghostroom_shared.contracts.cards import (
    MAX_TEXT_LENGTH,
    ActionCard,
    Age,
    CardDetails,
    Picture,
    Translation,
    Wording,
)
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.prompts import Dealt
from ghostroom_shared.contracts.rpc import RpcRequest, RpcResult
from ghostroom_shared.contracts.values import MAX_SEATS, Count, Id, Language, Value

MOST_OWN_CARDS = 10_000
# In one message, of which the broker takes 2 MiB.
MOST_CARDS = 5000
MOST_BYTES = 1_800_000

# A terminal's colours, controls that are not white space, surrogates, direction overrides, and what XML
# cannot hold. Joiners stay: Persian, Indic scripts and emoji need them.
UNWANTED = re.compile(
    r"\x1b\[[0-9;]*m"
    r"|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
)


def clean_text(typed: str) -> str:
    """One line, or nothing if there is nothing to see."""
    text = " ".join(UNWANTED.sub("", typed).split())
    # Composing takes quadratic time over a run of accents, and never makes a text four times shorter.
    if len(text) > 4 * MAX_TEXT_LENGTH:
        return text
    visible = any(unicodedata.category(letter) not in ("Mn", "Me", "Cf", "Zs") for letter in text)
    return unicodedata.normalize("NFC", text) if visible else ""


def _cleaned(typed: object) -> object:
    return clean_text(typed) if isinstance(typed, str) else typed


CleanWording = Annotated[Wording, BeforeValidator(_cleaned)]


class Draft(CardDetails):
    """A card as a family writes it, before the deck has given it an id."""

    truth: CleanWording
    dare: CleanWording
    penalty: CleanWording
    translations: dict[Language, Translation] = Field(default_factory=dict)

    @field_validator("translations")
    @classmethod
    def _clean_translations(cls, translations: dict[Language, Translation]) -> dict[Language, Translation]:
        return {
            language: Translation(**{part: clean_text(text) for part, text in translation})
            for language, translation in translations.items()
        }

    @model_validator(mode="after")
    def _ages_are_in_order(self) -> Self:
        if self.to_age and self.to_age < self.from_age:
            raise Refused("invalid", "A card’s last age cannot be below its first.")
        return self

    @property
    def size(self) -> int:
        """The bytes that it adds to a message."""
        return len(self.model_dump_json().encode()) + len(",")


def in_parts(drafts: Iterable[Draft]) -> list[tuple[Draft, ...]]:
    """One or more, each of which fits a message."""
    parts: list[list[Draft]] = [[]]
    size = 0
    for draft in drafts:
        size += draft.size
        if len(parts[-1]) == MOST_CARDS or size > MOST_BYTES:
            parts.append([])
            size = draft.size
        parts[-1].append(draft)
    return [tuple(part) for part in parts]


LONGEST_PACK_NAME = 60
LONGEST_SEARCH = 200
MOST_PARTS = 16
FEWEST_CARDS = 5 * MAX_SEATS + 2  # with fewer, a full table cannot start


def folded(text: str) -> str:
    """Texts that differ only in letter case and spacing are the same text."""
    return "".join(unicodedata.normalize("NFC", text.casefold()).split())


def _pack_name(typed: str) -> str:
    if not (name := clean_text(typed)):
        raise Refused("invalid", "Give the pack a name.")
    if len(name) > LONGEST_PACK_NAME:
        raise Refused("invalid", "That name is too long for a pack: 60 letters at most.")
    return name


PackName = Annotated[
    str, AfterValidator(_pack_name), Field(json_schema_extra={"minLength": 1, "maxLength": LONGEST_PACK_NAME})
]


class LibraryCard(ActionCard):
    pack: Id
    built_in: bool = False
    reworded: bool = Field(default=False, description="A built-in card that is in the family's words.")
    banned: bool = False

    def is_in(self, languages: Iterable[Language]) -> bool:
        """The family's own words will do in whichever language they are."""
        return not self.built_in or self.reworded or {"en", *self.translations}.issuperset(languages)

    @property
    def draft(self) -> Draft:
        return Draft.model_validate(self, from_attributes=True)


class Pack(Value):
    id: Id
    name: str
    titles: dict[Language, str] = Field(
        default_factory=dict, description="What the pages call a built-in one."
    )
    built_in: bool = False
    is_on: bool = True
    cards: Count = 0
    banned: Count = 0
    unseen: Count = Field(default=0, description="Its cards that no game has shown, banned ones aside.")
    theme: Picture | None = Field(default=None, description="With one, it is dealt only if a table picks it.")

    @property
    def is_used_up(self) -> bool:
        """It is dealt in every game, and has only repeats to give."""
        return self.is_on and not self.theme and self.cards > self.banned and not self.unseen

    def is_called(self, name: str) -> bool:
        return _as_seen(name) in map(_as_seen, (self.name, *self.titles.values()))


def _as_seen(name: str) -> str:
    return folded("".join(letter for letter in clean_text(name) if unicodedata.category(letter) != "Cf"))


def pack_called(name: str, packs: Iterable[Pack]) -> Pack | None:
    """A family may have had a pack before a built-in one took its name."""
    called = (pack for pack in packs if pack.is_called(name))
    return max(called, key=lambda pack: (not pack.built_in, pack.name == name), default=None)


def pack_with(wanted: str, packs: Iterable[Pack]) -> Pack:
    if pack := next((pack for pack in packs if pack.id == wanted), None):
        return pack
    raise Refused("not_found", "There is no such pack.")


class Search(Value):
    """The family's cards come first, in the order in which they were added."""

    kind: Literal["search"] = "search"
    words: str = Field(default="", max_length=LONGEST_SEARCH)
    pack: Id | None = None
    ids: frozenset[Id] | None = None
    banned: bool | None = None  # true also finds those that are banned for one player
    skip: Count = 0
    most: Count = MOST_CARDS  # fewer come if these would not fit a message
    count_for_ages: tuple[Age, ...] = Field(default=(), max_length=8)


class LookUp(Value):
    kind: Literal["look_up"] = "look_up"
    card: Id


class SampleDeal(Value):
    """A deck as it might be dealt to four-year-olds, for printing. No card counts as seen."""

    kind: Literal["sample_deal"] = "sample_deal"
    deck: Id


# A draft with no age travels with none, since that is not the same as the youngest.
Drafts = Annotated[
    tuple[Draft, ...],
    Field(max_length=MOST_CARDS),
    PlainSerializer(lambda drafts: [draft.model_dump(exclude_unset=True) for draft in drafts]),
]
Parts = Annotated[
    tuple[Id, ...], Field(max_length=MOST_PARTS, description="The requests whose drafts go before these.")
]


class DraftBatch(Value):
    """Drafts for a preview or an import that is too large for one message. They are not stored."""

    kind: Literal["part"] = "part"
    drafts: Drafts


class Preview(Value):
    kind: Literal["preview"] = "preview"
    pack: PackName
    drafts: Drafts
    parts: Parts = ()


class Import(Value):
    """Makes the pack if there is none of that name. A card that it has takes the ages, pictures,
    translations and `standing` that its draft gives, and keeps those that it leaves out."""

    kind: Literal["import"] = "import"
    pack: PackName
    drafts: Drafts
    parts: Parts = ()


class Write(Value):
    kind: Literal["write"] = "write"
    pack: PackName
    draft: Draft


class Edit(Value):
    kind: Literal["edit"] = "edit"
    card: Id
    draft: Draft
    pack: PackName | None = None  # to move one of the family's cards there


class PutBack(Value):
    """A reworded card gets its built-in wording again."""

    kind: Literal["put_back"] = "put_back"
    card: Id


class Ban(Value):
    """Holds for the same card in other packs too."""

    kind: Literal["ban"] = "ban"
    card: Id
    banned: bool = True
    player: Id | None = None  # for this one only


class DeleteCard(Value):
    kind: Literal["delete_card"] = "delete_card"
    card: Id


class MakePack(Value):
    kind: Literal["make_pack"] = "make_pack"
    name: PackName


class ChangePack(Value):
    kind: Literal["change_pack"] = "change_pack"
    pack: Id
    name: PackName | None = None
    is_on: bool | None = None


class DeletePack(Value):
    kind: Literal["delete_pack"] = "delete_pack"
    pack: Id


LibraryQuery = Search | LookUp | SampleDeal | DraftBatch | Preview
LibraryChange = Import | Write | Edit | PutBack | Ban | DeleteCard | MakePack | ChangePack | DeletePack


class LibraryRequest(RpcRequest):
    wish: Annotated[LibraryQuery | LibraryChange, Field(discriminator="kind")]


class Effect(Value):
    """What an import does to the card of one draft, beyond adding it."""

    from_age: Age = Field(description="The card's age afterwards.")
    to_age: Age | None = Field(default=None, description="Its last age afterwards.")
    age_before: Age | None = Field(default=None, description="If the age changes.")
    translated: tuple[Language, ...] = Field(
        default=(), description="The translations that are added or change."
    )
    revised: tuple[str, ...] = Field(default=(), description="The other fields that change.")

    @property
    def is_change(self) -> bool:
        return bool(self.age_before or self.translated or self.revised)


class LibraryResult(RpcResult):
    cards: tuple[LibraryCard, ...] = ()  # those that were found, or the one that was changed
    packs: tuple[Pack, ...] = ()  # all of them after a look, or the one that was changed
    found: Count = 0  # by a search, on all its pages
    in_play: dict[int, Count] = Field(default_factory=dict)  # by a player's age
    is_new: tuple[bool, ...] = ()  # for each draft of a preview or an import
    effects: tuple[Effect, ...] = ()  # likewise
    dealt: Dealt = Dealt(cards=())  # by a sample deal

    @property
    def card(self) -> LibraryCard:
        return self.cards[0]

    def pack(self, wanted: str) -> Pack:
        return pack_with(wanted, self.packs)

    def pack_called(self, name: str) -> Pack | None:
        return pack_called(name, self.packs)

    @property
    def is_topped_up(self) -> bool:
        return any(cards < FEWEST_CARDS for cards in self.in_play.values())

    @property
    def added(self) -> int:
        return self.is_new.count(True)

    @property
    def changed(self) -> int:
        return sum(effect.is_change for effect in self.effects)

    @property
    def skipped(self) -> int:
        return self.is_new.count(False) - self.changed

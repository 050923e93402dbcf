"""Don't Point the Finger: which action cards a game gets, and in which order.

Each player has a wish list of the cards that suit them (D9), and they take turns to add its next card to the
deck. So every age at the table has its share, and rules finds a card for whoever the Hand picks.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, groupby, zip_longest

from pydantic_core import to_json

from ghostroom_deck.games import DealContext, GameDeck
from ghostroom_deck.snapshot import LibrarySnapshot
from ghostroom_deck.wording import language_of
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.cards import Audience, DealtCard, Translation
from ghostroom_shared.contracts.games.finger import FingerOptions
from ghostroom_shared.contracts.library import FEWEST_CARDS, LibraryCard
from ghostroom_shared.contracts.values import LANGUAGES, Language

DECK_SIZE = 92  # R1
MAX_BYTES = topics.COMMAND.limit - topics.KIB  # the rest is the command around the cards

CardList = list[LibraryCard]
Ranks = Mapping[str, tuple[int, float]]  # by card: when it was last seen, and then chance


def deal(context: DealContext) -> list[DealtCard]:
    snapshot, asked = context.library(), context.deal
    themes = FingerOptions.model_validate(asked.options).themes
    ranks = {card: (seen, context.luck.random()) for card, seen in snapshot.last_seen.items()}
    wishes = [_wish_list(snapshot, asked.audience, player, themes, ranks) for player in asked.players or [""]]
    chosen = _fitted(_in_turns(wishes))
    off = {pack.id for pack in snapshot.packs if not pack.is_on}
    spare = [card for card in chosen if card.pack in off]
    cards = _in_order([card for card in chosen if card.pack not in off], ranks) + _in_order(spare, ranks)
    lots = groupby(cards, key=lambda card: (card.pack in off, bool(card.theme), ranks[card.id][0]))
    dealt = [_for_the_table(card, number) for number, (_, lot) in enumerate(lots) for card in lot]
    if sum(map(_size, dealt)) > MAX_BYTES:  # the shortest deal fits with nothing but one wording to a card
        return [card.but(translations={}, truth_picture=None, dare_picture=None) for card in dealt]
    return dealt


def _wish_list(
    snapshot: LibrarySnapshot, audience: Audience, player: str, themes: Sequence[str], ranks: Ranks
) -> CardList:
    """If the cards in play for them are too few for a full table, spare ones follow."""

    def is_wanted(card: LibraryCard) -> bool:
        return card.suits(audience, player) and card.is_in(audience.languages)

    cards = _in_order(snapshot.in_play(is_wanted, themes), ranks)
    if (missing := FEWEST_CARDS - len(cards)) > 0:
        cards += _in_order(snapshot.spare(is_wanted), ranks)[:missing]
    return cards[:DECK_SIZE]


def _in_order(cards: Iterable[LibraryCard], ranks: Ranks) -> CardList:
    """Those never seen, then those of the longest-ago game. D10: every other card is of a picked theme."""
    cards = sorted(cards, key=lambda card: ranks[card.id])
    pairs = zip_longest((card for card in cards if card.theme), (card for card in cards if not card.theme))
    return list(filter(None, chain.from_iterable(pairs)))


def _in_turns(wishes: Sequence[CardList]) -> CardList:
    """Each different list has one turn more, so that a lone child among grown-ups has cards to swap."""
    different = {tuple(card.id for card in cards): cards for cards in wishes}
    turns = [iter(cards) for cards in (*different.values(), *wishes)]
    chosen: dict[str, LibraryCard] = {}
    while turns and len(chosen) < DECK_SIZE:
        turn = turns.pop(0)
        if card := next((card for card in turn if card.id not in chosen), None):
            chosen[card.id] = card
            turns.append(turn)
    return list(chosen.values())


def _for_the_table(card: LibraryCard, lot: int) -> DealtCard:
    """A card's own wording counts as English, unless a translation repeats it and so names its language."""
    translations = card.translations
    if (language := _language_of_own_wording(card)) != "en":
        translations = {language: Translation.model_validate(card, from_attributes=True)} | translations
    return DealtCard(**dict(card) | {"translations": translations, "lot": lot})


def _language_of_own_wording(card: LibraryCard) -> Language:
    if not card.translations:
        return language_of(card)
    return next((language for language in LANGUAGES if language not in card.translations), "en")


def _fitted(cards: CardList) -> CardList:
    """Very long cards make a shorter deal."""
    sizes = [_size(_for_the_table(card, DECK_SIZE)) for card in cards]
    while sum(sizes) > MAX_BYTES and len(sizes) > FEWEST_CARDS:
        sizes.pop()
    return cards[: len(sizes)]


def _size(card: DealtCard) -> int:
    return len(to_json(card.as_json())) + len(",")


DECK = GameDeck("action", deal)

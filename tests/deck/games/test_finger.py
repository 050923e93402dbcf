import pytest

from ghostroom_deck.builtin_packs import builtin_cards as built_in
from ghostroom_deck.wording import language_of
from ghostroom_rules.games import GAMES
from ghostroom_shared.contracts.cards import MAX_TEXT_LENGTH, Audience
from ghostroom_shared.contracts.commands import OpenTable, StartGame, StopGame
from ghostroom_shared.contracts.library import (
    FEWEST_CARDS,
    Ban,
    ChangePack,
    Draft,
    Edit,
    Import,
    Search,
    Write,
)
from ghostroom_shared.contracts.prompts import Chosen
from ghostroom_shared.contracts.tables import Setup
from ghostroom_shared.contracts.values import LANGUAGES, MAX_SEATS
from tests.support.cards import BUILT_IN_PACKS, ENGLISH, GERMAN, ask_library, dealt_cards, drafts
from tests.support.table import players


def deal(room, **audience):
    """The ids of the cards with which a full table has started."""
    if "table" in room.tables:
        room.do(StopGame(game=room.table.game.id))
    else:
        room.do(OpenTable(setup=Setup(game="finger", players=players(MAX_SEATS))))
    room.do(StartGame(audience=Audience(**audience)))
    assert room.table.game.board
    return [card["id"] for card in dealt_cards(room)]


def only_our_own(room, cards):
    for pack in BUILT_IN_PACKS:
        ask_library(room, ChangePack(pack=pack, is_on=False))
    pack = ask_library(room, Import(pack="Ours", drafts=cards)).packs[0]
    return [card.id for card in ask_library(room, Search(pack=pack.id)).cards]


def test_the_deck_knows_how_many_cards_a_full_table_needs():
    assert GAMES["finger"].fewest_cards(MAX_SEATS) == FEWEST_CARDS


def test_enough_cards_of_the_familys_own_are_not_topped_up(room):
    ours = only_our_own(room, drafts(FEWEST_CARDS))
    assert sorted(deal(room)) == sorted(ours)


def test_too_few_cards_lie_on_top_of_built_in_ones_that_are_not_banned_and_suit_the_table(room):
    banned, *ours = only_our_own(room, drafts(4))
    for card in (banned, *(card.id for card in built_in()[:20])):
        ask_library(room, Ban(card=card))
    dealt = deal(room)
    assert (len(dealt), set(dealt[:3])) == (FEWEST_CARDS, set(ours))
    assert set(dealt[3:]) <= {card.id for card in built_in()[20:] if card.from_age == 4}


def test_play_starts_with_every_pack_off(room):
    only_our_own(room, ())
    assert len(deal(room)) == FEWEST_CARDS


@pytest.mark.parametrize(("youngest", "cards"), [(4, 1), (10, 2), (18, 3)])
def test_a_family_card_is_dealt_from_its_age_at_tables_of_any_language(room, youngest, cards):
    ours = only_our_own(room, [Draft(**ENGLISH), Draft(**GERMAN, from_age=10), *drafts(1, from_age=18)])
    for languages in (("en",), ("de",), LANGUAGES):
        assert set(deal(room, youngest=youngest, languages=languages)) & set(ours) == set(ours[:cards])


def test_a_built_in_card_that_is_reworded_in_one_language_is_dealt_in_those_words(room):
    ask_library(room, Edit(card="everyone-05", draft=Draft(**ENGLISH)))
    ask_library(room, ChangePack(pack="little", is_on=False))
    place = deal(room, languages=LANGUAGES).index("everyone-05")
    assert dealt_cards(room)[place]["truth"] == ENGLISH["truth"]


def test_a_card_in_two_packs_is_dealt_once_and_counts_as_seen_in_both(room):
    only_our_own(room, drafts(92))
    deal(room)
    room.answer(Chosen(move="spin"))
    room.wait(5)
    seen = room.table.game.board["wording"]["truth"]
    ask_library(room, Import(pack="Copy", drafts=drafts(92)))
    deal(room)
    truths = [card["truth"] for card in dealt_cards(room)]
    assert (len(set(truths)), truths[-1]) == (92, seen)


def test_a_new_card_comes_before_those_that_the_family_has_seen(room):
    only_our_own(room, drafts(FEWEST_CARDS))
    deal(room)
    room.answer(Chosen(move="spin"))
    room.wait(5)
    for _ in range(FEWEST_CARDS - 2):
        room.answer(Chosen(move="host_swap"))
    new = ask_library(room, Write(pack="Ours", draft=Draft(**GERMAN))).card
    assert new.id in deal(room)[:2]


@pytest.mark.parametrize(
    ("letter", "languages", "cards"),
    [("x", (), 92), ("x", ("de",), 83), ("👻", (), 43), ("👻", LANGUAGES, 42)],
)
def test_a_deal_of_the_longest_cards_fits_its_command(room, letter, languages, cards):
    def longest(number):
        return dict.fromkeys(ENGLISH, str(number).ljust(MAX_TEXT_LENGTH, letter))

    only_our_own(
        room, [Draft(**longest(n), translations=dict.fromkeys(languages, longest(n))) for n in range(92)]
    )
    assert len(deal(room)) == cards


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", ("Best holiday ever?", "Impersonate Grandpa.", "Ten star jumps!")),
        ("en", ("Who snores loudest?", "Juggle invisible eggs", "Bark twice")),
        ("en", ("Do you like Müsli?", "Count backwards in German.", "Say Gesundheit.")),
        ("de", ("Bester Urlaub?", "Mach Opa nach.", "Zehn Kniebeugen!")),
        ("de", ("Wer schnarcht am lautesten?", "Jongliere mit Eiern", "Zweimal bellen")),
        ("de", ("Was ist dein Lieblingsfilm?", "Sing Happy Birthday.", "Tanz den Moonwalk.")),
    ],
)
def test_a_cards_language_is_told_from_a_few_words(language, words):
    assert language_of(Draft(**dict(zip(ENGLISH, words, strict=True)))) == language

"""The built-in cards: enough for every age, whole in both languages, varied and short."""

import re
import tomllib
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import combinations

import pytest

from ghostroom_dashboard.cards.pictures import picture_url
from ghostroom_deck.builtin_packs import PACKS, all_packs, builtin_cards
from ghostroom_shared.contracts.cards import AGE_BANDS, MAX_AGE, MIN_AGE, Performer
from ghostroom_shared.contracts.values import LANGUAGES

CARDS = builtin_cards()
PARTS = ("truth", "dare", "penalty")
FIRST_RELEASE = {"everyone": 92, "ten-up": 48}  # 0.1.0 had these, numbered from 01

MOST_ALIKE = 0.75  # the share of two texts' words that are the same and in the same order
MOST_USES = 0.12  # the share of a band's truths, dares or penalties that may have one word
MOST_WORDS = {4: 12, 6: 20, 10: 22}  # in a sentence, by band
MOST_LETTERS = {"en": 110, "de": 125}  # in a text, so that it fits a phone

# Grammar, and the few words that questions and instructions need.
PLAIN_WORDS = {
    "en": "a about all an and are as at be but by can could do does for from get has have how if in into is "
    "it its like of on one or out say stand tell that the then to until up us we what where which who why "
    "with would you your",
    "de": "als am an auf aus bis bist dann das dein deine deinem deinen dem den der dich die dir du ein eine "
    "einem einen einer er es für hast hat im in ist mach mit sag sie steh und uns von was welche welcher "
    "welches wenn wer wie wir wo zu",
}

each_language = pytest.mark.parametrize("language", LANGUAGES)
each_band = pytest.mark.parametrize("band", AGE_BANDS)


def cards_for(age, *, seated=False, themed=False):
    performer = Performer(age=age, stays_seated=seated)
    return [card for card in CARDS if card.can_be_done_by(performer) and (themed or not card.theme)]


def texts(cards, language, parts=PARTS):
    wordings = [card if language == "en" else card.translations[language] for card in cards]
    return [getattr(wording, part) for wording in wordings for part in parts]


def words(text):
    return re.findall(r"[\w’]+", text.lower())


def near_duplicates(cards, language):
    every_text = texts(cards, language)
    worded = [words(text) for text in every_text]
    # Comparing every pair is slow, and texts that are so alike have two words in a row in common.
    having = defaultdict(set)
    for number, text in enumerate(worded):
        for run in zip(text, [*text[1:], "."], strict=True):
            having[run].add(number)
    suspects = {pair for numbers in having.values() for pair in combinations(sorted(numbers), 2)}
    return [(every_text[a], every_text[b]) for a, b in sorted(suspects) if alike(worded[a], worded[b])]


def alike(one, other):
    shared = sum(word in other for word in one)
    could_be = 2 * shared > MOST_ALIKE * (len(one) + len(other))
    return could_be and SequenceMatcher(None, one, other).ratio() > MOST_ALIKE


def overused_words(cards, language, part):
    plain = set(PLAIN_WORDS[language].split())
    uses = Counter(word for text in texts(cards, language, [part]) for word in set(words(text)) - plain)
    return {word: count for word, count in uses.items() if count > MOST_USES * len(cards)}


def long_sentences(cards, language, band):
    sentences = (each for text in texts(cards, language) for each in re.split(r"[.!?][”“]?\s", text))
    return [sentence for sentence in sentences if len(words(sentence)) > MOST_WORDS[band]]


def with_dare(card, language, dare):
    if language == "en":
        return card.but(dare=dare)
    return card.but(translations={language: card.translations[language].but(dare=dare)})


@each_band
def test_each_band_has_120_cards_without_a_themed_pack(band):
    assert len(cards_for(band)) >= 120


@each_band
def test_a_third_of_each_band_gets_the_player_on_their_feet(band):
    cards = cards_for(band)
    assert 3 * sum(card.standing for card in cards) >= len(cards)


def test_every_age_has_42_cards_for_a_player_who_stays_seated():
    assert [age for age in range(MIN_AGE, MAX_AGE + 1) if len(cards_for(age, seated=True)) < 42] == []


@pytest.mark.parametrize(
    ("language", "orders"),
    [
        ("en", r"stand up|get up and|jump up|on your feet|on the spot|across the room"),
        ("de", r"steh auf|spring auf|erhebe dich|auf der stelle|durchs zimmer"),
    ],
)
def test_a_card_that_says_to_stand_up_is_marked_as_standing(language, orders):
    seated = [card for card in CARDS if not card.standing]
    tasks = texts(seated, language, ["dare", "penalty"])
    # Only a sentence's start counts: further on, it may be two fingers that get up.
    assert [task for task in tasks if re.search(rf"(^|[.!?] )({orders})", task.lower())] == []


def test_every_card_for_four_or_five_has_two_pictures_that_can_be_drawn():
    cards = cards_for(4, themed=True) + cards_for(5, themed=True)
    assert [c.id for c in cards if not (picture_url(c.truth_picture) and picture_url(c.dare_picture))] == []


@pytest.mark.parametrize("pack", all_packs())
def test_each_pack_has_a_title_and_the_same_cards_in_each_language(pack):
    for language in LANGUAGES:
        edition = tomllib.loads((PACKS / f"{pack}.{language}.toml").read_text(encoding="utf-8"))
        assert edition["title"]
        assert [card["id"] for card in edition["cards"]] == [card.id for card in all_packs()[pack].cards]


def test_no_german_text_is_left_in_english():
    assert not set(texts(CARDS, "en")) & set(texts(CARDS, "de"))


def test_no_two_cards_share_an_id():
    assert len({card.id for card in CARDS}) == len(CARDS)


def test_the_ids_of_the_first_release_still_exist():
    ids = {f"{pack}-{number:02}" for pack, size in FIRST_RELEASE.items() for number in range(1, size + 1)}
    assert ids <= {card.id for card in CARDS}


@each_language
def test_every_text_fits_a_phone(language):
    assert [text for text in texts(CARDS, language) if len(text) > MOST_LETTERS[language]] == []


@each_language
def test_no_text_is_another_with_a_word_or_two_swapped(language):
    assert near_duplicates(CARDS, language) == []


@each_language
@each_band
@pytest.mark.parametrize("part", PARTS)
def test_no_word_is_overused_in_a_band(part, band, language):
    assert overused_words(cards_for(band, themed=True), language, part) == {}


@each_language
@each_band
def test_no_sentence_is_too_long_for_its_band(band, language):
    assert long_sentences(cards_for(band, themed=True), language, band) == []


@pytest.mark.parametrize(
    ("language", "dare", "swapped"),
    [
        ("en", "Sing a song to a sleepy potato.", "Sing a song to a sleepy turnip."),
        ("de", "Sing einer müden Kartoffel ein Lied.", "Sing einer müden Rübe ein Lied."),
    ],
)
def test_a_planted_card_with_a_noun_swapped_is_found(language, dare, swapped):
    cards = [with_dare(CARDS[0], language, dare), *CARDS[1:20], with_dare(CARDS[20], language, swapped)]
    assert near_duplicates(cards, language) == [(dare, swapped)]


@pytest.mark.parametrize(("language", "three"), [("en", "three"), ("de", "drei")])
def test_a_word_planted_in_every_eighth_dare_is_found(language, three):
    cards = cards_for(6)
    cards[::8] = [with_dare(card, language, three) for card in cards[::8]]
    assert three in overused_words(cards, language, "dare")


@pytest.mark.parametrize(
    ("language", "dare"),
    [
        ("en", "Wave to each of us in turn and then tell us which of your hands got more tired."),
        ("de", "Wink uns allen der Reihe nach zu und sag uns dann, welche Hand jetzt müder ist."),
    ],
)
def test_a_planted_sentence_is_too_long_at_four_but_not_at_ten(language, dare):
    cards = [with_dare(CARDS[0], language, dare)]
    assert long_sentences(cards, language, 4) == [dare]
    assert long_sentences(cards, language, 10) == []

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from ghostroom_deck import changes
from ghostroom_deck.builtin_packs import builtin_cards as built_in
from ghostroom_deck.library import Library
from ghostroom_deck.schema import packs
from ghostroom_deck.store import Store
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.facts import CardSeen
from ghostroom_shared.contracts.library import (
    Ban,
    ChangePack,
    DeleteCard,
    DeletePack,
    Draft,
    DraftBatch,
    Edit,
    Effect,
    Import,
    LibraryRequest,
    LookUp,
    MakePack,
    Preview,
    PutBack,
    Search,
    Write,
)
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import GameView
from tests.support.cards import BUILT_IN_PACKS, ENGLISH, GERMAN, ask_library, drafts, send

CLOUD, COWS = Draft(**ENGLISH), Draft(**GERMAN)


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    yield store
    store.database.dispose()


@pytest.fixture
def ask(store):
    return lambda what: Library(store.database).answer(LibraryRequest(wish=what))


def names(ask):
    return [pack.name for pack in ask(Search(most=0)).packs]


def test_a_card_that_differs_only_in_case_and_spacing_is_there_already(ask):
    shouted = COWS.but(truth="WOVON  TRÄUMEN KÜHE ?")
    assert ask(Import(pack="Ours", drafts=(COWS, CLOUD, shouted))).is_new == (True, True, False)
    again = ask(Import(pack=" OURS", drafts=(shouted, COWS.but(dare="Muh."))))
    assert (again.is_new, again.packs[0].name, again.packs[0].cards) == ((False, True), "Ours", 3)
    with pytest.raises(Refused, match="already has this card"):
        ask(Write(pack="Ours", draft=shouted))


def test_a_preview_says_what_an_import_does_and_changes_nothing(ask):
    ask(Write(pack="Ours", draft=COWS))
    assert ask(Preview(pack="Ours", drafts=(CLOUD, COWS, CLOUD))).is_new == (True, False, False)
    assert ask(Preview(pack="Other", drafts=(COWS,))).is_new == (True,)
    assert (names(ask), ask(Search()).found) == (["Ours", *BUILT_IN_PACKS], len(built_in()) + 1)


def test_an_import_changes_the_age_and_translations_of_a_card_that_the_pack_has(ask):
    card = ask(Write(pack="Ours", draft=CLOUD.but(from_age=6))).card
    edited = (Draft(**ENGLISH, from_age=18, translations={"de": GERMAN}),)
    preview = ask(Preview(pack="Ours", drafts=edited))
    assert preview.effects == (Effect(from_age=18, age_before=6, translated=["de"]),)
    assert ask(LookUp(card=card.id)).card == card
    done = ask(Import(pack="Ours", drafts=edited))
    assert (done.effects, done.added, done.changed, done.skipped) == (preview.effects, 0, 1, 0)
    assert ask(LookUp(card=card.id)).card.draft == edited[0]
    assert ask(Import(pack="Ours", drafts=edited)).skipped == 1


def test_what_a_draft_leaves_out_stays_as_it_is(room):
    card = ask_library(
        room, Write(pack="Ours", draft=Draft(**ENGLISH, from_age=18, translations={"de": GERMAN}))
    ).card
    assert ask_library(room, Import(pack="Ours", drafts=(CLOUD,))).effects == (Effect(from_age=18),)
    assert ask_library(room, LookUp(card=card.id)).card == card
    ask_library(room, Import(pack="Ours", drafts=(Draft(**ENGLISH, from_age=4),)))
    assert ask_library(room, LookUp(card=card.id)).card == card.but(from_age=4)


def test_a_card_that_is_in_a_file_twice_gets_the_higher_age(ask):
    twice = (Draft(**ENGLISH, from_age=4), Draft(**ENGLISH, from_age=18))
    assert [ask(Import(pack="Ours", drafts=twice)).effects for _ in range(2)] == [
        (Effect(from_age=18),) * 2
    ] * 2
    assert ask(Search()).card.from_age == 18


def test_a_built_in_card_that_an_import_has_changed_can_be_put_back(ask):
    original = ask(LookUp(card="everyone-07")).card
    ask(Import(pack="everyone", drafts=(original.draft.but(from_age=8),)))
    assert ask(LookUp(card=original.id)).card == original.but(from_age=8, reworded=True)
    assert ask(PutBack(card=original.id)).card == original


def test_an_import_in_parts_adds_all_of_them_or_none(room):
    part = ask_library(room, DraftBatch(drafts=(CLOUD,))).to
    assert ask_library(room, Preview(pack="Ours", drafts=(CLOUD, COWS), parts=[part])).is_new == (
        True,
        False,
        True,
    )
    room.restart("deck")
    assert "none was imported" in ask_library(room, Import(pack="Ours", drafts=(COWS,), parts=[part])).reason
    assert ask_library(room, Search(most=0)).found == len(built_in())


def test_an_own_pack_that_has_a_built_in_title_already_keeps_it(ask, store):
    with store.database.begin() as connection:
        connection.execute(packs.insert().values(id="pack-old", name="For everyone", is_on=True))
    assert ask(Write(pack="for everyone", draft=CLOUD)).card.pack == "pack-old"


@pytest.mark.parametrize("name", ["For little ones", "FÜR DIE KLEINEN", "from age ten", "Ab zehn\u200b"])
def test_an_own_pack_cannot_take_what_the_pages_call_a_built_in_one(ask, name):
    own = ask(MakePack(name="Ours")).packs[0]
    for change in MakePack(name=name), ChangePack(pack=own.id, name=name), Write(pack=name, draft=CLOUD):
        with pytest.raises(Refused, match=r"already a pack|built-in pack"):
            ask(change)
    assert names(ask) == ["Ours", *BUILT_IN_PACKS]


def test_an_edit_keeps_the_id_may_move_the_card_and_makes_no_duplicate(ask):
    cloud, cows = (ask(Write(pack="Ours", draft=draft)).card for draft in (CLOUD, COWS))
    with pytest.raises(Refused, match="already has this card"):
        ask(Edit(card=cloud.id, draft=COWS))
    moved = ask(Edit(card=cloud.id, draft=COWS.but(from_age=10), pack="Other")).card
    assert (moved.id, moved.truth, moved.from_age) == (cloud.id, COWS.truth, 10)
    assert moved.pack != cows.pack


def test_a_built_in_card_is_reworded_and_put_back_under_its_own_id(ask):
    original = ask(LookUp(card="everyone-07")).card
    assert ask(Edit(card=original.id, draft=original.draft)).card == original
    reworded = ask(Edit(card=original.id, draft=CLOUD)).card
    assert (reworded.draft, reworded.reworded) == (CLOUD, True)
    assert ask(Search(pack="everyone")).cards[6] == reworded
    assert ask(PutBack(card=original.id)).card == original


@pytest.mark.parametrize(
    "change",
    [
        DeleteCard(card="everyone-01"),
        Edit(card="everyone-01", draft=CLOUD, pack="New"),
        Write(pack="Everyone", draft=CLOUD),
        Import(pack="ten-up", drafts=(CLOUD,)),
        ChangePack(pack="everyone", name="Mine", is_on=False),
        DeletePack(pack="everyone"),
        MakePack(name="TEN-UP"),
    ],
    ids=lambda change: change.kind,
)
def test_the_built_in_packs_keep_their_cards_and_names(ask, change):
    before = ask(Search())
    with pytest.raises(Refused):
        ask(change)
    assert ask(Search()).but(to=before.to) == before


def test_a_pack_is_renamed_switched_and_deleted_with_its_cards(ask):
    card = ask(Write(pack="ours", draft=CLOUD)).card
    ask(MakePack(name="Zoo"))
    with pytest.raises(Refused, match="already a pack"):
        ask(ChangePack(pack=card.pack, name="zoo"))
    ask(ChangePack(pack=card.pack, is_on=False))
    (pack,) = ask(ChangePack(pack=card.pack, name="Ours")).packs
    assert (pack.name, pack.is_on, pack.cards) == ("Ours", False, 1)
    ask(DeletePack(pack=pack.id))
    assert names(ask) == ["Zoo", *BUILT_IN_PACKS]
    with pytest.raises(Refused, match="no such card"):
        ask(LookUp(card=card.id))


def test_a_ban_holds_in_every_pack_and_outlives_the_card_that_got_it(ask):
    first = ask(Write(pack="One", draft=CLOUD)).card
    ask(Ban(card=first.id))
    twin = ask(Write(pack="Two", draft=CLOUD)).card
    ask(DeletePack(pack=first.pack))
    assert [card.id for card in ask(Search(banned=True)).cards] == [twin.id]
    third = ask(Write(pack="Three", draft=CLOUD)).card
    ask(Ban(card=third.id, banned=False))
    assert ask(Search(banned=True)).found == 0


@pytest.mark.parametrize(
    "words", ["KÜHE", "kuehe", "kuhe", "ku\u0308he", "lampe traumen", "WINKE'S", "grusse"]
)
def test_search_ignores_case_umlaut_forms_and_the_order_of_words(ask, words):
    german = GERMAN | {"penalty": "Winke’s der Lampe: Grüße!"}
    card = ask(Write(pack="Ours", draft=Draft(**ENGLISH, translations={"de": german}))).card
    ask(Write(pack="Ours", draft=drafts(1)[0]))
    assert ask(Search(words=words, pack=card.pack)).cards == (card,)


def test_past_a_limit_nothing_is_added(ask, monkeypatch):
    monkeypatch.setattr(changes, "MOST_OWN_CARDS", 5)
    monkeypatch.setattr(changes, "MOST_OWN_PACKS", 2)
    ask(Import(pack="One", drafts=drafts(4)))
    for asking in (Preview, Import):
        with pytest.raises(Refused, match="own cards at most"):
            ask(asking(pack="Two", drafts=drafts(2)))
    assert ask(Import(pack="One", drafts=drafts(5))).added == 1
    ask(MakePack(name="Three"))
    with pytest.raises(Refused, match="own packs at most"):
        ask(MakePack(name="Four"))
    assert names(ask) == ["One", "Three", *BUILT_IN_PACKS]


def test_no_change_leaves_a_full_table_of_small_children_short_of_cards(ask):
    own = ask(Write(pack="Ours", draft=CLOUD)).card
    last, *seated = (card.id for card in built_in() if card.id.startswith("little") and not card.standing)
    for card in seated[40:]:
        ask(Ban(card=card))
    ask(ChangePack(pack="little", is_on=False))
    before = ask(Search())
    for change in (
        Ban(card=last),
        Ban(card=last, player="mia"),
        Edit(card=last, draft=COWS.but(standing=True)),
        Edit(card=last, draft=COWS.but(from_age=10)),
        Edit(card=own.id, draft=ask(LookUp(card=last)).card.draft),
        DeleteCard(card=own.id),
        DeletePack(pack=own.pack),
        ChangePack(pack=own.pack, is_on=False),
    ):
        with pytest.raises(Refused, match="fewer than the 42"):
            ask(change)
    assert ask(Search()).but(to=before.to) == before


def test_a_late_copy_of_a_request_gets_the_first_answer_and_does_nothing(room):
    pack = ask_library(room, MakePack(name="Taken")).packs[0]
    requests = [
        LibraryRequest(wish=what)
        for what in (Ban(card="everyone-01"), Write(pack="Ours", draft=CLOUD), MakePack(name="Taken"))
    ]
    answers = [send(room, request) for request in requests]
    assert answers[2].code == "duplicate"
    for undoing in (
        Ban(card="everyone-01", banned=False),
        DeletePack(pack=answers[1].card.pack),
        DeletePack(pack=pack.id),
    ):
        ask_library(room, undoing)
    room.restart("deck")
    assert [send(room, request) for request in requests] == answers
    now = ask_library(room, Search(banned=True))
    assert (now.found, len(now.packs)) == (0, len(BUILT_IN_PACKS))


def test_another_writer_cannot_get_between_the_decks_reading_and_its_writing(store, ask, tmp_path):
    """If it could, SQLite would fail the deck's write at once, without waiting."""
    got_in = []

    @event.listens_for(store.database, "after_cursor_execute")
    def try_to_write(_connection, _cursor, statement, *_):
        with closing(sqlite3.connect(tmp_path / "deck.db", timeout=0, isolation_level=None)) as other:
            try:
                other.execute("BEGIN IMMEDIATE")
                got_in.append(statement)
            except sqlite3.OperationalError:
                pass

    event.listen(store.database, "begin", lambda connection: try_to_write(connection, None, "BEGIN"))

    ask(Write(pack="Ours", draft=CLOUD))
    game = GameView(id="game", playing=(), scores=(), rounds=0, ending=None, pausing=False, board=None)
    entry = LogEntry(
        position=1, at="2026-01-31T18:00:00Z", table="t", game=game, facts=(CardSeen(card="card"),)
    )
    with store.database.begin() as connection:
        store.apply(connection, entry)
    assert got_in == ["BEGIN", "BEGIN"]

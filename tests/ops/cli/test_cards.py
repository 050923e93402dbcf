import csv
import os
from io import StringIO

import pytest
from typer.testing import CliRunner

from ghostroom_dashboard.cards.files.writer import write_csv
from ghostroom_deck.builtin_packs import builtin_cards
from ghostroom_ops.cli.main import app
from ghostroom_shared.errors import Problem
from tests.support.cards import GERMAN, dealt_cards, drafts
from tests.support.processes import assert_one_sentence, ghostroom
from tests.support.workbooks import book_of, saved


@pytest.fixture
def cards(tmp_path):
    def cards(*arguments):
        words = ["cards", *map(str, arguments), "--data-dir", str(tmp_path)]
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    return cards


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "karten.csv"
    file.write_bytes(f"Wahrheit;Pflicht;Quatschaufgabe\r\n{';'.join(GERMAN.values())}\r\n".encode("cp1252"))
    return file


@pytest.mark.slow
def test_cards_go_into_a_folder_that_has_had_no_room_and_come_out_as_csv(tmp_path, file):
    where = ("--data-dir", tmp_path / "new" / "room")
    assert ghostroom("cards", "import", file, "--pack", "Für uns", *where).stdout.startswith(
        "Added 1 card to “Für uns”"
    )
    exported = ghostroom("cards", "export", "--pack", "für uns", *where).stdout
    assert list(csv.DictReader(StringIO(exported.removeprefix("\ufeff")))) == [GERMAN]
    assert_one_sentence(
        ghostroom("cards", "export", "--pack", "Nope", *where), "there are “Für uns”, “little”"
    )


@pytest.mark.slow
def test_a_terminal_that_knows_only_ascii_is_told_of_the_import(tmp_path, file):
    only_ascii = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = ghostroom("cards", "import", file, "--pack", "Für uns", "--data-dir", tmp_path, env=only_ascii)
    assert (done.returncode, done.stdout[:25]) == (0, "Added 1 card to ?F?r uns?")


def test_a_preview_adds_nothing_and_a_second_import_nothing_more(cards, file):
    assert cards("import", file, "--pack", "Ours", "--preview").splitlines() == [
        "Row 2 is new: Wovon träumen Kühe?",
        "Would add 1 card to “Ours”, and skip 0 that it already has.",
    ]
    assert cards("import", file, "--pack", "Ours").startswith("Added 1 card")
    assert cards("import", file, "--pack", "Ours").splitlines() == [
        "Row 2 is there already: Wovon träumen Kühe?",
        "Added 0 cards to “Ours”, and skipped 1 that it already has.",
    ]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_is_imported_whatever_its_format(cards, tmp_path, kind):
    file = tmp_path / f"karten.{kind}"
    file.write_bytes(saved(book_of(Cards=[list(GERMAN), list(GERMAN.values())]), kind))
    assert cards("import", file, "--pack", "Ours").startswith("Added 1 card")


def test_a_column_that_looks_like_ages_is_asked_about_and_what_is_not_used_is_named(cards, file):
    file.write_text("Party\ntruth,dare,penalty,Who for\nFirst kiss?,Drink.,Wave.,18\n")
    with pytest.raises(Problem, match="Add --age-column 'Who for' or --ignore-column 'Who for'"):
        cards("import", file, "--pack", "Ours")
    assert cards("import", file, "--pack", "Ours", "--ignore-column", "Who for").splitlines()[:2] == [
        "Row 1: Not used, as it is above the header: “Party”",
        "Column “Who for”: Not used: “18”",
    ]
    assert cards("import", file, "--pack", "Ours", "--age-column", "Who for").splitlines()[::2] == [
        "Row 3 is changed: First kiss? (from age 18, was 4)",
        "Added 0 cards to “Ours”, changed 1, and skipped 0 that it already has.",
    ]
    assert cards("export", "--pack", "Ours").endswith("Wave.,18\n")


def test_a_pack_of_more_cards_than_a_message_takes_comes_back_from_its_export(cards, file):
    file.write_bytes(write_csv(drafts(6000)))
    assert cards("import", file, "--pack", "Big").startswith("Added 6")
    assert cards("export", "--pack", "Big") == file.read_text(encoding="utf-8")


def test_with_a_bad_row_not_even_the_pack_is_made(cards, file):
    file.write_bytes(file.read_bytes() + b"Wer?;;Was?\r\n")
    with pytest.raises(Problem, match=r"Row 3, .* is missing.\nNothing has been imported"):
        cards("import", file, "--pack", "Ours")
    with pytest.raises(Problem, match="no pack called"):
        cards("export", "--pack", "Ours")


def test_a_pack_needs_a_name(cards, file):
    with pytest.raises(Problem, match="Give the pack a name"):
        cards("import", file, "--pack", " ")


def test_a_built_in_pack_is_exported_and_is_all_there_when_it_comes_back(cards, file):
    file.write_text(cards("export", "--pack", "everyone"), encoding="utf-8")
    assert file.read_text(encoding="utf-8").startswith("\ufefftruth,dare,penalty,")
    assert "Added 0 cards to “everyone”, and skipped 130" in cards("import", file, "--pack", "everyone")


def test_a_running_room_deals_imported_cards_in_its_next_game(room, cards, file):
    room.start_game("finger", table="before")
    file.write_bytes(write_csv(drafts(100)))
    cards("import", file, "--pack", "Ours")
    room.start_game("finger")
    assert {card["truth"] for card in dealt_cards(room)} & {draft.truth for draft in drafts(100)}


def test_an_export_makes_no_folder(tmp_path):
    done = ghostroom("cards", "export", "--pack", "Ours", "--data-dir", tmp_path / "typo")
    assert_one_sentence(done, "There is no pack called “Ours”")
    assert not (tmp_path / "typo").exists()


def test_every_built_in_card_is_exported_with_its_id_and_ages(cards):
    rows = csv.DictReader(StringIO(cards("export", "--builtin").removeprefix("\ufeff")))
    assert [(row["id"], row["from_age"], row["to_age"]) for row in rows] == [
        (card.id, str(card.from_age), str(card.to_age or "")) for card in builtin_cards()
    ]

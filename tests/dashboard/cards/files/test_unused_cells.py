"""Nothing in a file is dropped unsaid, and ages least of all."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghostroom_dashboard.cards.files.columns import ColumnChoices
from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.files.report import Cause
from tests.support.card_files import CARDS, HEADER, cards_in, faults_in
from tests.support.workbooks import book_of, saved


def with_column(title, cells, **choices):
    rows = [f"truth;dare;penalty;{title}", *(f"a{at};b;c;{cell}" for at, cell in enumerate(cells))]
    return read_cards("\n".join(rows), ColumnChoices(**choices))


def told(result):
    return [each.explain("en") for each in result.unused]


def ages_in(result):
    assert result.faults == ()
    return [card.from_age for card in result.drafts]


def test_every_filled_row_and_column_that_is_not_used_is_named():
    result = read_cards(b"Any pets,Moo,Wave\n\ntruth,dare,penalty,Notes,Spare,\na,b,c,Gran,,x\n,,,Later,,\n")
    assert cards_in(result) == [("a", "b", "c")]
    assert told(result) == [
        "Row 1: Not used, as it is above the header: “Any pets | Moo | Wave”",
        "Row 5: Not used, as it has no truth, dare or penalty: “Later”",
        "Column “Notes”: Not used: “Gran | Later”",
        "Column “F”: Not used: “x”",
    ]


def test_a_sheet_that_is_not_used_is_named():
    book = book_of(
        Notes=[["Hello"]], Empty=[], Old=[HEADER, CARDS[0]], New=[(*HEADER, "By"), (*CARDS[1], "Ann")]
    )
    book["Old"].sheet_state = "hidden"
    assert told(read_cards(saved(book))) == [
        "Sheet “Notes”. Not used, as it has no header.",
        "Sheet “New”. Column “By”: Not used: “Ann”",
        "Sheet “Old”. Not used, as it is hidden.",
    ]


@given(st.lists(st.lists(st.booleans(), min_size=5, max_size=5), min_size=1, max_size=5), st.integers(0, 5))
def test_each_filled_cell_is_in_a_card_or_in_a_row_or_column_that_is_named(filled, header_at):
    rows = [
        [f"x{row}{column}" * is_so for column, is_so in enumerate(each)] for row, each in enumerate(filled)
    ]
    rows.insert(header_at, ["", *HEADER, "notes"])
    result = read_cards("\n".join(map("\t".join, rows)))
    said = str(result.drafts) + str(told(result))
    assert result.faults or all(cell in said for row in rows for cell in row if cell.startswith("x"))


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Level", ["18"]),
        ("Ab", ["4", "", "12", "any"]),
        ("Age limit for Gran", ["3"]),
        ("Adults only?", ["x", ""]),
        ("Notes", ["from Gran", "funny", "18+"]),
        ("Für wen", ["Kinder", "Erwachsene"]),
        ("", ["6", "18"]),
    ],
)
def test_a_column_that_looks_like_ages_stops_the_import_until_it_is_dismissed(title, cells):
    name = title or "D"
    assert faults_in(with_column(title, cells)) == [(1, name, Cause.LIKE_AGES)]
    dismissed = with_column(title, cells, ignored=[name.upper()])
    assert set(ages_in(dismissed)) == {4}
    assert [each.column for each in dismissed.unused] == [name]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Nr.", ["7", "19"]),
        ("", list("123456")),
        ("Year", ["2024"]),
        ("Stars", ["1", "3"]),
        ("Language", ["en"]),
        ("Age of author", [""]),
    ],
)
def test_other_columns_raise_no_question(title, cells):
    assert set(ages_in(with_column(title, cells))) == {4}


def test_a_column_that_is_assigned_gives_the_ages():
    assert ages_in(with_column("Level", ["18", ""], ages=["level"])) == [18, 4]
    assert ages_in(with_column("", ["18"], ages=["D"])) == [18]
    workbook = saved(book_of(Cards=[(*HEADER, "Age", "Level"), (*CARDS[0], 6, 18)]))
    result = read_cards(workbook, ColumnChoices(ages=["Level"], ignored=["Age"]))
    assert (ages_in(result), told(result)) == ([18], ["Column “Age”: Not used: “6”"])


@pytest.mark.parametrize("mistyped", ["Levle", "Z"])
def test_ages_are_not_taken_from_a_column_that_is_not_there(mistyped):
    assert faults_in(with_column("Level", ["2"], ages=[mistyped])) == [(None, mistyped, Cause.NO_SUCH_COLUMN)]

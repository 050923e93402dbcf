import subprocess
import sys
from io import BytesIO

from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from ghostroom_dashboard.cards.files import read_cards, write_csv, write_xlsx
from ghostroom_dashboard.cards.files.workbook import read_workbook
from ghostroom_shared.contracts.drafts import Draft, clean_text
from ghostroom_shared.contracts.values import LANGUAGES

SCRAPS = st.sampled_from([*"=+-@',;|\" <&ü👻", "_x0041_", "007", "---", "```", "1/2"])
TEXTS = (
    st.lists(SCRAPS | st.text(max_size=4), min_size=1, max_size=5).map("".join).map(clean_text).filter(bool)
)
PARTS = {"truth": TEXTS, "dare": TEXTS, "penalty": TEXTS}
DRAFTS = st.builds(
    Draft,
    **PARTS,
    from_age=st.just(4) | st.integers(4, 120),
    translations=st.dictionaries(st.sampled_from(LANGUAGES), st.fixed_dictionaries(PARTS)),
)
RISKY = Draft(truth="=1+1", dare="#N/A", penalty="Grüß, dich")


@settings(max_examples=60)
@given(st.lists(DRAFTS, min_size=1, max_size=4), st.booleans())
def test_csv_reads_back_as_the_same_cards(cards, mark):
    assert [row.card for row in read_cards(write_csv(cards, byte_order_mark=mark)).rows] == cards


@settings(max_examples=25)
@given(st.lists(DRAFTS, min_size=1, max_size=4))
def test_a_workbook_reads_back_as_the_same_cards(cards):
    assert [row.card for row in read_workbook(write_xlsx(cards)).rows] == cards


def test_plain_cards_make_three_columns_in_which_nothing_is_a_formula():
    assert write_csv([RISKY]).decode() == 'truth,dare,penalty\r\n\'=1+1,#N/A,"Grüß, dich"\r\n'
    assert write_csv([], byte_order_mark=True) == b"\xef\xbb\xbftruth,dare,penalty\r\n"


def test_age_and_translations_follow_the_three_columns():
    card = RISKY.but(from_age=8, translations={"de": RISKY})
    assert write_csv([card]).startswith(b"truth,dare,penalty,from_age,truth_de,dare_de,penalty_de\r\n")


def test_every_text_in_a_workbook_is_a_string():
    cells = load_workbook(BytesIO(write_xlsx([RISKY]))).active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("#N/A", "s"),
        ("Grüß, dich", "s"),
    ]


def test_the_dashboard_starts_without_openpyxl():
    script = "import sys, ghostroom_dashboard.cards.files; print('openpyxl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"

"""The cells of a row beside its texts: a card's ages, whether it is done standing, and its pictures."""

import re
from collections.abc import Mapping

from ghostroom_dashboard.cards.files.columns import (
    AGE,
    LAST_AGE,
    PICTURES,
    STANDING,
    read_age,
    read_last_age,
)
from ghostroom_dashboard.cards.files.report import Cause
from ghostroom_dashboard.cards.pictures import picture_url
from ghostroom_shared.contracts.cards import MIN_AGE

ANSWERS = dict.fromkeys(("yes", "y", "ja", "j", "x", "true", "wahr", "1", "✓"), True) | dict.fromkeys(
    ("no", "n", "nein", "false", "falsch", "0", "-", "–", ""), False
)
UP_TO = re.compile(r"^(?:up to|to|until|max\.?|bis|<=|≤) ?", re.IGNORECASE)


def read_details(cells: Mapping[str, str]) -> tuple[dict[str, object], dict[str, Cause]]:
    """A draft's fields, and the faults, both by the name of the column.

    A card that the pack has keeps whatever the fields leave out: a missing column, or an empty first age.
    """
    fields: dict[str, object] = {}
    faults: dict[str, Cause] = {}
    first, last = read_age(cells.get(AGE, "")), read_last_age(cells.get(AGE, ""))
    if cells.get(AGE):
        fields[AGE] = first
    if not first:
        faults[AGE] = Cause.NO_AGE
    if re.search(r"\d", written := UP_TO.sub("", cells.get(LAST_AGE, ""))):
        last = read_last_age(written) or read_age(written)
    if not read_age(written):
        faults[LAST_AGE] = Cause.NO_AGE
    elif last and last < (first or MIN_AGE):
        faults[LAST_AGE if written else AGE] = Cause.AGES_REVERSED
    if last or LAST_AGE in cells:
        fields[LAST_AGE] = last
    if STANDING in cells:
        fields[STANDING] = ANSWERS.get(cells[STANDING].casefold())
        if fields[STANDING] is None:
            faults[STANDING] = Cause.NO_ANSWER
    for name in cells.keys() & PICTURES:
        fields[name] = cells[name] or None
        if cells[name] and not picture_url(cells[name]):
            faults[name] = Cause.NO_PICTURE
    return fields, faults

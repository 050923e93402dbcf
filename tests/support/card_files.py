"""Three cards, and what a reading has to say."""

HEADER = ("truth", "dare", "penalty")
CARDS = [
    ("Worüber lachst du?", "Moo, then baa.", "Hum; then bow."),
    ("Who’s the best snorer?", 'Say "boo" three ways.', "Sag „Spaß“ – für 1 €."),
    ("Where do socks go?", "Sing to a potato.", "Be a statue."),
]


def cards_in(reading):
    assert [fault.explain("en") for fault in reading.faults] == []
    return [(row.card.truth, row.card.dare, row.card.penalty) for row in reading.rows]


def faults_in(reading):
    return [(fault.row, fault.column, fault.cause) for fault in reading.faults]


def refusal_of(reading):
    (fault,) = reading.faults
    assert (reading.rows, fault.row) == ((), None)
    return fault.cause

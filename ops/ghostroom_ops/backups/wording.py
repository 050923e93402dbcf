"""A page shows a refusal's reason, translated. The terminal adds what was being done, and the detail."""

from collections.abc import Iterator
from contextlib import contextmanager

from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.problems import Problem

LONGEST_DETAIL = 120


@contextmanager
def for_the_terminal(failure: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        what, semicolon, remedy = str(refusal).removesuffix(".").partition(";")
        if cause := refusal.__cause__:
            detail = getattr(cause, "strerror", None) or str(cause)  # it may quote a foreign file
            what += f" ({''.join(filter(str.isprintable, detail))[:LONGEST_DETAIL]})"
        raise Problem(f"{failure}: {what[0].lower()}{what[1:]}{semicolon}{remedy}.") from None

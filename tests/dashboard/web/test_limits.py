"""The manual's table of limits."""

from ghostroom_dashboard.play.taps import FROM_PAGE
from ghostroom_dashboard.speech.cache import MOST_BYTES
from ghostroom_dashboard.speech.speaker import MOST_WAITING
from ghostroom_dashboard.web import limits
from ghostroom_dashboard.web.page_socket import OUTBOX
from ghostroom_rules import service as rules
from ghostroom_shared.rate_limits import WARNINGS
from tests.support.processes import PROJECT


def test_the_manual_states_every_limit_as_it_is():
    tokens, names = limits.TOKENS_OF_AN_ADDRESS, limits.NEW_PROFILES_OF_AN_ADDRESS
    guesses = limits.WRONG_TABLES_OF_AN_ADDRESS
    own, together = limits.CHEERS_OF_A_PERSON, limits.CHEERS_OF_A_TABLE
    page = (PROJECT / "docs" / "installing" / "security.md").read_text().partition("## Limits")[2]
    assert [row.split(" | ")[1] for row in page.splitlines() if row.startswith("| ")][2:] == [
        f"{limits.LONGEST_HEAD // limits.KIB} KiB; {limits.HEAD_SECONDS} s",
        f"{limits.LONGEST_FORM // limits.KIB} KiB",
        f"{limits.LARGEST_BODY // limits.MIB} MiB; a backup {limits.LARGEST_BACKUP // limits.GIB} GiB",
        f"{FROM_PAGE.limit // limits.KIB} KiB; {limits.LONGEST_MESSAGE // limits.KIB} KiB",
        f"{limits.CONNECTIONS}; {limits.CONNECTIONS_OF_AN_ADDRESS} an address",
        f"{limits.STALL_SECONDS} s",
        f"{tokens.at_once:,} at once, then {tokens.per_second} a second",
        f"a request {limits.TOKENS_A_REQUEST}; a socket message 1; "
        f"{limits.HTTP_BYTES_A_TOKEN // limits.KIB} KiB of HTTP or "
        f"{limits.SOCKET_BYTES_A_TOKEN} bytes on a socket 1",
        f"{limits.WAITING_COMMANDS}",
        f"{OUTBOX}",
        f"{limits.TABLES}; {limits.TABLES_OF_AN_ADDRESS} an address",
        f"{limits.ABANDONED_SECONDS // 3600} hours",
        f"{guesses.at_once}, then one in {1 / guesses.per_second / 60:g} minutes",
        f"{limits.FAMILY_BROWSERS:,}",
        f"{names.at_once} an address, then {names.per_second * 3600:g} an hour; {limits.PROFILES:,} in all",
        f"{limits.SPECTATORS}",
        f"{own.at_once} at once, then {own.per_second} a second; "
        f"{together.at_once}, then {together.per_second} a second at a table",
        f"{MOST_WAITING}; {limits.WAITING_LINES} an address",
        f"{MOST_BYTES // limits.MIB} MiB",
        f"{limits.ADMITTED}",
        f"{WARNINGS.at_once} at once, then one a minute",
    ]
    assert limits.TABLES == rules.MAX_TABLES

"""What `ghostroom_ops` may use of the dashboard, whether or not the service is running."""

import shlex
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from socket import socket
from typing import Any, Literal

from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from pydantic import ValidationError
from sqlalchemy import Connection, Engine, delete, func, insert, select, update

from ghostroom_dashboard.auth.codes import offer_code, reset_pin
from ghostroom_dashboard.auth.pin import Pin
from ghostroom_dashboard.cards.files.columns import ColumnChoices
from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.files.report import LARGEST_FILE, Cause, FileReport
from ghostroom_dashboard.cards.files.writer import write_csv, write_listing
from ghostroom_dashboard.devices import update_words
from ghostroom_dashboard.history.exports import export
from ghostroom_dashboard.history.filters import Filter
from ghostroom_dashboard.history.repository import History
from ghostroom_dashboard.players.profiles import Profiles
from ghostroom_dashboard.schema import household, pin, players, schema, seats
from ghostroom_dashboard.speech.cache import FOLDER, SpeechCache
from ghostroom_dashboard.store import Store
from ghostroom_dashboard.system.doctor import Installation, diagnose
from ghostroom_dashboard.system.health import HealthReport
from ghostroom_dashboard.web.room_settings import RoomSettings
from ghostroom_shared.clock import LoopClock
from ghostroom_shared.contracts.cards import Audience
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.library import Draft, LibraryCard
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import Setup
from ghostroom_shared.contracts.units import UnitState
from ghostroom_shared.contracts.updates import ReleaseLabel, UpdateAttempt
from ghostroom_shared.contracts.values import Language
from ghostroom_shared.errors import Problem, first_error
from ghostroom_shared.runtime.settings import Settings

# The tables that a repair takes from a backup.
NOT_IN_THE_LOG = (
    "players",
    "pin",
    "household",
    "hosts",
    "claims",
    "trusted",
    "spectators",
    "family_browsers",
)
# Who may do what does not go back in time, so a restore keeps these if the room has a PIN.
ACCESS_TABLES = ("admitted", "wrong_tries", "family_browsers")
KEPT_BY_A_RESTORE = ("pin", "household", *ACCESS_TABLES)

Tables = Mapping[str, Sequence[Mapping[str, Any]]]  # rows by table, of a file of any release


# The PIN


def setup_code(database: Engine) -> tuple[str | None, bool]:
    """The one-time code, while there is no PIN, and whether the room has yet to be set up."""
    return offer_code(database), not RoomSettings(database).current.is_set_up


def remove_pin(database: Engine) -> str:
    """Returns the one-time code that sets a new one."""
    return reset_pin(database)


async def set_first_pin(database: Engine, digits: str) -> None:
    await Pin(database, LoopClock()).set_first("no browser", digits)


# Players and their history


class Roster:
    """The players' profiles, for a made-up family."""

    def __init__(self, database: Engine) -> None:
        self._profiles = Profiles(database)

    def add(self, name: str, guest: bool, language: Language, avatar: str | None, age: int | None) -> str:
        """Returns the player's id."""
        player = self._profiles.add(name, guest, language, age=age)
        self._profiles.change(player, avatar=avatar)
        return player

    def regulars(self, language: Language) -> list[str]:
        return [regular.id for regular in self._profiles.regulars() if regular.language == language]

    def audience(self, setup: Setup) -> Audience:
        return self._profiles.audience(setup)


class StoredHistory(History):
    """The finished games, read straight from the file."""

    def __init__(self, database: Engine) -> None:
        super().__init__(database, Profiles(database))


def export_games(
    database: Engine, filters: Mapping[str, object], kind: Literal["jsonl", "csv"]
) -> Iterator[bytes]:
    """`filters` are named as in the API."""
    try:
        wanted = Filter.model_validate(filters)
    except ValidationError as error:
        raise Problem(f"That filter cannot be read ({first_error(error)}).") from None
    return export(StoredHistory(database), wanted, kind)


def apply_entries(store: Store, connection: Connection, entries: Iterable[LogEntry]) -> None:
    """As the service does when it follows the log. The caller moves the cursor and commits."""
    profiles = Profiles(store.database)
    games = History(store.database, profiles)
    for entry in entries:
        games.apply(connection, entry)
        profiles.apply(connection, entry)


# Card files


def read_card_file(file: Path, age_columns: Sequence[str] = (), ignored: Sequence[str] = ()) -> FileReport:
    """Raises a `Problem` that lists all its faults, if it has any."""
    with file.open("rb") as opened:
        report = read_cards(opened.read(LARGEST_FILE + 1), ColumnChoices(ages=age_columns, ignored=ignored))
    lines = []
    for fault in report.faults:
        lines.append(fault.explain("en"))
        if fault.cause == Cause.LIKE_AGES:
            column = shlex.quote(fault.column)
            lines[-1] += f" Add --age-column {column} or --ignore-column {column}."
    if lines:
        raise Problem("\n".join([*lines, "Nothing has been imported."]))
    return report


def cards_as_csv(drafts: Iterable[Draft]) -> bytes:
    return write_csv(drafts)


def listing_as_csv(cards: Sequence[LibraryCard]) -> bytes:
    return write_listing(cards)


# Devices, in the words of the Devices page


def describe_release(release: ReleaseLabel) -> str:
    return update_words.name_of(release)


def describe_attempt(attempt: UpdateAttempt) -> str:
    return update_words.outcome_of(attempt)


def describe_progress(unit: UnitState) -> tuple[str, float]:
    """Of its open update: the words, and how far it has got from 0 to 1."""
    return update_words.progress_of(unit)


@asynccontextmanager
async def serving_tool_page(
    settings: Settings,
    listener: socket,
    folder: Path,
    name: str,
    render: Callable[[Environment], dict[str, str]],
    on_message: Callable[[bytes], None],
) -> AsyncIterator[Callable[[], None]]:
    """A live page in the room's look: `folder` has `templates/NAME.html`, and `static/` for `/NAME/`.

    `render` gives its regions, and `on_message` gets what its buttons send, or raises `Refused`.
    Yields the function that has the regions rendered again.
    """
    # Imported here because no other command should pay for the web server.
    from fastapi import WebSocket
    from fastapi.responses import HTMLResponse
    from fastapi.staticfiles import StaticFiles

    from ghostroom_dashboard.web import rendering
    from ghostroom_dashboard.web.app import serve_files
    from ghostroom_dashboard.web.page_socket import PageSocket, Ping
    from ghostroom_dashboard.web.security import SecuredApp
    from ghostroom_dashboard.web.server import serving

    loader = ChoiceLoader([FileSystemLoader(folder / "templates"), rendering.LOADER])
    templates, pages = rendering.environment.overlay(loader=loader), set[PageSocket]()
    app = SecuredApp(settings, openapi_url=None)
    serve_files(app)
    app.mount(f"/{name}", StaticFiles(directory=folder / "static"))

    @app.get("/")
    async def show() -> HTMLResponse:
        return HTMLResponse(templates.get_template(f"{name}.html").render())

    @app.websocket("/")
    async def connect(connection: WebSocket) -> None:
        def handle(payload: bytes) -> None:
            with suppress(ValidationError):
                Ping.model_validate_json(payload)
                return page.send({"pong": True})
            try:
                on_message(payload)
            except Refused as refusal:
                page.notify(str(refusal))

        pages.add(page := PageSocket())
        try:
            await page.serve(connection, handle, lambda: render(templates))
        finally:
            pages.remove(page)

    def refresh() -> None:
        for page in pages:
            page.outdate()

    async with serving(app, listener):
        yield refresh


# Health


def health_report(find_room: Callable[[], Installation], warnings: Sequence[str]) -> HealthReport:
    """`find_room` loads the settings, which may be wrong. `warnings` are of misspelt ones."""
    return diagnose(find_room, warnings)


# Restore and repair


def clear_speech(data_dir: Path) -> None:
    """The cached lines may say names that a restored room does not know."""
    SpeechCache(data_dir / FOLDER).clear()


def after_restore(database: Engine, replaced: Tables, backups_pin: str | None, keeps_code: bool) -> None:
    """Carries over what stays of the `replaced` room: as many of `KEPT_BY_A_RESTORE` as could be read.

    The room's PIN stays. If it has none, a backup of release 0.1.0 may bring one.
    """
    Profiles(database)  # which the service reads at its start, so a file that would stop it raises here
    RoomSettings(database)
    old_pin, old_settings = (next(iter(replaced.get(table, ())), {}) for table in ("pin", "household"))
    pin_hash = old_pin.get("pin_hash") or backups_pin
    code_hash = old_pin.get("code_hash") if keeps_code and not pin_hash else None
    with database.begin() as connection:
        connection.execute(select(pin.c.id)).one()
        connection.execute(update(pin).values(pin_hash=pin_hash, code_hash=code_hash))
        for table in (schema.tables[name] for name in ACCESS_TABLES if name in replaced):
            if old_pin.get("pin_hash"):
                connection.execute(delete(table))
                for row in replaced[table.name]:
                    connection.execute(insert(table), {key: row[key] for key in row if key in table.c})
        # A parent who restores from the wizard has chosen a language there.
        unchosen = household.c.language.is_(None)
        connection.execute(update(household).where(unchosen).values(language=old_settings.get("language")))
        # A room that is in use is not new, so its TV shows nobody the code that sets a PIN.
        has_players = connection.scalar(select(func.count()).select_from(players))
        if has_players or old_settings.get("is_set_up") or old_settings.get("step"):
            connection.execute(update(household).values(is_set_up=True, step=None))


def after_repair(database: Engine, pin_hash: str | None) -> bool:
    """`pin_hash` is from the damaged file, since no backup has it. Returns whether the room has a PIN."""
    kept = update(pin).values(pin_hash=func.coalesce(pin_hash, pin.c.pin_hash), code_hash=None)
    with database.begin() as connection:
        return bool(connection.scalar(kept.returning(pin.c.pin_hash)))


def add_missing_profiles(database: Engine, seated: Collection[str]) -> int:
    """Calls those who have played most Player 1 and so on. Whoever has played only once becomes a guest."""
    people = ~seats.c.bot & ~seats.c.forgotten
    with database.begin() as connection:
        played = connection.execute(
            select(seats.c.player, func.count()).where(people).group_by(seats.c.player)
        )
        games = Counter(dict(played.all()))
        games.update(dict.fromkeys(seated, 0))
        known = set(connection.scalars(select(players.c.id)))
        missing = [player for player, _ in games.most_common() if player not in known]
        for number, player in enumerate(missing, 1):
            is_guest = games[player] < 2 and player not in seated
            connection.execute(insert(players).values(id=player, name=f"Player {number}", guest=is_guest))
        if missing:  # the room is in use, so its TV must not offer the first PIN to whoever sees it
            connection.execute(update(household).values(is_set_up=True))
    return len(missing)

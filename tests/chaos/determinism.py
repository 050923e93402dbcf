"""What is patched so that a seed fixes everything and costs little."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from sqlalchemy import Engine, create_engine
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from ghostroom_bridge.updates.release import built_in
from ghostroom_deck.games import grab
from ghostroom_shared.contracts.topics import Topic
from ghostroom_shared.messaging.bus import Bus, read
from ghostroom_shared.runtime.service import ServiceContext
from ghostroom_shared.runtime.settings import Settings
from tests.chaos.faulty_room import FaultyRoom
from tests.support.network import FakeClock, Network
from tests.support.services import SERVICES

MEMORY = Path("/dev/shm")  # where there is one, a commit waits for no disk

_built_in = cache(built_in)


class Statements(dict[Any, Any]):
    """Compiled SQL that outlives its engine, whose dialect is the first part of a key."""

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(key[1:], default)

    def __setitem__(self, key: Any, statement: Any) -> None:
        super().__setitem__(key[1:], statement)


_statements = Statements()


@contextmanager
def fresh_folder() -> Iterator[Settings]:
    with _folder() as settings:
        for name, content in _empty_databases().items():
            (settings.data_dir / name).write_bytes(content)
        yield settings


@contextmanager
def patched(room: FaultyRoom, luck: Random) -> Iterator[None]:
    """A dead service's files stay open until the end, since closing them would be tidying up."""
    parsed: dict[tuple[str, bytes], object] = {}

    def read_once(topic: Topic[Any], payload: bytes) -> object:
        if (key := (topic.name, payload)) not in parsed:
            parsed[key] = read(topic, payload)
        return parsed[key]

    with ExitStack() as stack:

        def engine(*arguments: Any, **options: Any) -> Engine:
            made = create_engine(*arguments, **options)
            made.update_execution_options(compiled_cache=_statements)
            stack.callback(made.dispose)
            return made

        def commit(_: object, connection: Any) -> None:
            room.commit(connection.commit)

        stack.enter_context(_seeded_secrets(luck))
        stack.enter_context(patch("ghostroom_shared.storage.database.create_engine", engine))
        stack.enter_context(patch("ghostroom_bridge.updates.store.built_in", _built_in))
        stack.enter_context(
            patch("ghostroom_bridge.hardware.registry.STATUS_SECONDS", 60)
        )  # there is no hardware
        stack.enter_context(patch("ghostroom_dashboard.auth.pin.Pin.is_set", False))  # nor a PIN
        stack.enter_context(
            patch("ghostroom_shared.storage.database._migrate", lambda *_: None)
        )  # done beforehand
        # A process draws this once, which would shift the luck of only its first seed.
        stack.enter_context(patch("ghostroom_dashboard.speech.urls._key", lambda: b"key"))
        stack.enter_context(patch("ghostroom_shared.messaging.bus.read", read_once))
        stack.enter_context(patch.object(SQLiteDialect_pysqlite, "do_commit", commit))
        yield


@contextmanager
def short_games(luck: Random) -> Iterator[dict[str, int]]:
    """The same rules with fewer cards, so that a seed meets deals, reshuffles and endings. Gives each goal.

    And with fewer probes of a screen's clock, which would otherwise be most of what is said.
    """
    to_win, action_cards = luck.choice(((1, 4), (1, 4), (2, 10)))
    some = luck.sample(grab.deck(), luck.randint(2, 4))
    with (
        patch("ghostroom_rules.games.finger.CARDS_TO_WIN", to_win),  # for the size of the deck
        patch("ghostroom_deck.games.finger.DECK_SIZE", action_cards),
        patch("ghostroom_deck.games.finger.FEWEST_CARDS", action_cards),
        patch.object(grab, "deck", lambda: some),
        patch("ghostroom_bridge.connected_devices.SAMPLES", 3),
    ):
        yield {"finger": to_win, "grab": luck.randint(2, len(some))}


def _seeded_secrets(luck: Random) -> Any:
    return patch.multiple(secrets, token_bytes=luck.randbytes, choice=luck.choice, randbelow=luck.randrange)


@contextmanager
def _folder() -> Iterator[Settings]:
    with TemporaryDirectory(prefix="ghostroom-", dir=MEMORY if MEMORY.is_dir() else None) as folder:
        yield _settings().model_copy(update={"data_dir": Path(folder)})


@cache
def _settings() -> Settings:
    """The defaults, whatever the environment says."""
    return Settings.model_construct(host="127.0.0.1")


@cache
def _empty_databases() -> dict[str, bytes]:
    network = Network(FakeClock())
    with _folder() as settings, _seeded_secrets(Random(0)):
        for build in SERVICES.values():
            plug = network.plug()
            build(ServiceContext(settings, Bus(plug), plug)).close()
        return {file.name: file.read_bytes() for file in settings.data_dir.iterdir() if file.is_file()}

"""The first half of a restore: unpacks, checks and migrates a backup in a draft folder.

Whatever could stop a service is found here, while the backup can still be refused. `swap.py` does the rest.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from ghostroom_bridge import admin as bridge
from ghostroom_dashboard import admin as dashboard
from ghostroom_deck import admin as deck
from ghostroom_ops.data import archive
from ghostroom_ops.data.backup import space_for_a_backup
from ghostroom_ops.data.databases import (
    InvalidData,
    database_file,
    errors_as_invalid_data,
    open_store,
    query_value,
    revisions_of,
    rows_of,
)
from ghostroom_ops.data.disk import disk_errors_as_refusals, is_lack_of_space, require_space, temporary_folder
from ghostroom_ops.data.integrity import position_in, validate_room
from ghostroom_ops.data.redaction import Forgotten, forgotten_in, redact
from ghostroom_ops.data.swap import WAITING, without_restore
from ghostroom_rules import admin as rules
from ghostroom_shared.contracts.values import FOLLOWERS, ServiceName
from ghostroom_shared.runtime.network import DEVICE_PORT_FILE

_migrating = Lock()  # Alembic keeps its connection in a global


@contextmanager
def prepared_draft(
    file: Path, data_dir: Path, keeps_code: bool = False
) -> Iterator[tuple[Path, archive.Manifest]]:
    """Yields a draft for `swap.stage`, and what it holds. `keeps_code` keeps the one-time code valid."""
    with disk_errors_as_refusals():
        manifest = archive.manifest_of(file)
        space = manifest.size
        if data_dir.exists():
            with without_restore(data_dir):
                space += space_for_a_backup(data_dir)
        # A new data folder is not made for a file that is then refused.
        near = next(each for each in (data_dir / "_").resolve().parents if each.exists())
        require_space(near, space)
        with temporary_folder(near) as folder:
            room = folder / "prepared" / WAITING
            room.parent.mkdir(mode=0o700)
            room.mkdir(mode=0o700)
            archive.unpack(file, manifest, room)
            try:
                if validate_room(room) != (manifest.revisions, manifest.counts):
                    raise InvalidData("it does not hold what it says it does")
                _migrate(room, manifest, data_dir, keeps_code)
                if any(each != revisions_of(service)[-1] for service, each in manifest.revisions.items()):
                    validate_room(room)  # only now can their tables be compared with ours
                with _store("deck", room) as store:
                    deck.verify(store.database)
            except InvalidData as error:
                raise archive.damaged() from error
            if manifest.device_port:
                (room / DEVICE_PORT_FILE).write_text(f"{manifest.device_port}\n")
            players = query_value("dashboard", room, "SELECT count(*) FROM players")  # less the forgotten
            yield room.parent, manifest.but(counts=manifest.counts.but(players=players))


def _migrate(room: Path, manifest: archive.Manifest, data_dir: Path, keeps_code: bool) -> None:
    """Brings each file up to date, and carries over what stays of the room in `data_dir`."""
    replaced, forgotten = {}, Forgotten()
    if data_dir.exists():
        with without_restore(data_dir):  # even reading makes journals, which would upset another's swap
            replaced = rows_of("dashboard", data_dir, dashboard.KEPT_BY_A_RESTORE)
            forgotten = forgotten_in(data_dir)
    backups_pin = query_value("dashboard", room, "SELECT pin_hash FROM pin")
    with errors_as_invalid_data("dashboard"):
        removed = redact(database_file("dashboard", room), forgotten.players)
    if forgotten.players:
        forgotten.save(room)
    with _store("rules", room) as store:
        epochs = rules.renew_epoch(store)
    with _store("bridge", room) as store:
        bridge.after_restore(store, *epochs)
    for service in ("deck", "scoring"):
        with _store(service, room):
            pass
    with _store("dashboard", room) as store:
        dashboard.after_restore(store.database, replaced, backups_pin, keeps_code)
    with _store("rules", room) as store:
        for player in (*manifest.forgotten, *removed):
            rules.forget_player(store, player)
        for _ in rules.read_log(store, after=min(position_in(each, room) or 0 for each in FOLLOWERS)):
            pass  # an entry that a follower could not read would stop it for good


@contextmanager
def _store(service: ServiceName, folder: Path) -> Iterator[Any]:
    database_file(service, folder).touch(mode=0o600)
    try:
        with _migrating, open_store(service, folder) as store:
            yield store
    except Exception as error:  # the services trust their files, so a strange row may raise anything
        if is_lack_of_space(error):
            raise OSError from error
        raise InvalidData(f"{service}.db holds something that its service cannot read") from error

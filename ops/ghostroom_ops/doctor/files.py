"""The room's files, read as they are. On the page, only each service's own word tells of them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.findings import Verdict, hint, ok, problem
from ghostroom_dashboard.health.folder import LATEST_GAMES
from ghostroom_dashboard.health.services import damaged
from ghostroom_ops.backups import is_staged
from ghostroom_ops.data_folder.checkup import misfits_in
from ghostroom_ops.data_folder.databases import column_in, file_of, files_in
from ghostroom_ops.data_folder.marks import has_format, is_awaited, must_know_format
from ghostroom_ops.data_folder.soundness import Finding, examine
from ghostroom_shared.contracts.values import FOLLOWERS, SERVICES, ServiceName
from ghostroom_shared.disk import damage_note
from ghostroom_shared.problems import Problem

NEWER = "Upgrade Ghostroom. This version leaves the files as they are."


def files(case: Case) -> Iterator[Verdict]:
    folder = case.settings.data_dir
    if is_staged(folder):
        yield hint("restoring", "A restore is under way.", "It finishes as soon as the room is open.")
    elif not (files_in(folder) or has_format(folder)):
        yield hint(
            "no_room",
            f"No room has been opened in {folder} yet.",
            "If yours is elsewhere, name its folder with `--data-dir`.",
        )
    else:
        yield from list(_faults(case, folder)) or [ok("files_sound", "The room’s files are in order.")]


def _faults(case: Case, folder: Path) -> Iterator[Verdict]:
    try:
        must_know_format(folder)
    except Problem:
        yield problem("newer", f"{folder} was written by a newer Ghostroom.", NEWER)
        return
    findings = {service: _examined(service, folder) for service in SERVICES}
    for service, finding in findings.items():
        name = file_of(service, folder).name
        if finding.state == "newer":
            yield problem("newer", f"{name} was written by a newer Ghostroom.", NEWER)
        elif finding.state == "damaged":
            yield damaged(case, service, f"The file {name} is damaged ({finding.detail}).")
        elif finding.state == "absent" and has_format(folder) and not is_awaited(service, folder):
            yield damaged(case, service, f"The file {name} {finding.detail}.")
    if unread := [f"{service}.db" for service, finding in findings.items() if finding.state == "unreadable"]:
        yield hint(
            "files_unread",
            f"{', '.join(unread)} could not be checked.",
            "Even reading them takes a little space, and leave to write to the folder.",
        )
    if findings["rules"].state == "sound":
        sound = [follower for follower in FOLLOWERS if findings[follower].state == "sound"]
        for follower, misfit in misfits_in(folder, sound).items():
            yield damaged(case, follower, f"The file {follower}.db {misfit}.")


def _examined(service: ServiceName, folder: Path) -> Finding:
    if damage_note(file_of(service, folder)).exists():  # reading all of it again would take long
        return Finding("damaged", "so it was found in play")
    return examine(service, folder, "quick")


def latest_games(data_dir: Path) -> list[datetime]:
    with suppress(ValueError, TypeError):
        return list(map(datetime.fromisoformat, column_in("dashboard", data_dir, LATEST_GAMES)))
    return []


def devices_set_up(data_dir: Path) -> int:
    return len(column_in("bridge", data_dir, "SELECT unit FROM accounts"))

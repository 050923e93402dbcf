"""The disk, and the backups on it."""

from collections.abc import Iterator
from datetime import timedelta

from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.findings import Verdict, hint, ok, problem
from ghostroom_dashboard.pages.languages import translate_reason

FULL_BYTES = 16 * 2**20
LOW_BYTES = 300 * 2**20  # automatic backups stop a little below this
OVERDUE = timedelta(days=1)


def disk(case: Case) -> Iterator[Verdict]:
    _, folder = case.gettext, case.folder
    named = {"folder": case.settings.data_dir, "free": case.size(folder.free), "size": case.size(folder.size)}
    make_space = _("Delete files that you do not need from that disk, but none of the room’s own.")
    if folder.is_read_only:
        yield problem(
            "read_only",
            _("The disk of %(folder)s can only be read, so nothing is saved.") % named,
            _("Its SD card or disk may be failing. Copy that folder to another, then restart the computer."),
        )
    elif not folder.may_write:
        yield problem(
            "not_writable",
            _("Ghostroom may not write to %(folder)s.") % named,
            _("Make it a folder that belongs to the user who opens the room, or choose another."),
        )
    elif folder.free < FULL_BYTES:
        yield problem("disk_full", _("The disk of %(folder)s is full (%(free)s free).") % named, make_space)
    elif folder.free < LOW_BYTES + 2 * folder.databases:
        yield hint(
            "disk_low", _("The disk of %(folder)s is nearly full (%(free)s free).") % named, make_space
        )
    else:
        yield ok("disk_space", _("%(free)s are free. The room takes %(size)s in %(folder)s.") % named)


def backups(case: Case) -> Iterator[Verdict]:
    _, remedy, last, minutes = case.gettext, case.remedy, case.last_backup, case.outlook.backup_minutes
    watch = case.heard if case.heard and case.heard.is_up("scoring") else None  # whose process takes them
    failure = watch.last("scoring").backup_failure if watch else None
    unsaved = min((game for game in case.games if not last or game > last), default=case.now)
    by_hand = _("Take one now on the Backups page, and download it.")
    if failure is not None:
        why = translate_reason(failure, case.language) if failure else remedy.log("scoring")
        yield problem(
            "backup_failed",
            _("The last automatic backup failed."),
            f"{why} {_('The room tries again by itself.')}",
        )
    elif not minutes:
        yield hint(
            "backups_off",
            _("Automatic backups are switched off."),
            f"{_('To have them, leave out `GHOSTROOM_BACKUP_MINUTES`.')} {remedy.settings()}",
        )
    elif (case.now - unsaved) > max(OVERDUE, timedelta(minutes=3 * minutes)):
        text = _("No backup holds the games since %(time)s.") % {"time": case.in_words(unsaved)}
        if watch and watch.running_seconds("scoring") > minutes * 60:
            yield problem("backup_overdue", text, f"{by_hand} {remedy.log('scoring')}")
        else:  # the room has not had the time
            yield hint("backup_overdue", text, _("Leave the room open for a while, and it takes one."))
    elif last:
        yield ok("backed_up", _("The newest backup is of %(time)s.") % {"time": case.in_words(last)})
    else:
        yield ok("no_backup_yet", _("There is no backup yet. An open room takes them by itself."))

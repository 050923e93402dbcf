"""The sentences of a remedy that depend on how the room was installed."""

import shlex
from collections.abc import Callable

from platformdirs import user_data_path

from ghostroom_shared.settings import Settings


class Remedies:
    def __init__(self, settings: Settings, gettext: Callable[[str], str]) -> None:
        self._how, self._folder, self._ = settings.installed_by, settings.data_dir, gettext

    def command(self, words: str) -> str:
        """One of Ghostroom's own, for this room."""
        if self._how == "compose":
            return f"docker compose run --rm ghostroom {words}"
        if self._how == "installer":
            return f"sudo ghostroom {words}"
        is_usual = self._folder == user_data_path("ghostroom")
        return f"ghostroom {words}" + ("" if is_usual else f" --data-dir {shlex.quote(str(self._folder))}")

    def open(self) -> str:
        command = self._either("docker compose up -d", "sudo systemctl start ghostroom") or self.command(
            "play"
        )
        return self._("Open the room with `%(command)s`.") % {"command": command}

    def close(self) -> str:
        if command := self._either("docker compose stop", "sudo systemctl stop ghostroom"):
            return self._("Close the room with `%(command)s`.") % {"command": command}
        return self._("Close the room with Ctrl-C, if it is open.")

    def reopen(self) -> str:
        # A container that is only restarted keeps its old settings.
        if command := self._either(
            "docker compose up -d --force-recreate", "sudo systemctl restart ghostroom"
        ):
            return self._("Restart the room with `%(command)s`.") % {"command": command}
        return self._("Close the room with Ctrl-C and open it again.")

    def log(self, service: str = "") -> str:
        compose = f"docker compose logs --tail 50 {service}".strip()
        if command := self._either(compose, "sudo journalctl -u ghostroom -n 50"):
            return self._("The log says more: `%(command)s`.") % {"command": command}
        return self._("The terminal in which the room was opened says more.")

    def settings(self) -> str:
        if file := self._either(".env", "/etc/ghostroom/settings.env"):
            return f"{self._('The settings are in `%(file)s`.') % {'file': file}} {self.reopen()}"
        return self._("Settings are environment variables, and count from the next time that the room opens.")

    def _either(self, compose: str, installer: str) -> str | None:
        return {"compose": compose, "installer": installer, None: None}[self._how]

from typing import Literal, NamedTuple

from pydantic import Field

from ghostroom_dashboard.pages.languages import translatable
from ghostroom_shared.contracts.values import Value

Level = Literal["problem", "hint", "ok"]

AREAS = {
    "settings": translatable("Settings"),
    "services": translatable("Services"),
    "broker": translatable("Broker"),
    "lag": translatable("Lag"),
    "disk": translatable("Disk"),
    "backups": translatable("Backups"),
    "clock": translatable("Clock"),
    "voices": translatable("Voices"),
    "devices": translatable("Devices"),
    "network": translatable("Network"),
    "power": translatable("Power"),
    "home_assistant": "Home Assistant",
}


class Verdict(NamedTuple):
    level: Level
    code: str
    text: str
    remedy: str | None = None


def ok(code: str, text: str) -> Verdict:
    return Verdict("ok", code, text)


def hint(code: str, text: str, remedy: str) -> Verdict:
    """Worth knowing, but it may be as the family wants it, or pass by itself."""
    return Verdict("hint", code, text, remedy)


def problem(code: str, text: str, remedy: str) -> Verdict:
    return Verdict("problem", code, text, remedy)


class Finding(Value):
    area: str = Field(description=f"One of {', '.join(AREAS)}.")
    level: Level
    code: str = Field(description="Stays the same when the words change.")
    text: str
    remedy: str | None = Field(description="Of a problem or a hint. What is to be typed stands in backticks.")


class HealthReport(Value):
    healthy: bool = Field(description="No finding is a problem.")
    findings: tuple[Finding, ...]

    def at(self, level: Level) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == level]


def report_of(verdicts: dict[str, list[Verdict]]) -> HealthReport:
    findings = tuple(
        Finding(area=area, **verdict._asdict()) for area in AREAS for verdict in verdicts.get(area, ())
    )
    return HealthReport(healthy=all(each.level != "problem" for each in findings), findings=findings)

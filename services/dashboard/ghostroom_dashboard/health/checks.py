from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.devices import devices
from ghostroom_dashboard.health.findings import Verdict
from ghostroom_dashboard.health.home_assistant import home_assistant
from ghostroom_dashboard.health.machine import clock, network, power
from ghostroom_dashboard.health.services import broker, lag, services
from ghostroom_dashboard.health.storage import backups, disk
from ghostroom_dashboard.health.voices import voices

CHECKS = (services, broker, lag, disk, backups, clock, voices, devices, network, power, home_assistant)


def judge(case: Case) -> dict[str, list[Verdict]]:
    """By area, which is what its check is called."""
    return {check.__name__: list(check(case)) for check in CHECKS}

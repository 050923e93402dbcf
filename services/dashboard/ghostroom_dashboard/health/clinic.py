"""The dashboard's side: it watches all the time, and gathers the rest of a case when it is asked."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from sqlalchemy import Engine

from ghostroom_dashboard.backups.backups import Backups
from ghostroom_dashboard.devices.units import Units
from ghostroom_dashboard.health.case import Browser, Case, outlook_of
from ghostroom_dashboard.health.checks import judge
from ghostroom_dashboard.health.findings import HealthReport, report_of
from ghostroom_dashboard.health.folder import LATEST_GAMES, survey
from ghostroom_dashboard.health.watch import Watch
from ghostroom_dashboard.speech import espeak
from ghostroom_dashboard.speech.piper import Piper
from ghostroom_shared.broker_check import why_unusable
from ghostroom_shared.contracts.presence import Outlook
from ghostroom_shared.contracts.values import Language
from ghostroom_shared.disk import DiskTrouble
from ghostroom_shared.open_tables import OpenTables
from ghostroom_shared.process import Surroundings


class Clinic:
    def __init__(
        self,
        around: Surroundings,
        database: Engine,
        tables: OpenTables,
        units: Units,
        backups: Backups | None,
    ) -> None:
        self.pipers: Mapping[Language, Piper] = {}  # the web application's, once there is one
        self._settings, self._clock = around.settings, around.clock
        self._database, self._tables, self._units, self._backups = database, tables, units, backups
        self._watch = Watch(around.bus, around.clock, "dashboard")
        self._as_started = outlook_of(around.settings)
        self._asking: asyncio.Task[None] | None = None
        self._broker_fault: str | None = None
        around.vitals["outlook"] = self.outlook

    def outlook(self) -> Outlook:
        return self._as_started.but(
            restarts=self._watch.restarts(),
            has_espeak=bool(espeak.find()),
            pipers={language: piper.state for language, piper in self.pipers.items()},
        )

    async def report(self, language: Language, url: str, browser: Browser | None = None) -> HealthReport:
        now = self._clock.wall()
        folder = await asyncio.to_thread(survey, self._settings.data_dir)
        kept = await self._backups.kept() if self._backups else []
        case = Case(
            self._settings,
            self.outlook(),
            now,
            folder,
            games=self._latest_games(),
            last_backup=kept[0].taken if kept else None,
            watch=self._watch,
            broker_fault=self._diagnosis(),
            inventory=self._units.inventory if self._units.is_current else None,
            tables=self._tables.states,
            language=language,
            browser=browser,
            url=url,
        )
        return report_of(judge(case))

    def _latest_games(self) -> list[datetime]:
        with suppress(DiskTrouble, ValueError), self._database.connect() as connection:
            return list(map(datetime.fromisoformat, connection.exec_driver_sql(LATEST_GAMES).scalars()))
        return []  # the heartbeat tells of the damage

    def _diagnosis(self) -> str | None:
        """Asking the house's broker may take many seconds, so the answer is for a later report."""

        async def ask() -> None:
            self._broker_fault = await asyncio.to_thread(why_unusable, self._settings.broker_address)

        if self._watch.hears_itself or not self._settings.shares_broker:
            self._broker_fault = None
        elif not self._asking or self._asking.done():
            self._asking = asyncio.create_task(ask())
        return self._broker_fault

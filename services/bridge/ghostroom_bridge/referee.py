"""Answers a `Grab` prompt by running one race: glance, arm, flip, close, reports.

It establishes who touched what, and when. What that earns is for the rules service to decide.

The flip is named in each device's own clock, and devices stamp their touches, so the network's delays change
no order. Two things stay unfair. A phone's own delay from finger to event cannot be seen. And a script can
gain an edge: pages get the card `REVEAL_SECONDS` early, and may backdate a touch by `OLDEST_MS`, or by more
if they fake an outage.
"""

from contextlib import suppress

from ghostroom_bridge.connected_devices import ConnectedDevice, ConnectedDevices
from ghostroom_bridge.prompt_task import PromptTask
from ghostroom_bridge.race import Outages, Race
from ghostroom_bridge.store import Store
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.devices import (
    MAX_PRESSES,
    REVEAL_SECONDS,
    Arm,
    Close,
    Press,
    RaceShow,
    Report,
)
from ghostroom_shared.contracts.prompts import Grab, Grabbed
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.runtime.service import ServiceContext
from ghostroom_shared.storage.health import StorageError

GLANCE_SECONDS = 2.8  # at the previous card's outcome
PHOTO_FINISH_SECONDS = 4.5  # in its place
LEAD_SECONDS = 1.3  # from arming to the flip
QUICK_LEAD_SECONDS = 0.5  # at a quick table with a real pad; bots need none
REPORT_SECONDS = 1.5
OUTAGE_SECONDS = 8.0  # in its place, for a report that the race depends on: a pad redials after 6 s
OLDEST_MS = 1_500  # of a touch from a screen that was connected
STAMP_ERROR_MS = 20  # browsers coarsen their clocks
REARM_US = 1_000  # a smaller correction of the flip is finer than any device can act on
TICK_SECONDS = 0.25
FULL_DISK_SECONDS = 1.0


class Referee(PromptTask):
    def __init__(
        self, context: ServiceContext, store: Store, table: TableState, grab: Grab, devices: ConnectedDevices
    ) -> None:
        super().__init__(context, store, table)
        self._devices = devices
        self._now = context.clock.now
        self._orders = devices.orders
        self._quick = table.setup.quick
        self._race = Race(grab, context.chance.on("lots", table.position))
        self._outages = Outages(self._race)
        self._bots = set(table.setup.bots)
        self._flip: float | None = None
        self._closed: float | None = None
        self._armed_late: set[str] = set()
        self._arms: dict[str, Arm] = {}  # the latest that each device was given, by id
        self._refused: set[Press] = set()
        self._reported: dict[str, set[int]] = {}
        self._on_pads: dict[str, set[int]] = {}  # the seats that each real pad has yet to vouch for

        self.on_table(table)
        if store.has_begun(table.id, self.prompt):
            self._finish(Grabbed())  # interrupted: the card may have been seen, so the round is void
        elif grab.after_glance and not self._quick:
            self._schedule(PHOTO_FINISH_SECONDS if grab.after_photo_finish else GLANCE_SECONDS, self._begin)
        else:
            self._begin()

    def on_table(self, table: TableState) -> None:
        """T2: nobody waits for a player who has sat out since the card was drawn."""
        if table.game:
            self._race.playing = set(self._race.grab.seats) & set(table.game.playing)
        super().on_table(table)

    def on_echo(self, device: ConnectedDevice, stamp: int) -> None:
        if self.answer:
            return
        self._outages.on_echo(device, stamp)
        if device.session not in self._race.flips:
            self._advance()

    def on_press(self, device: ConnectedDevice, press: Press) -> None:
        self._must_be_armed(device)
        if self._race.has(press):
            raise Refused("duplicate", "That touch has already been counted.")
        try:
            self._add(device, press)
        except Refused:
            if len(self._refused) < MAX_PRESSES:
                self._refused.add(press)
            raise
        self._show_race()
        self._wait()

    def on_report(self, device: ConnectedDevice, report: Report) -> None:
        self._must_be_armed(device)
        if self._closed is None and not self._is_quick_bot(device):
            raise Refused("out_of_turn", "The race is still open.")
        if device.session in self._reported:
            raise Refused("duplicate", "That report has already been counted.")
        self._orders.withdraw(device.id, Arm, Close)
        seats = self._reported[device.session] = self._seats_of(device)
        news = [press for press in dict.fromkeys(report.presses) if not self._race.has(press)]
        # Nothing tells a touch that was lost from one that is backdated, so it neither wins nor loses.
        is_in_doubt = any(self._is_too_old(device, press) for press in set(news) - self._refused)
        for press in news:
            with suppress(Refused):
                self._add(device, press)
        is_whole = not (is_in_doubt or self._was_left_out(device, report))
        self._outages.on_report(device, seats, is_whole)
        # A seat whose touch could not be counted did not keep still either.
        unsure = {press.seat for press in news if not self._race.has(press)}
        vouched = seats - unsure - set(report.absent) if is_whole else set()
        self._race.confirm(vouched)
        self._on_pads.get(device.session, set()).difference_update(vouched)
        self._advance()

    def cancel(self) -> None:
        super().cancel()
        self._withdraw_orders()
        for device in self._devices.at(self._table.id):
            if device.boot and device.session in self._race.flips and device.session not in self._reported:
                # Or the pad would stay in this race for a long time, deaf to calibration and updates.
                close = Close(race=self.prompt, boot=device.boot)
                self._orders.give(device.id, close, seconds=OUTAGE_SECONDS)

    def _withdraw_orders(self) -> None:
        while self._arms:
            self._orders.withdraw(self._arms.popitem()[0], Arm, Close)

    def _begin(self) -> None:
        try:
            self._store.begin(self._table.id, self.prompt)
        except StorageError:
            self._schedule(FULL_DISK_SECONDS, self._begin)
            return
        has_pad = any(device.boot for device in self._devices.at(self._table.id))
        self._flip = self._now() + (LEAD_SECONDS if not self._quick else QUICK_LEAD_SECONDS if has_pad else 0)
        self._expect()
        self._advance()

    def _advance(self) -> None:
        if self._flip is None or self.answer:
            return
        now, race = self._now(), self._race
        if now < self._flip:
            self._expect()
        if self._closed is None and now >= self._flip + race.closes_at / 1000:
            self._closed = now
            race.close()
        devices = self._devices.at(self._table.id)
        if self._is_over(devices):
            self._answer()
            return
        self._show_race()
        for device in devices:
            if device.boot and self._closed is None:
                self._on_pads.setdefault(device.session, self._seats_of(device))
            self._devices.keep_time(device)
            if device.session not in self._reported:
                self._order(device, self._flip)
        self._wait()

    def _expect(self) -> None:
        """Whoever comes back after the flip may join in, but the card does not depend on them."""
        for device in self._devices.lately_at(self._table.id):
            self._outages.expect(device, self._seats_of(device) - (set() if device.boot else self._bots))

    def _answer(self) -> None:
        self._withdraw_orders()
        if cut_off := self._outages.cut_off:
            self._outages.give_up()
            self._finish(Grabbed(cut_off=cut_off))
        else:
            # The TV cannot vouch for somebody whose buttons were dead: they may have pressed them all.
            self._race.doubt(set().union(*self._on_pads.values()))
            self._finish(self._race.result())

    def _is_over(self, devices: list[ConnectedDevice]) -> bool:
        if self._closed is None:
            is_reported = set().union(*self._reported.values()) == set(self._race.grab.seats)
            return is_reported and not self._outages.awaited
        armed = [
            device for device in devices if device.session in self._race.flips and self._seats_of(device)
        ]
        is_reported = all(device.session in self._reported for device in armed) and not self._outages.awaited
        return is_reported or self._now() >= self._reports_due(self._closed)

    def _reports_due(self, closed: float) -> float:
        return closed + (OUTAGE_SECONDS if self._outages.awaited else REPORT_SECONDS)

    def _order(self, device: ConnectedDevice, flip: float) -> None:
        """A device that has missed every `arm` gets one after the close too, so that it can report."""
        if device.clock.known:
            self._time_the_flip(device, flip)
        if (flip_at := self._race.flips.get(device.session)) is None:
            return
        arm = self._arms.get(device.id)
        if arm is None or arm.boot != device.boot or abs(arm.flip_at - flip_at) >= REARM_US:
            arm = self._arms[device.id] = Arm(race=self.prompt, flip_at=flip_at, boot=device.boot)
        if self._closed is None:
            self._orders.give(device.id, arm)
        else:
            self._orders.give(device.id, arm, Close(race=self.prompt, boot=device.boot))

    def _time_the_flip(self, device: ConnectedDevice, flip: float) -> None:
        """Later probes may know better: until the flip, and throughout if the first came after it."""
        race, is_ahead = self._race, self._now() < flip
        is_new = device.session not in race.flips
        if is_new and not is_ahead and not self._is_quick_bot(device):
            self._armed_late.add(device.session)
        if is_new or is_ahead or device.session in self._armed_late:
            # Quick bots count from the flip as they were told it, so they cannot be out.
            error_ms = 0 if self._is_quick_bot(device) else round(device.clock.error * 1000, 3)
            race.set_flip(device.session, device.clock.stamp_at(flip), error_ms)

    def _wait(self) -> None:
        """For the next thing that is due, with ticks between for probes and new devices."""
        assert self._flip is not None
        if self._closed is not None:
            due = self._reports_due(self._closed)
        elif self._now() < self._flip - REVEAL_SECONDS:
            due = self._flip - REVEAL_SECONDS
        else:
            due = self._flip + self._race.closes_at / 1000
        self._schedule(min(due - self._now(), TICK_SECONDS), self._advance)

    def _show_race(self) -> None:
        assert self._flip is not None
        race = self._race
        card = race.grab.card if self._now() >= self._flip - REVEAL_SECONDS else None
        is_overdue = self._closed is not None and self._now() >= self._closed + REPORT_SECONDS
        self._show(
            RaceShow(
                prompt=self.prompt,
                card=card,
                touches=race.touches_shown((self._now() - self._flip) * 1000),
                false_starts=race.false_starts,
                offline=tuple(sorted(race.playing - self._bots - self._outages.online)),
                awaited=self._outages.awaited if is_overdue else (),
            )
        )

    def _add(self, device: ConnectedDevice, press: Press) -> None:
        if press.seat not in self._seats_of(device):
            raise Refused("out_of_turn", "That seat is not racing from this device.")
        is_ahead = -self._age_ms(device, press) > device.clock.error * 1000 + STAMP_ERROR_MS
        if is_ahead and not self._is_quick_bot(device):
            raise Refused("invalid", "That touch is dated in the future.")
        if self._is_too_old(device, press):
            raise Refused("invalid", "That touch took too long to arrive.")
        self._race.add(device.session, press)

    def _is_too_old(self, device: ConnectedDevice, press: Press) -> bool:
        """A pad is believed. A page is only if an outage explains the delay, since anybody can script one."""
        if device.boot or self._is_quick_bot(device) or self._age_ms(device, press) <= OLDEST_MS:
            return False
        ms = self._race.ms_at(device.session, press.at)
        return press in self._refused or self._outages.was_connected(device.session, ms, ms)

    def _age_ms(self, device: ConnectedDevice, press: Press) -> float:
        assert self._flip is not None
        return (self._now() - self._flip) * 1000 - self._race.ms_at(device.session, press.at)

    def _was_left_out(self, device: ConnectedDevice, report: Report) -> bool:
        seats, race = self._seats_of(device), self._race
        if device.boot:  # one that was connected and can vouch for nobody is broken, which no void card mends
            return seats <= set(report.absent) and not self._outages.was_connected(device.session, 0, 0)
        return report.missed_flip and not race.took_everything(seats)

    def _is_quick_bot(self, device: ConnectedDevice) -> bool:
        """Those report at once, without waiting for the times that they name."""
        return self._quick and not device.boot

    def _must_be_armed(self, device: ConnectedDevice) -> None:
        if self.answer or device.session not in self._race.flips or not device.clock.known:
            raise Refused("too_late", "That race is over.")

    def _seats_of(self, device: ConnectedDevice) -> set[int]:
        return set(device.seats) & set(self._race.grab.seats)

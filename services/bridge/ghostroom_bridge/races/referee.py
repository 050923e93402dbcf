"""Runs one race: glance → arm → flip → close → reports → one answer."""

from contextlib import suppress

from ghostroom_bridge.devices.attendance import Device
from ghostroom_bridge.races.race import Race
from ghostroom_bridge.turn import Turn
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.devices import REVEAL_SECONDS, Arm, Close, Press, RaceShow, Report
from ghostroom_shared.contracts.prompts import Grab, Grabbed
from ghostroom_shared.disk import DiskTrouble

GLANCE_SECONDS = 2.8  # at the previous card's outcome
PHOTO_FINISH_SECONDS = 4.5  # in its place
LEAD_SECONDS = 1.3  # from arming to the flip
QUICK_LEAD_SECONDS = 0.5  # at a quick table with a real pad; bots need none
REPORT_SECONDS = 1.5
REPEAT_SECONDS = 0.25
NO_ROOM_SECONDS = 1.0


class Referee:
    def __init__(self, turn: Turn, grab: Grab) -> None:
        self._turn = turn
        self._now = turn.around.clock.now
        self._quick = turn.table.setup.quick
        self._race = Race(grab, turn.around.chance.on("lots", turn.table.position))
        self._flip: float | None = None
        self._closed: float | None = None
        self._reported: dict[str, set[int]] = {}
        self._on_pads: dict[str, set[int]] = {}  # the seats that each real pad has yet to vouch for

        turn.on_drop = self._call_off
        if turn.store.has_begun(turn.table.id, turn.prompt):
            turn.finish(Grabbed())  # interrupted: the card may have been seen, so the round is void
        elif grab.after_glance and not self._quick:
            turn.next(PHOTO_FINISH_SECONDS if grab.after_photo_finish else GLANCE_SECONDS, self._begin)
        else:
            self._begin()

    def on_echo(self, device: Device) -> None:
        if device.life not in self._race.flips:
            self._advance()

    def on_press(self, device: Device, press: Press) -> None:
        self._must_be_armed(device)
        if self._race.has(device.life, press):
            raise Refused("duplicate", "That touch has already been counted.")
        self._add(device, press)
        self._show()
        self._wait()

    def on_report(self, device: Device, report: Report) -> None:
        self._must_be_armed(device)
        if self._closed is None and not self._is_quick_bot(device):
            raise Refused("out_of_turn", "The race is still open.")
        if device.life in self._reported:
            raise Refused("duplicate", "That report has already been counted.")
        for press in report.presses:
            if not self._race.has(device.life, press):
                with suppress(Refused):
                    self._add(device, press)
        # A seat whose touch could not be counted did not keep still either.
        unsure = {press.seat for press in report.presses if not self._race.has(device.life, press)}
        self._reported[device.life] = self._seats_of(device)
        vouched = self._seats_of(device) - unsure - set(report.absent)
        self._race.confirm(vouched)
        self._on_pads.get(device.life, set()).difference_update(vouched)
        self._advance()

    def _call_off(self) -> None:
        """Or a pad would stay in this race for half a minute, deaf to calibration and updates."""
        for device in self._turn.devices.at(self._turn.table.id):
            if device.boot and device.life in self._race.flips and device.life not in self._reported:
                self._turn.devices.insist(device, Close(race=self._turn.prompt, boot=device.boot))

    def _begin(self) -> None:
        try:
            self._turn.store.begin(self._turn.table.id, self._turn.prompt)
        except DiskTrouble:
            self._turn.next(NO_ROOM_SECONDS, self._begin)
            return
        has_pad = any(device.boot for device in self._turn.devices.at(self._turn.table.id))
        self._flip = self._now() + (LEAD_SECONDS if not self._quick else QUICK_LEAD_SECONDS if has_pad else 0)
        self._advance()

    def _advance(self) -> None:
        if self._flip is None or self._turn.answer:
            return
        now, race = self._now(), self._race
        if self._closed is None and now >= self._flip + race.closes_at / 1000:
            self._closed = now
            race.close()
        devices = self._turn.devices.at(self._turn.table.id)
        if self._is_over(devices):
            # The TV cannot vouch for somebody whose buttons were dead: they may have pressed them all.
            race.doubt(set().union(*self._on_pads.values()))
            self._turn.finish(race.result())
            return
        self._show()
        for device in devices:
            if device.boot and self._closed is None:
                self._on_pads.setdefault(device.life, self._seats_of(device))
            self._turn.devices.keep_time(device)
            if device.life not in self._reported:
                self._order(device, self._flip)
        self._wait()

    def _is_over(self, devices: list[Device]) -> bool:
        if self._closed is None:
            return set().union(*self._reported.values()) == set(self._race.grab.seats)
        awaited = [device for device in devices if device.life in self._race.flips and self._seats_of(device)]
        return all(device.life in self._reported for device in awaited) or (
            self._now() >= self._closed + REPORT_SECONDS
        )

    def _order(self, device: Device, flip: float) -> None:
        flips = self._race.flips
        if self._closed is not None:
            if device.life in flips:
                self._turn.devices.tell(device, Close(race=self._turn.prompt, boot=device.boot))
        elif device.clock.known:
            if device.life not in flips or self._now() < flip:  # until then, later probes may know better
                flips[device.life] = device.clock.stamp_at(flip)
                if not self._is_quick_bot(device):  # those count from the flip as told, so cannot be out
                    self._race.errors_ms[device.life] = round(device.clock.error * 1000, 3)
            arm = Arm(race=self._turn.prompt, flip_at=flips[device.life], boot=device.boot)
            self._turn.devices.tell(device, arm)

    def _wait(self) -> None:
        """For the next thing that is due, repeating the orders meanwhile."""
        assert self._flip is not None
        if self._closed is not None:
            due = self._closed + REPORT_SECONDS
        elif self._now() < self._flip - REVEAL_SECONDS:
            due = self._flip - REVEAL_SECONDS
        else:
            due = self._flip + self._race.closes_at / 1000
        self._turn.next(min(due - self._now(), REPEAT_SECONDS), self._advance)

    def _show(self) -> None:
        assert self._flip is not None
        race = self._race
        card = race.grab.card if self._now() >= self._flip - REVEAL_SECONDS else None
        self._turn.show(
            RaceShow(
                prompt=self._turn.prompt, card=card, touches=race.touches, false_starts=race.false_starts
            )
        )

    def _add(self, device: Device, press: Press) -> None:
        assert self._flip is not None
        if press.seat not in self._seats_of(device):
            raise Refused("out_of_turn", "That seat is not racing from this device.")
        if not self._is_quick_bot(device):
            now_ms = (self._now() - self._flip) * 1000
            self._race.check_stamp(device.life, press, now_ms, device.clock.error * 1000)
        self._race.add(device.life, press)

    def _is_quick_bot(self, device: Device) -> bool:
        """Those report at once, without waiting for the times that they name."""
        return self._quick and not device.boot

    def _must_be_armed(self, device: Device) -> None:
        if self._turn.answer or device.life not in self._race.flips or not device.clock.known:
            raise Refused("too_late", "That race is over.")

    def _seats_of(self, device: Device) -> set[int]:
        return set(device.seats) & set(self._race.grab.seats)

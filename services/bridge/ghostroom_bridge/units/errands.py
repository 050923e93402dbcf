"""A turn or a self-test: one order, repeated until its result comes or there is no more hope of it."""

from collections.abc import Callable
from dataclasses import dataclass

from ghostroom_bridge.devices.attendance import Device, Devices
from ghostroom_bridge.units.unit import Unit
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.hardware import Halt, Order, SelfTest, Tested, Turn, Turned

REPEAT_SECONDS = 0.25
EXPIRY_SECONDS = 1.5  # an order that arrives later than this moves nothing
TAKING_SECONDS = 2.5  # by when the device must have said that it took the order
LONGEST_SECONDS = 18.0  # the Hand gives up by itself after 15 s


@dataclass
class Errand:
    unit: Unit
    device: Device  # as it was when the errand began: a new boot is another
    write: Callable[[Order], Turn | SelfTest]
    then: Callable[[Turned | Tested | None], None]
    began: float
    order: Turn | SelfTest | None = None


class Errands:
    def __init__(self, clock: Clock, devices: Devices) -> None:
        self._clock = clock
        self._devices = devices
        self._running: dict[str, Errand] = {}
        self._last: dict[str, Errand] = {}

    def is_busy(self, unit: Unit) -> bool:
        return unit.id in self._running

    def start(
        self,
        unit: Unit,
        write: Callable[[Order], Turn | SelfTest],
        then: Callable[[Turned | Tested | None], None],
    ) -> Errand:
        errand = self._running[unit.id] = Errand(unit, self._devices[unit.id], write, then, self._clock.now())
        self._pursue(errand)
        return errand

    def on_result(self, unit: Unit, result: Turned | Tested) -> None:
        errand = self._running.get(unit.id)
        if (
            errand
            and errand.order
            and (errand.order.boot, errand.order.ticket) == (result.boot, result.ticket)
        ):
            del self._running[unit.id]
            errand.then(result)

    def call_off(self, errand: Errand) -> None:
        if self._running.get(errand.unit.id) is not errand:
            return
        del self._running[errand.unit.id]
        if errand.order:
            self._devices.insist(errand.device, Halt(boot=errand.order.boot, ticket=errand.order.ticket))

    def give_up(self, unit: Unit) -> None:
        if errand := self._running.get(unit.id):
            self.call_off(errand)
            errand.then(None)

    def _pursue(self, errand: Errand) -> None:
        unit, device = errand.unit, errand.device
        if self._running.get(unit.id) is not errand:
            return
        patience = LONGEST_SECONDS if _was_taken(errand) else TAKING_SECONDS
        if self._devices.find(unit.id) is not device or self._clock.now() > errand.began + patience:
            self.give_up(unit)
            return
        self._devices.keep_time(device)
        if not errand.order and unit.status and device.clock.known and self._ticket_is_fresh(errand):
            expires_at = device.clock.stamp_at(errand.began + EXPIRY_SECONDS)
            errand.order = errand.write(
                Order(boot=unit.status.boot, ticket=unit.status.ticket, expires_at=expires_at)
            )
            self._last[unit.id] = errand
        if errand.order:
            self._devices.tell(device, errand.order)
        self._clock.after(REPEAT_SECONDS, lambda: self._pursue(errand))

    def _ticket_is_fresh(self, errand: Errand) -> bool:
        """Quoting a used ticket would bring the last spin's result, as if it were this one's."""
        last = self._last.get(errand.unit.id)
        if last is None or last.device.boot != errand.device.boot:
            return True
        return _was_taken(last) or errand.device.vouched_at > last.began + TAKING_SECONDS


def _was_taken(errand: Errand) -> bool:
    return bool(errand.order and errand.unit.status and errand.unit.status.ticket > errand.order.ticket)

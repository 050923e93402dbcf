"""One spin (D6 of docs/playing/rules.md). The seat is drawn once; a real Hand or the screens' shows it."""

from ghostroom_bridge.spins.aim import aim_at, draw_seat, nearest_seat
from ghostroom_bridge.turn import Turn
from ghostroom_bridge.units.errands import Errands
from ghostroom_bridge.units.unit import Unit
from ghostroom_shared.contracts import hardware
from ghostroom_shared.contracts.devices import HandShow, SpinShow
from ghostroom_shared.contracts.prompts import Spin, Spun

SPIN_MS = (3_000, 4_500)
SILENCE_SECONDS = 0.5  # between the Hand's stop and the name


class Spinner:
    def __init__(self, turn: Turn, question: Spin, hand: Unit | None, errands: Errands) -> None:
        self._turn = turn
        self._luck = turn.around.chance.on("spin", turn.table.position)
        drawn = turn.store.drawn_seat(turn.table.id, turn.prompt)
        self._seat = draw_seat(question.seats, self._luck) if drawn is None else drawn
        if drawn is None:
            turn.store.begin(turn.table.id, turn.prompt, self._seat)

        places = hand.places_by_seat(turn.table.setup) if hand else {}
        self._chairs = {seat: places[seat] for seat in question.seats if seat in places}
        # After a pause or a restart nobody has just started the Hand, and somebody may be holding it.
        is_usable = hand and drawn is None and hand.id in turn.devices and not errands.is_busy(hand)
        if hand and is_usable and len(self._chairs) == len(question.seats):
            self._turn_the_hand(hand, errands)
        else:
            self._spin_on_screen()

    def _turn_the_hand(self, hand: Unit, errands: Errands) -> None:
        aim = aim_at(self._seat, self._chairs, self._luck)

        def then(result: hardware.Turned | hardware.Tested | None) -> None:
            match result:
                case hardware.Turned(angle=int(angle), fault=None):
                    hand.spin_fault = None
                    self._turn.finish(Spun(seat=nearest_seat(angle, self._chairs)))  # R4
                case _:
                    hand.spin_fault = getattr(result, "fault", None) or hardware.NO_ANSWER
                    self._spin_on_screen(hand.spin_fault)

        self._turn.show(HandShow(prompt=self._turn.prompt))
        errand = errands.start(hand, lambda order: hardware.Turn(**dict(order), **aim._asdict()), then)
        self._turn.on_drop = lambda: errands.call_off(errand)

    def _spin_on_screen(self, fault: str | None = None) -> None:
        turn, answer = self._turn, Spun(seat=self._seat)
        if turn.table.setup.quick:
            turn.finish(answer)
            return
        ms = self._luck.randint(*SPIN_MS)
        turn.show(SpinShow(prompt=turn.prompt, seat=self._seat, ms=ms, fault=fault))
        turn.next(ms / 1000 + SILENCE_SECONDS, lambda: turn.finish(answer))

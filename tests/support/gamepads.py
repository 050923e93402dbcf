"""Fake controllers. They replace `navigator.getGamepads` and its two events, and nothing else."""

import json

from ghostroom_shared.contracts.cards import FRIENDS

FAKE = """
const pads = [null, null, null, null];
const tell = (type, gamepad) => dispatchEvent(Object.assign(new Event(type), { gamepad }));
navigator.getGamepads = () => pads;
window.rumbles = [];
// As in a browser, a page sees a gamepad only from its first press there.
window.hold = (index, { id, mapping, count }, button, pressed) => {
  const isNew = !pads[index];
  const vibrationActuator = { playEffect: async () => rumbles.push(index) };
  const buttons = Array.from({ length: count }, () => ({ pressed: false }));
  pads[index] ??= { index, id, mapping, buttons, axes: [0, 0], connected: true, vibrationActuator };
  const pad = pads[index];
  pad.buttons[button].pressed = pressed;
  pad.timestamp = performance.now();
  if (isNew) tell("gamepadconnected", pad);
};
window.unplug = (index) => tell("gamepaddisconnected", pads.splice(index, 1, null)[0]);
"""
# The page polls on a timer, so a later timer comes after it has looked.
PRESS = """async ([index, model, button, ms]) => {
  for (const pressed of [true, false]) {
    hold(index, model, button, pressed);
    await new Promise((then) => setTimeout(then, pressed ? ms : 20));
  }
}"""

XBOX = {"id": "Xbox (STANDARD GAMEPAD Vendor: 045e Product: 0b13)", "mapping": "standard", "count": 17}
SONY = {"id": "DualSense (STANDARD GAMEPAD Vendor: 054c Product: 0ce6)", "mapping": "standard", "count": 17}
BUZZ = {"id": "Logitech Buzz(tm) Controller V1 (Vendor: 054c Product: 0002)", "mapping": "", "count": 20}
ENCODER = {
    "id": "USB (STANDARD GAMEPAD Vendor: 0079 Product: 0006)",
    "mapping": "standard",
    "count": 16,
}
STANDARD = {"shoulder": 5, "frog": 0, "piglet": 1, "ghost": 2, "chicken": 3, "start": 9}
STANDARD |= {"up": 12, "down": 13, "left": 14, "right": 15}


def with_gamepads(context):
    context.add_init_script(FAKE)


class Gamepad:
    def __init__(self, page, index, model=XBOX, buttons=STANDARD):
        self.page, self.index, self.model, self.buttons = page, index, model, buttons

    @classmethod
    def buzzer(cls, page, index, handset):
        colours = ("red", "chicken", "frog", "piglet", "ghost")  # red, yellow, green, orange, blue
        return cls(page, index, BUZZ, {name: 5 * handset + at for at, name in enumerate(colours)})

    @classmethod
    def encoder(cls, page, index):
        return cls(page, index, ENCODER, dict(zip(FRIENDS, (7, 4, 0, 2), strict=True)) | {"coin": 9})

    def press(self, *names, ms=20):
        for name in names:
            self.page.evaluate(PRESS, [self.index, self.model, self.buttons[name], ms])

    def press_to_leave(self, name):
        """The page goes away under the finger."""
        self.page.evaluate(f"hold({self.index}, {json.dumps(self.model)}, {self.buttons[name]}, true)")

    def unplug(self):
        self.page.evaluate("index => unplug(index)", self.index)

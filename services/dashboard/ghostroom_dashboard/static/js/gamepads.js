// Reads gamepads, and turns their buttons into inputs: a friend, a direction, "ok", "start" or "other".
//
// A controller is what one player holds, so a Buzz! plug is four of them. The sources of these mappings
// are in docs/playing/controllers.md.

import { steer } from "./navigation.js";
import { prefers } from "./preferences.js";

// By colour where there is one: on an Xbox pad, green is below, red right, blue left and yellow above.
const STANDARD = {
  ...["frog", "piglet", "ghost", "chicken"],
  9: "start",
  12: "up",
  13: "down",
  14: "left",
  15: "right",
};
const BUZZER = ["ok", "chicken", "frog", "piglet", "ghost"]; // red, yellow, green, orange, blue
const BUZZERS = ["54c:2", "54c:1000"]; // wired and wireless
const ENCODERS = ["79:6"]; // Chromium calls this one standard, but whoever built the box chose its wiring
export const ARROWS = ["up", "down", "left", "right"];
// How the friends' buttons work a menu.
const IN_MENUS = { frog: "ok", piglet: "back", ghost: "previous", chicken: "next" };

const POLL_MS = 8;
const SAMPLING_MS = 16; // how old the browser's own reading may be: 4 ms in Chromium, a frame in some others
const TILT = 0.6;
const LEVEL = 0.3; // a stick has to come back this far, or it would flutter at the threshold
const HOLD_MS = 1000;
const REPEAT_MS = [500, 200]; // the first, and the others

const connected = new Map();
let polledAt = performance.now();
let numbered = 0;
let listener = { onInput: (_, input) => workMenus(input), onChange() {} };

export const controllers = () => [...connected.values()];
export const inMenus = (input) => IN_MENUS[input] ?? input;

export function listen(other) {
  listener = other;
}

export function workMenus(input, among) {
  steer(input === "start" ? "ok" : inMenus(input), among);
}

// The press that made a gamepad appear. It says that somebody is there, and no more.
export function wake(index, button) {
  poll();
  const woken = controllers().find((each) => each.index === index && each.buttons.includes(button));
  if (woken) listener.onInput(woken, "other", {});
}

export function rumble(controller, duration) {
  const effect = { duration, strongMagnitude: 0.4, weakMagnitude: 0.8 };
  const motors = navigator.getGamepads()[controller.index]?.vibrationActuator;
  motors?.playEffect?.("dual-rumble", effect).catch(() => {});
}

// Chromium ends an id with "Vendor: 054c Product: 0002)". Firefox and Safari begin it with the two.
function usbId({ id }) {
  const found = /Vendor: (\w+) Product: (\w+)/.exec(id) ?? /^(\w{1,4})-(\w{1,4})-/.exec(id) ?? [];
  return [found[1], found[2]].map((hex) => Number.parseInt(hex, 16).toString(16)).join(":");
}

function controllersOf(gamepad) {
  const { id, index, mapping } = gamepad;
  const make = (model, layout, buttons) => ({ number: ++numbered, id, index, model, layout, buttons });
  if (BUZZERS.includes(usbId(gamepad))) {
    const buttonsOf = (handset) => BUZZER.map((_, button) => handset * BUZZER.length + button);
    return [0, 1, 2, 3].map((handset) => make(`${id} ${handset}`, "buzzer", buttonsOf(handset)));
  }
  const isKnown = mapping === "standard" && !ENCODERS.includes(usbId(gamepad));
  return [make(id, isKnown ? "gamepad" : "taught", [...gamepad.buttons.keys()])];
}

function inputOf({ layout, model }, button) {
  if (ARROWS.includes(button)) return button;
  if (layout === "gamepad") return STANDARD[button] ?? "other";
  if (layout === "buzzer") return BUZZER[button % BUZZER.length];
  return prefers("taught")?.[model]?.[button] ?? "ok";
}

// The numbers of its buttons that are down, and the way that its stick leans.
function downOn(controller, { buttons, axes: [x, y] }) {
  const down = controller.buttons.filter((button) => buttons[button]?.pressed);
  const leans = controller.layout === "buzzer" ? {} : { left: -x, right: x, up: -y, down: y };
  const isLeaning = (way) => leans[way] > (controller.held?.has(way) ? LEVEL : TILT);
  return [...down, ...ARROWS.filter(isLeaning)];
}

// A press came after the last poll, and no later than the gamepad's latest change, which may be its stick's.
// It is dated at the latest, so that it is never taken for a false start, and the rest is its error.
function stampOf({ timestamp }, now) {
  const earliest = polledAt - SAMPLING_MS;
  const at = earliest < timestamp && timestamp <= now ? timestamp : now;
  return { at, error: at - earliest };
}

// `held` has, for each button that is down, when it is due to act again.
function read(controller, gamepad, now) {
  const before = controller.held;
  const never = Number.POSITIVE_INFINITY;
  controller.held = new Map(downOn(controller, gamepad).map((each) => [each, before?.get(each) ?? never]));
  for (const [button, due] of before ? controller.held : []) {
    const input = inputOf(controller, button);
    const isArrow = ARROWS.includes(input);
    if (!before.has(button)) {
      controller.held.set(button, now + (isArrow ? REPEAT_MS[0] : input === "ok" ? HOLD_MS : never));
      listener.onInput(controller, input, { ...stampOf(gamepad, now), button });
    } else if (now >= due) {
      controller.held.set(button, isArrow ? now + REPEAT_MS[1] : never);
      listener.onInput(controller, isArrow ? input : "start", {});
    }
  }
}

function drop(isGone) {
  const gone = controllers().filter(isGone);
  for (const { number } of gone) connected.delete(number);
  if (gone.length) listener.onChange(gone);
}

function poll() {
  const gamepads = [...navigator.getGamepads()];
  const now = performance.now();
  drop(({ index, id }) => !gamepads[index]?.connected || gamepads[index].id !== id);
  const isNew = (gamepad) =>
    gamepad?.connected && !controllers().some(({ index }) => index === gamepad.index);
  const fresh = gamepads.filter(isNew).flatMap(controllersOf);
  for (const controller of fresh) connected.set(controller.number, controller);
  if (fresh.length) listener.onChange([]);
  for (const controller of controllers()) read(controller, gamepads[controller.index], now);
  polledAt = now;
}

// Between two polls of a hidden page, another of the same model may take its place.
addEventListener("gamepaddisconnected", ({ gamepad }) => drop(({ index }) => index === gamepad.index));
setInterval(poll, POLL_MS);

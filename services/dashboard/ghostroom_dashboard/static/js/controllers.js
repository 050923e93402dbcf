// Controllers at a table: whose each one is, and what its buttons do there. play/controllers.py is the other half.
//
// The page remembers which model of controller plays for whom. That holds only while the room lists the
// player in `data-held`, so a seat that is moved needs no message.

import { ARROWS, controllers, inMenus, listen, rumble, workMenus } from "./gamepads.js";
import { isRunning, neighbour, overlay, readAloud, targets } from "./navigation.js";
import { prefers, remember } from "./preferences.js";
import { device, send } from "./table.js";

export { wake } from "./gamepads.js";

const MOST_REMEMBERED = 16;
const SETTLE_MS = 700; // after new choices appear, so that the press meant for the last ones makes none
const CEREMONY_MS = 3000; // the same at an ending, where fingers are still racing
const SEATING_MS = 3000; // for the room to answer, so that two presses do not seat two children
const PATIENCE_MS = 20000; // with somebody who has stopped choosing or teaching
const RUMBLE_MS = { grab: 50, turn: 300 };

const { body } = document;
const find = (selector) => document.querySelector(selector);
const table = body.dataset.socket;
const stored = prefers("controllers");
// `seats` are { player, model, layout }. `most` is how many of each model have been connected at once.
let { seats, most } = stored?.table === table ? stored : { seats: [], most: {} };
let held = {}; // seats by player
let teaching = null; // { controller, buttons, friend, since }
let moment = null; // the layout and the prompt
let settledAt = 0;
let reported = null;
const early = new Set(); // pressed before the room had heard of any controller

const playerOf = (controller) => (controller.player in held ? controller.player : null);
const isAwake = (player) => controllers().some((each) => each.player === player);
const asleep = () => seats.filter(({ player }) => player in held && !isAwake(player));
const tiles = () => [...document.querySelectorAll(".picker [data-player]")];

// ----- Seats

// Browsers tell a controller's model and no more. So one gets a seat back unasked only if it can be no
// other that has been here: all of its model are connected, and only it and that seat are left over.
function giveSeatsBack() {
  for (const controller of controllers()) {
    const { model } = controller;
    const twins = controllers().filter((each) => each.model === model);
    const waiting = asleep().filter((seat) => seat.model === model);
    most[model] = Math.max(most[model] ?? 0, twins.length);
    const isOnly = !controller.player && twins.filter((each) => !playerOf(each)).length === 1;
    if (isOnly && waiting.length === 1 && twins.length === most[model]) {
      Object.assign(controller, { player: waiting[0].player, choice: null });
      rumble(controller, RUMBLE_MS.turn);
    }
  }
}

function synchronise() {
  giveSeatsBack();
  device.setAbsent(asleep().map(({ player }) => held[player]));
  draw();
  const report = seats.map(({ player, layout }) => ({ player, layout, awake: isAwake(player) }));
  const news = JSON.stringify([report, most]);
  if (news === reported || [undefined, "absent"].includes(body.dataset.layout)) return;
  remember("controllers", { table, seats, most });
  if (send({ kind: "controllers", seats: report })) reported = news;
}

function askForSeat(controller, player) {
  Object.assign(controller, { choice: null, deafUntil: performance.now() + SEATING_MS });
  send({ kind: "seat_controller", controller: controller.number, player: player || null });
}

function onSeated({ detail: { number, player } }) {
  const controller = controllers().find((each) => each.number === number);
  if (!controller || (isAwake(player) && player in held)) return; // another was quicker
  forget([player]);
  const { model, layout } = Object.assign(controller, { player });
  seats = [...seats, { player, model, layout }].slice(-MOST_REMEMBERED);
  if (player in held) controller.deafUntil = 0;
  rumble(controller, RUMBLE_MS.turn);
  synchronise();
}

function forget(players) {
  seats = seats.filter(({ player }) => !players.includes(player));
  for (const controller of controllers().filter(({ player }) => players.includes(player))) {
    Object.assign(controller, { player: null, isSteering: false });
  }
}

// ----- Picking one's picture, and teaching the buttons

function beginToChoose(controller) {
  const all = tiles();
  // It can only be somebody new. But a game's seat cannot be taken away again, so there it always asks.
  const isPlain = all.length === 1 && !all[0].dataset.player && body.dataset.layout === "lobby";
  if (isPlain) return askForSeat(controller, null);
  const own = asleep().find(({ model }) => model === controller.model);
  const now = performance.now();
  controller.choice = { player: own?.player ?? all[0].dataset.player, since: now };
  controller.deafUntil = now + SETTLE_MS;
  readAloud(find(".picker h2"));
}

function choose(controller, input) {
  const all = tiles();
  const at = all.findIndex((tile) => tile.dataset.player === controller.choice.player);
  const step = inMenus(input);
  // Whoever wants no seat may still work the menus.
  if (step === "back") Object.assign(controller, { choice: null, isSteering: true });
  else if (step === "ok" || step === "start") askForSeat(controller, controller.choice.player);
  else if (step !== "other") {
    const by = { previous: -1, left: -1, next: 1, right: 1 }[step];
    const tile = (by ? all.at((at + by) % all.length) : neighbour(all[at], step, all)) ?? all[at];
    controller.choice = { player: tile.dataset.player, since: performance.now() };
    readAloud(tile);
  }
}

function teach(controller, button) {
  const steps = [...document.querySelectorAll("[data-teaches]")];
  if (teaching && (teaching.controller !== controller || !Number.isInteger(button))) return;
  if (teaching && button in teaching.buttons) return;
  if (teaching) teaching.buttons[button] = teaching.friend;
  const buttons = teaching?.buttons ?? {};
  const next = steps[Object.keys(buttons).length];
  teaching = next && { controller, buttons, friend: next.dataset.teaches, since: performance.now() };
  if (next) return readAloud(next);
  remember("taught", { ...prefers("taught"), [controller.model]: buttons });
  if (tiles().length) beginToChoose(controller);
}

// An update wipes these marks, so they are made again after each.
function draw() {
  const isStale = ({ since }) => performance.now() - since > PATIENCE_MS;
  if (teaching && (isStale(teaching) || !controllers().includes(teaching.controller))) teaching = null;
  body.dataset.teaching = teaching?.friend ?? "";
  const offered = tiles().map((tile) => tile.dataset.player);
  for (const controller of controllers().filter(({ choice }) => choice)) {
    if (isStale(controller.choice) || !offered.length) controller.choice = null;
    else if (!offered.includes(controller.choice.player)) controller.choice.player = offered[0];
  }
  for (const tile of tiles()) {
    const here = controllers().map((each, place) => each.choice?.player === tile.dataset.player && place + 1);
    tile.dataset.cursors = here.filter(Boolean).join(" ");
  }
  body.classList.toggle("choosing", !teaching && controllers().some(({ choice }) => choice));
}

// ----- Playing

const ownButton = (player, selector) => find(`[data-for="${player}"] ${selector}`);

// The friends' buttons make the moves that show them. Other moves are reached with the focus.
function play(controller, input, stamp) {
  const player = playerOf(controller);
  const friend = ownButton(player, `[data-friend="${input}"]`);
  const forAll = find('[data-shortcut=" "]');
  if (friend && !forAll) {
    device.press(friend, stamp.at, "gamepad", stamp.error);
    return rumble(controller, RUMBLE_MS.grab); // the same for a wrong friend
  }
  if (performance.now() < settledAt) return;
  if (input === "start") return find('[data-shortcut="escape"]')?.click();
  const isOwn = (each) => [undefined, player].includes(each.closest("[data-for]")?.dataset.for);
  const among = targets().filter((each) => each.closest('[data-region="moves"]') && isOwn(each));
  const isSteering = overlay() || (controller.isSteering && among.includes(document.activeElement));
  const move = ownButton(player, `[data-press="${input}"]`)?.closest("button, summary");
  if (forAll) {
    if (input === "ok" || inMenus(input) !== input) forAll.click();
  } else if (move && !isSteering) move.click();
  else if (["other", "ok"].includes(input) && !isSteering) find('[data-shortcut="r"]')?.click();
  else if (input === "piglet" && !overlay()) {
    if (isSteering) document.activeElement.blur();
  } else if (among.length && (isSteering || beginsToSteer(controller, input))) workMenus(input, among);
}

// A small child presses everything. So the focus is only theirs once they have moved it.
function beginsToSteer(controller, input) {
  const steps = controller.layout === "gamepad" ? [] : ["ghost", "chicken"];
  controller.isSteering = [...ARROWS, ...steps].includes(input);
  return controller.isSteering;
}

function useMenus(controller, input) {
  const isInLobby = body.dataset.layout === "lobby";
  if (performance.now() < settledAt) return;
  if (overlay()) workMenus(input);
  else if (input === "start") find('[data-region="moves"] .go')?.click();
  else if (input === "piglet")
    controller.isSteering = false; // Back would leave the table
  else if (!isInLobby || controller.isSteering || beginsToSteer(controller, input)) workMenus(input);
  else find(`.chairs [data-key="${controller.player}"] .face`)?.animate({ scale: [1.3, 1] }, 250);
}

function onInput(controller, input, stamp) {
  if (body.dataset.layout === "absent") return workMenus(input);
  if (!find("[data-held]") && !playerOf(controller)) return early.add(controller);
  if (performance.now() < controller.deafUntil) return;
  // So that the focus is waiting at a pause or an ending. A lobby shows it only once it is moved.
  if (body.dataset.layout !== "lobby") document.documentElement.classList.add("steered");
  const wantsSeat = !playerOf(controller) && !overlay() && !controller.isSteering;
  if (controller.layout === "taught" && !prefers("taught")?.[controller.model]) {
    if (!ARROWS.includes(input)) teach(controller, stamp.button);
  } else if (controller.choice) choose(controller, input);
  else if (wantsSeat && tiles().length) beginToChoose(controller);
  else if (isRunning()) return play(controller, input, stamp);
  else return useMenus(controller, input);
  draw();
}

function onUpdate() {
  const region = find("[data-held]");
  const before = held;
  if (region) held = JSON.parse(region.dataset.held);
  else reported = null; // a new socket
  forget(Object.keys(before).filter((player) => !(player in held)));
  const prompt = find('[data-region="moves"] > [data-key]:last-child')?.dataset.key;
  const now = `${body.dataset.layout} ${prompt}`;
  for (const controller of controllers()) {
    const player = playerOf(controller);
    if (player && !(player in before)) controller.deafUntil = 0;
    if (now !== moment) controller.isSteering = false;
    if (now !== moment && ownButton(player, "[data-press]")) rumble(controller, RUMBLE_MS.turn);
  }
  if (now !== moment && prompt) {
    settledAt = performance.now() + (body.dataset.layout === "ending" ? CEREMONY_MS : SETTLE_MS);
  }
  moment = now;
  synchronise();
  for (const controller of region ? early : []) {
    early.delete(controller);
    onInput(controller, "other", {});
  }
}

listen({ onInput, onChange: synchronise });
document.addEventListener("update", onUpdate);
document.addEventListener("seated", onSeated);
document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-forgets-controllers]")) return;
  forget(seats.map(({ player }) => player));
  remember("taught", {});
  target.closest("dialog").close();
  synchronise();
});
setInterval(draw, 1000);
onUpdate();

// Whatever carries a data-cue happens once, when that key first appears: a sound, a speech or a flight.
// Only the table's speaker makes a noise, but any screen can caption a sound.

import { isBlocked, unlock } from "./mixer.js";
import { prefers } from "./preferences.js";
import { play, silence } from "./sounds.js";
import { hush, say } from "./voice.js";

const CAPTION_MS = 2000;
const CAPTION_MS_A_LETTER = 60;
const FLIGHT_MS = 480;
const LASTING = ["spin", "whirl"];

let current = null; // each cue's dataset by its key; none until the page has had its first view
let wasSpeaker = false;
let captioned = null;
let captionTimer = 0;

const captionLine = document.getElementById("caption");
const isSpeaker = () => Boolean(document.body.dataset.speaker);

export function takeCues({ quietly }) {
  const cues = [...document.querySelectorAll("[data-cue]")];
  const before = current;
  current = new Map(cues.map((cue) => [cue.dataset.cue, { ...cue.dataset }]));
  const hasMoved = wasSpeaker !== isSpeaker();
  wasSpeaker = isSpeaker();
  if (hasMoved && !isSpeaker()) silence();
  showWhetherBlocked();
  if (isSpeaker() && isBlocked()) unlock().then(showWhetherBlocked);
  if (!before) return; // a reload does not replay what has been
  for (const [key, cue] of before) {
    if (current.has(key)) continue;
    if (cue.say) hush(key);
    if (cue.say && key === captioned) captionLine.hidden = true;
    if (LASTING.includes(cue.sound)) silence();
  }
  if (quietly) return;
  for (const cue of cues.filter((each) => !before.has(each.dataset.cue))) {
    const { cue: key, after, say: lines } = cue.dataset;
    if (lines && hasMoved) continue; // only a speaker is given speeches, so old ones are new to this one
    if (Number(after)) setTimeout(performIfCurrent, after, key);
    else if (lines || cue.dataset.sound) afterPaint(() => performIfCurrent(key));
    else perform(cue);
  }
}

// Starting a sound takes a slow TV most of a frame, for which the picture must not wait.
export const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));

// By its key, since its element may have been patched into another cue meanwhile.
function performIfCurrent(key) {
  const cue = document.querySelector(`[data-cue="${CSS.escape(key)}"]`);
  if (cue) perform(cue);
}

export function sound(name, ms) {
  if (isSpeaker() && prefers("sounds")) play(name, { ms });
}

function perform(cue) {
  const { cue: key, sound: name, ms, say: lines, by } = cue.dataset;
  if (by && !prefers(by)) return;
  if (name) sound(name, ms && Number(ms));
  else if (lines && prefers("voice")) say(JSON.parse(lines), { key, waits: "waits" in cue.dataset });
  else if (!lines && !prefers("calm")) fly(cue);
  if (name || (lines && !(by && document.querySelector(".bubble")?.offsetWidth))) caption(cue);
}

// Flies an element from where another stands (data-from) to its own place, or away to it (data-to).
function fly(element) {
  const { from, to } = element.dataset;
  const other = [...document.querySelectorAll(from ?? to)].find((each) => each.offsetWidth);
  if (!other || !element.offsetWidth) return;
  const [here, there] = [element, other].map((each) => each.getBoundingClientRect());
  const middle = (box) => [box.x + box.width / 2, box.y + box.height / 2];
  const [x, y] = middle(there).map((far, axis) => far - middle(here)[axis]);
  const size = Math.min(there.width / here.width, 3);
  const away = { translate: `${x}px ${y}px`, scale: size, rotate: "-14deg", opacity: 1, zIndex: 5 };
  const home = { translate: "0 0", scale: 1, rotate: "0deg", opacity: 1, zIndex: 5 };
  element.animate(from ? [away, home] : [home, away], {
    duration: FLIGHT_MS,
    easing: "cubic-bezier(0.3, 0, 0.2, 1)",
  });
}

export function caption({ textContent: text, dataset }) {
  if (!prefers("captions")) return;
  captioned = dataset.cue;
  captionLine.textContent = text;
  captionLine.hidden = false;
  clearTimeout(captionTimer);
  captionTimer = setTimeout(
    () => {
      captionLine.hidden = true;
    },
    Math.max(CAPTION_MS, text.length * CAPTION_MS_A_LETTER),
  );
}

function showWhetherBlocked() {
  const isWanted = isSpeaker() && ["sounds", "voice", "music"].some(prefers);
  document.body.classList.toggle("blocked", isWanted && isBlocked());
}

// Browsers allow sound only after a tap. What a player asks to hear in the guide plays on their own screen.
async function onGesture({ type, target }) {
  const asked =
    type === "click" && target.closest("label[data-sound], :is(button, summary)[data-say]")?.dataset;
  if (!asked && !isSpeaker()) return;
  await unlock();
  showWhetherBlocked();
  if (asked?.say && (prefers("voice") || !target.closest("summary"))) say(JSON.parse(asked.say));
  else if (asked?.sound && target.matches("input") && prefers("sounds")) play(asked.sound);
}

document.addEventListener("click", onGesture);
document.addEventListener("keydown", onGesture);
document.addEventListener("change", () => {
  if (!prefers("voice")) hush();
  if (!prefers("sounds")) silence();
  showWhetherBlocked();
});

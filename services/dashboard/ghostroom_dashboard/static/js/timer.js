// Counts down while the page asks for it (data-timer), on a screen that has switched that on. It tells nobody.

import { sound } from "./cues.js";
import { prefers } from "./preferences.js";

const timer = document.getElementById("timer");
let running = null; // the key of its cue
let nextTick = 0;

function follow() {
  const cue = prefers("timer") ? document.querySelector("[data-timer]")?.dataset : undefined;
  if (cue?.key === running) return;
  running = cue?.key;
  clearTimeout(nextTick);
  timer.hidden = !cue;
  if (cue) count(cue, performance.now() + Number(cue.after) + cue.timer * 1000);
}

// It moves once a second, which costs no frames and suits Less motion.
function count(cue, end) {
  const ms = end - performance.now();
  const left = Math.max(0, Math.min(Math.ceil(ms / 1000), cue.timer));
  timer.textContent = left || cue.over;
  timer.style.setProperty("--left", left / cue.timer);
  timer.classList.toggle("over", !left);
  if (left) nextTick = setTimeout(count, ms - (left - 1) * 1000, cue, end);
  else sound("time_up");
}

document.addEventListener("update", follow);
document.addEventListener("preference", follow);

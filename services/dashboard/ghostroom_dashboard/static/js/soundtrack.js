// Decides when there is music: while the page names a piece (data-music), is in sight and has the table's sound.

import { afterPaint, caption } from "./cues.js";
import { context, isBlocked } from "./mixer.js";
import { startMusic, stopMusic } from "./music.js";
import { prefers } from "./preferences.js";

const IDLE_MS = 4 * 60_000; // a TV may be left in its lobby all night
const SAMPLE_MS = 3000;

let playing = null; // the key of its cue
let idleTimer = 0;

const mayPlay = () =>
  Boolean(context && document.body.dataset.speaker) && prefers("music") && !isBlocked() && !document.hidden;

function follow() {
  const element = mayPlay() ? document.querySelector("[data-music]") : null;
  const cue = element?.dataset;
  clearTimeout(idleTimer);
  idleTimer = setTimeout(stop, IDLE_MS);
  if (!cue) return stop();
  if (cue.key === playing) return;
  playing = cue.key;
  if (document.getElementById("caption").hidden) caption(element); // words matter more
  startMusic(cue.music, { after: Number(cue.after), ms: Number(cue.ms) });
}

function stop() {
  playing = null;
  stopMusic();
}

// Whoever sets the volume has to hear something.
function onPreference({ detail: name }) {
  follow();
  if (name === "music_volume" && mayPlay() && !playing) startMusic("spin", { ms: SAMPLE_MS });
}

document.addEventListener("update", () => afterPaint(follow));
document.addEventListener("visibilitychange", () => document.hidden && stop()); // coming back brings an update
document.addEventListener("preference", onPreference);
document.addEventListener("pointerdown", follow);
context?.addEventListener("statechange", follow);

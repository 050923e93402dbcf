// A chime and a spoken line, made as a table makes them.

import { play, unlock } from "./sounds.js";
import { say } from "./voice.js";

const CHIME_MS = 900;

export async function checkSound(line) {
  await unlock();
  play("reveal");
  setTimeout(say, CHIME_MS, JSON.parse(line));
}

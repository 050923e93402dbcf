// The page's one audio context, with a channel each for music, sounds and the voice.

import { LOUDEST, prefers } from "./preferences.js";

const STEP_DB = 4;
const DUCKED_DB = -12;
const DUCK_SECONDS = 0.04; // these are time constants, so each change takes about three times as long
const RETURN_SECONDS = 0.3;
const HOLD_SECONDS = 0.5; // or the music would surge between two lines

const gainOf = (decibels) => 10 ** (decibels / 20);

export const context = window.AudioContext ? new AudioContext() : null;
export const isBlocked = () => Boolean(context) && context.state !== "running";
export const volume = (channel) => gainOf((prefers(`${channel}_volume`) - LOUDEST) * STEP_DB);
export const channels = context ? connectChannels() : {};

export async function unlock() {
  await context?.resume();
}

// A context works out each waveform when it is first used, which would stall the first spin's animation.
for (const type of context ? ["sine", "triangle", "sawtooth"] : []) new OscillatorNode(context, { type });

function connectChannels() {
  const [music, sounds, voice] = ["music", "sounds", "voice"].map(channel);
  // A voice peaks at full scale by itself, so anything beside it could clip.
  const limiter = new DynamicsCompressorNode(context, { threshold: -4, knee: 0, ratio: 20, attack: 0.001 });
  const ducking = new GainNode(context);
  for (const each of [music.connect(ducking), sounds, voice]) each.connect(limiter);
  limiter.connect(context.destination);

  // voice.js tells, because the browser's own voice does not pass through here.
  document.addEventListener("speaking", ({ detail: isSpeaking }) => {
    const now = context.currentTime;
    ducking.gain.cancelScheduledValues(now);
    if (isSpeaking) ducking.gain.setTargetAtTime(gainOf(DUCKED_DB), now, DUCK_SECONDS);
    else ducking.gain.setTargetAtTime(1, now + HOLD_SECONDS, RETURN_SECONDS);
  });
  return { music, sounds, voice };
}

function channel(name) {
  const node = new GainNode(context, { gain: volume(name) });
  document.addEventListener("preference", ({ detail }) => {
    if (detail === `${name}_volume`) node.gain.setTargetAtTime(volume(name), context.currentTime, 0.01);
  });
  return node;
}

// What each screen decides for itself. A switch is a checkbox with data-preference,
// and a volume is a meter with data-volume between two buttons with data-step.

export const LOUDEST = 5; // a volume is a whole number from 1

const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");
const defaults = {
  music: true,
  sounds: true,
  voice: true,
  music_volume: LOUDEST - 1,
  sounds_volume: LOUDEST - 1,
  voice_volume: LOUDEST - 1,
  narrator: true,
  captions: false,
  fullscreen: false,
  calm: lessMotion.matches,
};
const KEY = "ghostroom-preferences";

const chosen = stored();

export const prefers = (name) => chosen[name] ?? defaults[name];

export function remember(name, value) {
  chosen[name] = value;
  showPreferences();
  try {
    localStorage.setItem(KEY, JSON.stringify(chosen));
  } catch {}
  document.dispatchEvent(new CustomEvent("preference", { detail: name }));
}

export function showPreferences() {
  for (const name of ["calm", "flat", "narrator", "remote"]) {
    document.documentElement.classList.toggle(name, Boolean(prefers(name)));
  }
  for (const box of document.querySelectorAll("[data-preference]")) {
    box.checked = Boolean(prefers(box.dataset.preference));
  }
  for (const meter of document.querySelectorAll("[data-volume]")) {
    const level = String(prefers(meter.dataset.volume));
    if (meter.ariaValueNow !== level) meter.ariaValueNow = level;
  }
}

// A private window may have no storage. Its choices then last as long as the page.
function stored() {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY)) };
  } catch {
    return {};
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.dataset.preference) remember(target.dataset.preference, target.checked);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-step]");
  if (!button) return;
  const name = button.parentNode.querySelector("[data-volume]").dataset.volume;
  remember(name, Math.max(1, Math.min(prefers(name) + Number(button.dataset.step), LOUDEST)));
});

lessMotion.addEventListener("change", ({ matches }) => {
  defaults.calm = matches;
  showPreferences();
});

showPreferences();

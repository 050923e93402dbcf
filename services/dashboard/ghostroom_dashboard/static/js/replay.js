// Every moment of a replay is a page. This fetches them in turn, and puts each where the last one was.

const STEP_MS = 1300;
const READING_MS_A_LETTER = 35;
const LONGEST_MS = 6000;

const byId = (id, page = document) => page.getElementById(id);
const slider = document.querySelector(".jump input");
const playButton = byId("by-itself");

let queue = Promise.resolve();
let timer;
let isPlaying = false;

// Moves wait for each other, since each starts from where the last one arrived.
function go(addressNow) {
  queue = queue.then(async () => {
    const address = addressNow();
    if (!address) return;
    const before = letters();
    await show(address).catch(() => location.assign(address));
    clearTimeout(timer);
    if (!byId("forward").href) setPlaying(false);
    if (isPlaying) timer = setTimeout(forward, timeToRead(letters() - before));
  });
}

async function show(address) {
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!byId("moment", page)) throw new Error("The room has something else to say.");
  const focused = document.activeElement.id;
  for (const id of ["moment", "place", "back", "forward"]) byId(id).replaceWith(byId(id, page));
  if (focused) byId(focused).focus({ preventScroll: true });
  if (!slider.matches(":active")) slider.value = page.querySelector(".jump input").value;
  const step = document.querySelector('[aria-current="step"]');
  byId("said").textContent = step.textContent;
  if (!slider.matches(":active")) step.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", address);
}

const letters = () => byId("moment").textContent.replace(/\s/g, "").length;
const timeToRead = (more) => Math.min(STEP_MS + Math.max(more, 0) * READING_MS_A_LETTER, LONGEST_MS);
const forward = () => go(() => byId("forward").href);

function setPlaying(wanted) {
  isPlaying = wanted;
  clearTimeout(timer);
  playButton.querySelector(".to-play").hidden = wanted;
  playButton.querySelector(".to-pause").hidden = !wanted;
}

function playOrPause() {
  setPlaying(!isPlaying);
  if (isPlaying) go(() => byId("forward").href || "?round=1");
}

function byHand(direction) {
  setPlaying(false);
  go(() => byId(direction).href);
}

playButton.hidden = false;
playButton.addEventListener("click", playOrPause);

document.querySelector(".controls").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  byHand(link.id);
});

// While the slider is dragged, only the round that it has reached is worth fetching.
let wantedRound;
slider.addEventListener("input", () => {
  setPlaying(false);
  wantedRound = slider.value;
  go(() => {
    const address = wantedRound && `?round=${wantedRound}`;
    wantedRound = null;
    return address;
  });
});

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target === slider) return;
  const direction = { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (direction) byHand(direction);
  else if (event.key === " " && event.target !== playButton) playOrPause();
  else return;
  event.preventDefault();
});

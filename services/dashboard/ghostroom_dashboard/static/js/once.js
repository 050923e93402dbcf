// A double click sends a form once. The browser would show only the second answer: "That is there already."

const PATIENCE_MS = 3000;
let last = {};

addEventListener("submit", (event) => {
  if (event.submitter === last.submitter && event.timeStamp - last.timeStamp < PATIENCE_MS) {
    event.preventDefault();
  } else {
    last = event;
  }
});

addEventListener("pagehide", () => {
  last = {};
});

// The dashboard answers 202 until it goes away, and anything else once it is back.

const LOOK_MS = 500;
const { href } = document.getElementById("onward");

async function look() {
  const answer = await fetch(href, { cache: "no-store" }).catch(() => null);
  if (answer?.status < 500 && answer.status !== 202) location.replace(href);
  else setTimeout(look, LOOK_MS);
}

look();

// The print pages: a choice shows at once, and each card's text is as large as fits.

const STEP = 0.95;
const SMALLEST_PT = 3;

const options = document.getElementById("print-options");
options?.addEventListener("change", () => options.submit());
document.getElementById("print")?.addEventListener("click", () => print());

function overflows(card) {
  const room = card.clientHeight - Number.parseFloat(getComputedStyle(card).paddingBottom);
  return card.lastElementChild.offsetTop + card.lastElementChild.offsetHeight > room + 1;
}

// Only the browser knows its fonts. All cards shrink together, so that a step takes one layout.
function fitTexts() {
  let cards = [...document.querySelectorAll("[data-largest-pt]")];
  const papers = cards[0]?.closest(".papers");
  papers?.classList.remove("fitted");
  for (let scale = 1; cards.length; scale *= STEP) {
    for (const card of cards) card.style.setProperty("--size", `${card.dataset.largestPt * scale}pt`);
    cards = cards.filter((card) => overflows(card) && card.dataset.largestPt * scale > SMALLEST_PT);
  }
  papers?.classList.add("fitted");
}

fitTexts();
document.fonts.ready.then(fitTexts);

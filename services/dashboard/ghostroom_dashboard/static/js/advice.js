// Puts the things to act on in the place of the link to them. The statistics do not wait for the deck.

const link = document.querySelector("#advice a");
if (link) fetch(link.href).then(show, () => {});

async function show(response) {
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  link.parentNode.replaceWith(...page.querySelectorAll(".advice"));
}

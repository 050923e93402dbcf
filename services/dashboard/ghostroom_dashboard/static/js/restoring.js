// Restores without leaving this page: the room would be gone before another had loaded.

const LOOK_MS = 500;
const form = document.getElementById("restore");

// The dashboard answers 202 until it goes away, and anything else once it is back.
async function goOnTo(address) {
  const answer = await fetch(address, { cache: "no-store" }).catch(() => null);
  if (answer?.status < 500 && answer.status !== 202) location.replace(address);
  else setTimeout(() => goOnTo(address), LOOK_MS);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  form.querySelector(".buttons").hidden = true;
  form.querySelector("[role=status]").hidden = false;
  const answer = await fetch(form.action, { method: "POST" }).catch(() => null);
  if (answer && answer.status !== 202)
    form.submit(); // nothing has changed, and this shows why not
  else goOnTo(answer?.headers.get("Location") ?? "/admin/backups");
});

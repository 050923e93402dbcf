// Turns an evening's podium into a PNG. Sharing and the clipboard need a secure context, and the content
// security policy allows no blob as a picture, so it goes by data URLs.

const drawing = document.getElementById("drawing").content.firstElementChild;
const panel = document.getElementById("podium");
const numberIn = (element, name) => Number(element.getAttribute(name));

// An SVG that is used as a picture can load nothing: it takes the sprites along, and has no font for its texts.
const texts = [...drawing.querySelectorAll("text")];
for (const text of texts) text.remove();
for (const sprite of document.querySelectorAll(".sprite")) drawing.append(...sprite.cloneNode(true).children);

const art = new Image();
art.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`;

function write(context, text) {
  const [size, widest] = [numberIn(text, "font-size"), numberIn(text, "textLength")];
  const fontOf = (pixels) => `700 ${pixels}px Fredoka, system-ui, sans-serif`;
  context.font = fontOf(size);
  context.font = fontOf(size * Math.min(1, widest / context.measureText(text.textContent).width));
  context.fillStyle = text.getAttribute("fill");
  context.fillText(text.textContent, numberIn(text, "x"), numberIn(text, "y"));
}

Promise.all([art.decode(), document.fonts.load("700 1em Fredoka")]).then(() => {
  const canvas = Object.assign(document.createElement("canvas"), { width: art.width, height: art.height });
  const context = canvas.getContext("2d");
  context.drawImage(art, 0, 0);
  context.textAlign = "center";
  for (const text of texts) write(context, text);
  const png = canvas.toDataURL();
  panel.querySelector("img").src = png;
  panel.querySelector("[download]").href = png;
  panel.hidden = false;
});

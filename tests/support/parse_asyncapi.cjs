// Prints what the official parser makes of the document on standard input.
const { Parser } = require("@asyncapi/parser");

new Parser().parse(require("node:fs").readFileSync(0, "utf8")).then(({ document, diagnostics }) => {
  const faults = diagnostics.map(({ code, message, path }) => `${code} at ${path.join("/")}: ${message}`);
  const addresses = document?.channels().all().map((channel) => channel.address());
  console.log(JSON.stringify({ faults, addresses }));
});

// The report's data, and the elements that all views are made of.

const $ = (selector) => document.querySelector(selector);
const report = JSON.parse($(".report-data").textContent);
const arms = ["baseline", "candidate"];
const dash = "–";

/** Strings become text nodes, so a user's text is never markup. Children that are null or false are left out. */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value != null) made.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) made.append(child);
  return made;
}

const span = (className, ...children) => element("span", { class: className }, children);
const small = (...children) => element("small", {}, children);
const hint = (...children) => element("p", { class: "hint" }, children);
const button = (text, click) => element("button", { click }, text);

/** A section with a `name` gets a link in the header. */
const section = (id, heading, children, name) =>
  element("section", { id, "data-name": name }, element("h2", {}, heading), children);

/** Each line has a label, a text and perhaps a tone. One without a text is left out. */
const definitions = (lines) =>
  element(
    "dl",
    {},
    lines
      .filter(({ text }) => text)
      .map(({ label, text, tone }) => [element("dt", { class: tone }, label), element("dd", {}, text)]),
  );

const tones = {
  faster: "good",
  match: "good",
  slower: "bad",
  failed: "bad",
  mismatch: "bad",
  unclear: "doubtful",
  inconclusive: "doubtful",
  skipped: "doubtful",
  same: "muted",
};
const badge = (status) => span(`badge ${tones[status]}`, status);

// Kernels

const kernelsByName = new Map(
  report.kernels.map((kernel, position) => [kernel.name, Object.assign(kernel, { position })]),
);
const hasGoneWrong = (kernel) => kernel.error != null || kernel.check.status === "mismatch";
const anchorOf = (name) => `#kernel=${encodeURIComponent(name)}`;
const kernelLink = (name, text = name) =>
  kernelsByName.has(name) ? element("a", { href: anchorOf(name) }, text) : text;

/** The kernel with its IR, steps, samples and ledger, which are parsed only now. */
function withDetails(kernel) {
  const details = JSON.parse(document.getElementsByClassName("kernel-data")[kernel.position].textContent);
  for (const arm of arms) Object.assign(details[arm], kernel[arm]);
  return { ...kernel, ...details };
}

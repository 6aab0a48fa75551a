// Moves between the overview and the kernels, as the address says, and handles the keys.

const overviewTitle = document.title;
let openKernel = null;
let overviewScroll = 0;

/** The kernel that is `by` places after the open one, in the table as it is sorted and filtered. */
function neighbour(by) {
  const index = kernelTable.shown.indexOf(openKernel);
  return index < 0 ? null : kernelTable.shown[index + by];
}

function showKernel(kernel) {
  if (!openKernel) overviewScroll = scrollY;
  openKernel = kernel;
  document.title = `${kernel.name}: ${overviewTitle}`;
  $("#overview").hidden = true;
  $("#detail").hidden = false;
  $("#detail").replaceChildren(...kernelView(kernel));
  const links = [
    ["Previous (k)", neighbour(-1)],
    ["Next (j)", neighbour(1)],
  ].filter(([, other]) => other);
  $("nav").replaceChildren(
    element("a", { href: "#kernels" }, "← All kernels (Esc)"),
    ...links.map(([text, { name }]) => kernelLink(name, text)),
  );
  $("#detail h2").focus();
  scrollTo(0, 0);
}

function showOverview() {
  const left = openKernel;
  openKernel = null;
  document.title = overviewTitle;
  $("#overview").hidden = false;
  $("#detail").hidden = true;
  $("#detail").replaceChildren();
  $("nav").replaceChildren(
    ...[...document.querySelectorAll("[data-name]")].map(({ id, dataset }) =>
      element("a", { href: `#${id}` }, dataset.name),
    ),
  );
  const target = document.getElementById(location.hash.slice(1));
  if (!left || location.hash === "#top") return target ? target.scrollIntoView() : scrollTo(0, 0);
  // The reader is put back where they were, and at the kernel's row if they asked for the table.
  scrollTo(0, overviewScroll);
  kernelTable
    .reveal(left)
    ?.querySelector("a")
    .focus({ preventScroll: target !== $("#kernels") });
}

function route() {
  const kernel = kernelsByName.get(new URLSearchParams(location.hash.slice(1)).get("kernel"));
  if (kernel) showKernel(kernel);
  else showOverview();
  drawCharts();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "search") return;
  const other = openKernel && { j: neighbour(1), k: neighbour(-1) }[event.key];
  if (other) location.hash = anchorOf(other.name);
  else if (event.key === "Escape" && openKernel) location.hash = "#kernels";
  else if (event.key === "/" && !openKernel) $("#filter")?.focus();
  else return;
  event.preventDefault();
}

history.scrollRestoration = "manual";
drawOverview();
route();
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawCharts({ again: true }));

// Draws a report. Its text reaches the page only through textContent.
"use strict";

const $ = (selector) => document.querySelector(selector);
const report = JSON.parse($("#report").textContent);
const arms = ["baseline", "candidate"];
const usualNames = {
  "uop-lower-direct": "no graph_rewrite", "uop-views-direct": "no graph_rewrite",
  "uop-graph-rewrite": "graph_rewrite", "uop-views-rewrite": "graph_rewrite",
};

function armName(arm) {
  const isUsual = new Set(arms.map((each) => usualNames[report[each]] ?? "other"));
  if (isUsual.size === 2 && !isUsual.has("other")) return usualNames[report[arm]];
  const program = report.options.opt?.[arm] ?? (arm === "baseline" ? report.options.against : null);
  const plugins = report.options.arm_plugins?.[arm].join(" and ");
  return `${arm}: ${report[arm] || "no passes"}${program ? `, in ${program}` : ""}${plugins ? `, with ${plugins}` : ""}`;
}

const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const micros = (ns) => `${(ns / 1e3).toFixed(1)} µs`;
const signed = (percent) => (percent > 0 ? "+" : "") + percent.toFixed(1);
const percentOf = (ratio) => (1 - ratio) * 100;
const grouped = (count) => count?.toLocaleString("en") ?? "–";

/** Instructions and memory, where they were measured. */
const readings = [{ field: "instructions", title: "instructions" }, { field: "peak_bytes", title: "peak bytes" }]
  .filter(({ field }) => report.summary.candidate[field] != null);
const growthOf = (kernel, field) =>
  (kernel.baseline[field] ? (kernel.candidate[field] / kernel.baseline[field] - 1) * 100 : null);

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Charts

function drawChart(canvas, config, axisTitle) {
  if (!globalThis.Chart) {
    if (!canvas.hidden) canvas.after(element("p", "There is no chart: rewrite-bench was built without Chart.js."));
    canvas.hidden = true;
    return;
  }
  Chart.getChart(canvas)?.destroy();
  Object.assign(Chart.defaults, { color: color("muted"), borderColor: color("line") });
  const y = { beginAtZero: true, title: { display: true, text: "lowering time (µs)" } };
  const x = { title: { display: Boolean(axisTitle), text: axisTitle }, ...config.x };
  const options = { animation: false, maintainAspectRatio: false, scales: { x, y: { ...y, ...config.y } } };
  new Chart(canvas, { ...config, options });
}

const errorBars = {
  id: "errorBars",
  afterDatasetDraw({ ctx, scales, data }, { index, meta }) {
    ctx.save();
    ctx.strokeStyle = color("text");
    ctx.beginPath();
    meta.data.forEach((bar, position) => {
      const ends = data.datasets[index].intervals[position].map((end) => scales.y.getPixelForValue(end));
      const cap = Math.min(bar.width / 4, 6);
      ctx.moveTo(bar.x, ends[0]);
      ctx.lineTo(bar.x, ends[1]);
      for (const end of ends) {
        ctx.moveTo(bar.x - cap, end);
        ctx.lineTo(bar.x + cap, end);
      }
    });
    ctx.stroke();
    ctx.restore();
  },
};

function drawWorst() {
  const worst = report.kernels.filter((kernel) => kernel.samples).slice(0, 20);
  $("#worst").hidden = worst.length === 0;
  if (worst.length === 0) return;
  const datasets = arms.map((arm) => ({
    label: armName(arm),
    backgroundColor: color(arm),
    maxBarThickness: 48,
    data: worst.map((kernel) => kernel[arm].lower_ns / 1e3),
    intervals: worst.map((kernel) => kernel[arm].lower_ns_ci.map((end) => end / 1e3)),
  }));
  drawChart($("#worst canvas"), {
    type: "bar",
    data: { labels: worst.map((kernel) => kernel.name), datasets },
    plugins: [errorBars],
    x: { grid: { display: false }, ticks: { autoSkip: false } },
    y: { suggestedMax: Math.max(...datasets.flatMap((set) => set.intervals.flat())) },
  });
}

function drawReadings() {
  $("#readings").hidden = readings.length === 0;
  if (readings.length === 0) return;
  const [{ field, title }] = readings;
  const worst = report.kernels.filter((kernel) => kernel.candidate[field] != null)
    .sort((a, b) => growthOf(b, field) - growthOf(a, field)).slice(0, 20);
  $("#readings h2").textContent = `The worst growth in ${title}`;
  const bars = { backgroundColor: color("candidate"), maxBarThickness: 48 };
  drawChart($("#readings canvas"), {
    type: "bar",
    data: {
      labels: worst.map((kernel) => kernel.name),
      datasets: [{ ...bars, label: armName("candidate"), data: worst.map((kernel) => growthOf(kernel, field)) }],
    },
    x: { grid: { display: false }, ticks: { autoSkip: false } },
    y: { title: { display: true, text: `${title} above the baseline's (%)` } },
  });
}

function drawSamples(kernel) {
  const canvas = $("#detail canvas");
  canvas.parentElement.hidden = !kernel.samples;
  if (!kernel.samples) return;
  const datasets = arms.map((arm) => ({
    label: armName(arm),
    backgroundColor: color(arm),
    pointRadius: 2,
    pointBorderWidth: 0,
    data: kernel.samples[`${arm}_ns`].flatMap((times, worker) =>
      times.map((ns, pair) => ({ x: worker + (pair + 0.5) / times.length, y: ns / 1e3 }))),
  }));
  const x = { min: 0, max: kernel.samples.baseline_ns.length };
  drawChart(canvas, { type: "scatter", data: { datasets }, x }, "worker process");
}

// The ledger

function showLedger(holder, ledger) {
  holder.parentElement.hidden = !ledger;
  if (!ledger) return;
  const isCounted = ledger.rows.some((row) => row.instructions != null);
  const cost = (row) => (isCounted ? row.instructions ?? 0 : row.failed_ns + row.rewrite_ns);
  const time = (ns) => (ns == null ? null : micros(ns));
  const hasTimedRules = (pass) => ledger.rows.some((row) => row.pass === pass && row.rule && cost(row) > 0);
  const table = element("table", "");
  const addRow = (tag, cells) => table.insertRow().append(
    ...cells.map((text, column) => element(tag, text ?? "–", column > 1 ? "number" : "")));
  addRow("th", ["pass", "rule", "attempts", "hits", "in failures", "in rewrites", "ops removed",
    ...(isCounted ? ["instructions"] : [])]);
  for (const row of [...ledger.rows].sort((a, b) => cost(b) - cost(a))) {
    const rule = row.rule ?? (hasTimedRules(row.pass) ? "(outside any rule)" : "(whole pass)");
    addRow("td", [row.pass, rule, row.attempts, row.hits,
      row.rule && time(row.failed_ns), time(row.rewrite_ns), row.ops_removed,
      ...(isCounted ? [grouped(row.instructions)] : [])]);
  }
  holder.replaceChildren(table);
}

// A suite

function showSuite() {
  if (!report.suite) return;
  const fill = (section, titles, rows) => {
    section.hidden = rows.length === 0;
    const table = section.querySelector("table");
    table.createTHead().insertRow().append(...titles.map((title) => element("th", title)));
    const body = table.createTBody();
    for (const cells of rows) body.insertRow().append(...cells.map((text) => element("td", text ?? "–")));
  };
  fill($("#left-out"), ["reason", "test", "line", "detail"],
    report.suite.left_out.map((each) => [each.reason, each.test, each.line, each.detail])
      .sort(([a], [b]) => a.localeCompare(b)));
  fill($("#unfired"), ["attempts", "pattern"],
    Object.entries(report.suite.patterns).filter(([, tally]) => tally.hits + tally.uncounted === 0)
      .map(([name, tally]) => [tally.attempts, name]));
}

// One kernel

/** Shows the IR after the slider's step, with what that step removed and added. */
function showStep() {
  const steps = selected().steps;
  const slider = $("#steps input");
  const step = steps[slider.value];
  let lines = [];
  for (const { removed, added } of steps.slice(0, slider.value)) {
    lines = lines.filter((_, number) => !removed.includes(number));
    for (const { at, text } of added) lines.splice(at, 0, text);
  }
  const shown = [];
  const additions = [...step.added];
  let next = 0;
  const flush = () => {
    for (; additions[0]?.at === next; ++next) shown.push(element("ins", `+ ${additions.shift().text}`));
  };
  lines.forEach((text, number) => {
    if (step.removed.includes(number)) return shown.push(element("del", `- ${text}`));
    flush();
    ++next;
    shown.push(element("span", `  ${text}`));
  });
  flush();
  const listing = $("#steps pre");
  listing.replaceChildren(...shown);
  listing.scrollTop = (listing.querySelector("ins, del")?.offsetTop ?? 0) - 60;
  $("#steps span").textContent = `${slider.value} of ${slider.max}: ${step.rule ? `${step.rule} in ` : ""}${step.pass}`;
}

const anchorOf = (kernel) => `#kernel-${kernel.index}`;
const selected = () => report.kernels.find((kernel) => anchorOf(kernel) === location.hash) ?? report.kernels[0];

function showDetail() {
  const kernel = selected();
  $("#detail").hidden = !kernel;
  if (!kernel) return;
  $("#detail h2").textContent = kernel.name;
  $("#facts").textContent = [
    `Layers: ${kernel.layers.join(", ")}`, kernel.tests && `Tests: ${kernel.tests.join(", ")}`,
    kernel.pipelines && `Pipeline: ${kernel.pipelines.candidate}`,
    kernel.plan && `Plan: ${kernel.plan}`, kernel.error, kernel.check.reason,
  ].filter(Boolean).join(". ");
  for (const arm of arms) {
    const listing = $(`#${arm}-ir`);
    listing.textContent = kernel[arm].ir ?? "";
    listing.previousElementSibling.textContent = `${armName(arm)} (${kernel[arm].ops ?? "no"} ops)`;
  }
  $("#group-ir").textContent = kernel.ir;
  drawSamples(kernel);
  showLedger($("#detail .ledger"), kernel.ledger);
  $("#steps").hidden = !(kernel.steps?.length > 1);
  if ($("#steps").hidden) return;
  Object.assign($("#steps input"), { max: kernel.steps.length - 1, value: 1 });
  showStep();
}

// The table

const runColumns = [
  { title: "baseline run", value: (k) => k.baseline.run_ns, format: micros },
  { title: "candidate run", value: (k) => k.candidate.run_ns, format: micros },
  { title: "run change", value: (k) => k.run?.pct_change ?? null, format: (percent) => `${signed(percent)}%` },
  {
    title: "pays back",
    value: (k) => (k.run?.payback ? (k.run.payback.launches ?? Infinity) : null),
    format: (launches, k) => {
      const { status, launches_ci: interval } = k.run.payback;
      if (launches === Infinity) return status;
      return `after ${launches}${interval ? ` [${interval.join(", ")}]` : ""}`;
    },
  },
  ...(report.kernels.some((k) => k.run?.inputs) ? [{ title: "timed on", value: (k) => k.run?.inputs }] : []),
];

const timeColumns = [
  { title: "baseline", value: (k) => k.baseline.lower_ns, format: micros },
  { title: "candidate", value: (k) => k.candidate.lower_ns, format: micros },
  { title: "change", value: (k) => k.pct_change, format: (percent) => `${signed(percent)}%` },
  {
    title: "95% interval",
    value: (k) => k.ratio_ci && percentOf(k.ratio_ci[1]),
    format: (low, k) => `[${signed(low)}, ${signed(percentOf(k.ratio_ci[0]))}]`,
  },
  { title: "verdict", value: (k) => k.verdict, isStatus: true },
];

const readingColumns = readings.flatMap(({ field, title }) => [
  { title, value: (k) => k.candidate[field], format: (now, k) => `${grouped(k.baseline[field])} → ${grouped(now)}` },
  {
    title: "growth",
    value: (k) => growthOf(k, field),
    format: (percent) => `${percent > 0 ? "+" : ""}${percent.toFixed(2)}%`,
  },
]);

const columns = [
  { title: "kernel", value: (k) => k.name },
  { title: "layer", value: (k) => k.layers[0] },
  { title: "count", value: (k) => k.count, format: String },
  ...(report.options.counts && readings.length > 0 ? [] : timeColumns),
  ...readingColumns,
  { title: "ops", value: (k) => k.candidate.ops, format: (ops, k) => `${k.baseline.ops} → ${ops}` },
  { title: "rewrites", value: (k) => k.candidate.rewrites, format: String },
  { title: "check", value: (k) => k.check.status, isStatus: true },
  ...(report.timer ? runColumns : []),
  ...(report.suite ? [{ title: "pipeline", value: (k) => k.pipelines?.candidate }] : []),
];
let order = { column: null, sign: 1 };

function compare(a, b) {
  if (!order.column) return 0;
  const [x, y] = [a, b].map(order.column.value);
  if (x == null || y == null) return Number(x == null) - Number(y == null);
  return order.sign * (order.column.format ? x - y : x.localeCompare(y, "en", { numeric: true }));
}

function rowOf(kernel) {
  const row = element("tr", "", kernel === selected() ? "selected" : "");
  for (const column of columns) {
    const value = column.value(kernel);
    const text = value == null ? "–" : column.format?.(value, kernel) ?? value;
    row.append(element("td", text, column.format ? "number" : column.isStatus ? text : ""));
  }
  row.firstChild.replaceChildren(Object.assign(element("a", kernel.name), { href: anchorOf(kernel) }));
  return row;
}

function fillTable() {
  const words = $("#filter").value.toLowerCase().split(/\s+/);
  const matches = (k) => {
    const text = [k.name, k.verdict, k.check.status, k.pipelines?.candidate, ...k.layers, ...k.fused_layers]
      .join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const kernels = report.kernels.filter(matches).sort(compare);
  $("#kernels tbody").replaceChildren(...kernels.map(rowOf));
  $("#shown").textContent = `${kernels.length} of ${report.kernels.length} shown.` +
    (columns.includes(timeColumns[0]) ? " A negative change is slower." : "");
}

for (const column of columns) {
  const header = element("th", "", column.format ? "number" : "");
  header.append(element("button", column.title));
  header.firstChild.addEventListener("click", () => {
    order = { column, sign: order.column === column ? -order.sign : 1 };
    $("th[aria-sort]")?.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
    fillTable();
  });
  $("#kernels thead tr").append(header);
}

function draw() {
  drawWorst();
  drawReadings();
  fillTable();
  showDetail();
}

$("#filter").addEventListener("input", fillTable);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
$("#steps input").addEventListener("input", showStep);
for (const [button, by] of [["#previous", -1], ["#next", 1]]) {
  $(button).addEventListener("click", () => {
    $("#steps input").stepUp(by);
    showStep();
  });
}
showLedger($("#ledger .ledger"), report.summary.ledger);
showSuite();
addEventListener("hashchange", () => {
  fillTable();
  showDetail();
  $("#detail").scrollIntoView();
});
draw();

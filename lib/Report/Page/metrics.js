// The metrics, and how their values and changes are written.

function formatScaled(value, base, units) {
  if (value == null) return dash;
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; ++unit) value /= base;
  const decimals = unit === 0 && Number.isInteger(value) ? 0 : (Math.abs(value) < 9.995) + (Math.abs(value) < 99.95);
  return value.toFixed(decimals) + units[unit];
}

const formatDuration = (ns) => formatScaled(ns, 1000, ["\u00a0ns", "\u00a0µs", "\u00a0ms", "\u00a0s"]);
const formatBytes = (bytes) => formatScaled(bytes, 1024, ["\u00a0B", "\u00a0KiB", "\u00a0MiB", "\u00a0GiB"]);
const formatLarge = (count) => formatScaled(count, 1000, ["", "k", "M", "G", "T"]);
const formatCount = (count) =>
  count?.toLocaleString("en", Number.isInteger(count) ? {} : { maximumSignificantDigits: 4 }) ?? dash;
const plural = (count, one, many = `${one}s`) => `${formatCount(count)} ${count === 1 ? one : many}`;
const formatFactor = (factor) => `${factor < 9.95 ? factor.toFixed(1) : formatCount(Math.round(factor))}×`;
const formatPercent = (ratio) => `${ratio > 1 ? "−" : "+"}${Math.abs(100 - 100 * ratio).toFixed(1)}%`;

/** Beyond these ratios a percentage is hard to read. Format.cpp has the same limits. */
const [muchFaster, muchSlower, farSlower] = [0.1, 2, 10];

function formatRatio(ratio) {
  if (ratio >= muchSlower) return `${formatFactor(ratio)} slower`;
  return ratio <= muchFaster ? `${formatFactor(1 / ratio)} faster` : formatPercent(ratio);
}

// A subject is a kernel, a model, the summary or a row of an ablation. A metric reads from it the values of the
// `baseline` and the `candidate`, and unless it is exact, their paired `ratio`, its `ratio_ci` and a `verdict`.

function armMetric(title, field, format, more) {
  const changeOf = more.changeOf ?? (() => null);
  const read = (subject) => {
    const { ratio, ratio_ci, verdict } = changeOf(subject) ?? {};
    return { baseline: subject.baseline[field], candidate: subject.candidate[field], ratio, ratio_ci, verdict };
  };
  return { title, field, read, format, brief: format, ...more };
}

const loweringTime = armMetric("lowering time", "lower_ns", formatDuration, { changeOf: (subject) => subject });
const runTime = armMetric("run time", "run_ns", formatDuration, { changeOf: (subject) => subject.run });
const opCount = armMetric("ops", "ops", formatCount, { less: "fewer" });

const customMetrics = [
  ...new Map(
    report.kernels
      .flatMap((kernel) => kernel.metrics ?? [])
      .map(({ name, unit, exact }) => {
        const read = (subject) => {
          const found = subject.metrics?.find((each) => each.name === name) ?? {};
          return exact ? { baseline: found.baseline, candidate: found.candidate } : found;
        };
        const format = (value) => (value == null ? dash : `${formatCount(value)}\u00a0${unit}`);
        return [name, { title: name, read, format, brief: formatCount, less: exact ? "less" : null }];
      }),
  ).values(),
];

const isMeasured = (metric, subject) => arms.some((arm) => metric.read(subject)[arm] != null);

/** Those that the report has. An exact one has the word for `less` of it. */
const metrics = [
  loweringTime,
  runTime,
  armMetric("instructions", "instructions", formatCount, { less: "fewer", brief: formatLarge }),
  armMetric("peak memory", "peak_bytes", formatBytes, { less: "less" }),
  ...customMetrics,
  opCount,
  armMetric("rewrites", "rewrites", formatCount, { less: "fewer" }),
].filter((metric) => report.kernels.some((kernel) => isMeasured(metric, kernel)));

/** What subjects are sorted by, so that the largest is the worst: the ratio, or the value if only one arm has it. */
function severityOf(metric, subject) {
  const { baseline, candidate, ratio } = metric.read(subject);
  if (baseline == null || candidate == null) return candidate ?? baseline;
  if (ratio != null) return ratio;
  return baseline === candidate ? 1 : candidate / (baseline || 1e-9);
}

/** Words, since a sign would mean the opposite of what it means for times. */
function describeExactChange({ less, brief }, { baseline, candidate }) {
  if (baseline === candidate) return span("muted", "same");
  const word = candidate > baseline ? "more" : less;
  const ratio = candidate / baseline;
  const percent = Math.abs(100 * ratio - 100);
  if (baseline <= 0 || percent < 0.005) return `${brief(Math.abs(candidate - baseline))} ${word}`;
  if (ratio >= muchSlower) return `${formatFactor(ratio)} as ${less === "fewer" ? "many" : "much"}`;
  return `${percent.toFixed(percent < 1 ? 2 : 1)}% ${word}`;
}

function describePairedChange({ format }, { baseline, ratio, verdict }) {
  const text = ratio >= farSlower ? `+${format(baseline * (ratio - 1))}` : formatRatio(ratio);
  return [span(`whole ${tones[verdict] ?? ""}`, text), verdict && !text.endsWith(verdict) && [" ", badge(verdict)]];
}

function describeInterval({ ratio, ratio_ci: ends }) {
  if (!ends) return null;
  if (ratio <= muchFaster)
    return ends
      .map((end) => formatFactor(1 / end))
      .reverse()
      .join(" to ");
  return (ratio >= muchSlower ? ends.map(formatFactor) : ends.map(formatPercent).reverse()).join(" to ");
}

/** The `change` and the `values` behind it. Where only one arm was measured, its value takes the change's place. */
function describeMetric(metric, subject, format = metric.format) {
  const reading = metric.read(subject);
  const { baseline, candidate } = reading;
  if (candidate == null) return { change: format(baseline), values: baseline != null && "baseline only" };
  if (baseline == null) return { change: format(candidate) };
  let change = reading.verdict ? badge(reading.verdict) : dash;
  if (metric === runTime && subject.run?.same_code) change = span("muted", "same code");
  else if (reading.ratio != null) change = describePairedChange(metric, reading);
  else if (metric.less) change = describeExactChange(metric, reading);
  return { change, values: `${format(baseline)}\u00a0→ ${format(candidate)}`, interval: describeInterval(reading) };
}

function describePayback({ status, launches, launches_ci: ends }) {
  if (launches == null) return { change: span(status === "same code" ? "muted" : "doubtful", status) };
  return {
    change: launches === 0 ? "at once" : `after ${plural(launches, "launch", "launches")}`,
    interval: ends?.[1] > 0 ? ends.map(formatCount).join(" to ") : null,
  };
}

// As tiles, and as the columns of a table

const tile = (title, { change, values, interval }) =>
  element(
    "div",
    { class: "tile" },
    small(title),
    element("strong", {}, change),
    values && small(values),
    interval && small(`95%: ${interval}`),
  );

function tilesOf(subject, first) {
  const measured = metrics.filter((metric) => isMeasured(metric, subject));
  const tiles = [first, ...measured.map((metric) => tile(metric.title, describeMetric(metric, subject)))];
  if (subject.run?.payback) {
    const codegen = arms.map((arm) => formatDuration(subject[arm].codegen_ns)).join("\u00a0→ ");
    tiles.push(tile("pays back", { ...describePayback(subject.run.payback), values: `codegen ${codegen}` }));
  }
  const mostColumns = 6;
  const columns = Math.ceil(tiles.length / Math.ceil(tiles.length / mostColumns));
  return element("div", { class: "tiles", style: `--columns: ${columns}` }, tiles);
}

/** A column for each of the `wanted` metrics that some of the `subjects` have. */
function metricColumns(subjects, wanted = metrics) {
  const columns = wanted
    .filter((metric) => subjects.some((each) => isMeasured(metric, each)))
    .map((metric) => ({
      title: metric.title,
      isNumeric: true,
      value: (subject) => severityOf(metric, subject),
      cell: (subject) => {
        const { change, values, interval } = describeMetric(metric, subject, metric.brief);
        return element("div", { title: interval && `95% interval: ${interval}` }, change, values && small(values));
      },
    }));
  const payback = {
    title: "pays back",
    isNumeric: true,
    value: ({ run }) => run?.payback && (run.payback.launches ?? (run.payback.status === "never" ? Infinity : null)),
    cell: ({ run }) => (run?.payback ? describePayback(run.payback).change : dash),
  };
  return subjects.some(({ run }) => run?.payback) ? [...columns, payback] : columns;
}

// The charts, which Chart.js draws.

const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most / 2)}…${text.slice(1 - most / 2)}` : text;
const legendNames = {
  "uop-lower-direct": "no graph_rewrite",
  "uop-views-direct": "no graph_rewrite",
  "uop-graph-rewrite": "graph_rewrite",
  "uop-views-rewrite": "graph_rewrite",
};

function legendOf(arm) {
  const [baseline, candidate] = arms.map((each) => legendNames[report[each]]);
  return baseline && candidate && baseline !== candidate ? legendNames[report[arm]] : arm;
}

/** What makes the configuration of each canvas's chart. It is asked again when the colours change. */
const configurers = new WeakMap();

/** A place for a chart, which `drawCharts` fills once it is in the document. */
function plot(description, configure, height) {
  if (!globalThis.Chart) return hint("There is no chart: rewrite-bench was built without Chart.js.");
  const canvas = element("canvas", { role: "img", "aria-label": description });
  configurers.set(canvas, configure);
  return element("div", { class: "plot", style: height && `height: ${height}px` }, canvas);
}

function drawCharts({ again = false } = {}) {
  if (!globalThis.Chart) return;
  for (const chart of Object.values(Chart.instances)) if (again || !chart.canvas.isConnected) chart.destroy();
  Object.assign(Chart.defaults, {
    color: color("muted"),
    borderColor: color("line"),
    animation: false,
    maintainAspectRatio: false,
  });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });
  for (const canvas of document.querySelectorAll("canvas"))
    if (!Chart.getChart(canvas)) new Chart(canvas, configurers.get(canvas)());
}

const errorBars = {
  id: "errorBars",
  afterDatasetDraw({ ctx, scales, data }, { index, meta }) {
    ctx.save();
    ctx.strokeStyle = color("text");
    ctx.beginPath();
    meta.data.forEach((bar, position) => {
      const ends = data.datasets[index].intervals[position]?.map((end) => scales.x.getPixelForValue(end));
      if (!ends) return;
      ctx.moveTo(ends[0], bar.y);
      ctx.lineTo(ends[1], bar.y);
      for (const end of ends) {
        ctx.moveTo(end, bar.y - 2.5);
        ctx.lineTo(end, bar.y + 2.5);
      }
    });
    ctx.stroke();
    ctx.restore();
  },
};

/** Both arms' values of `metric` for each kernel. A click opens the kernel. */
function plotKernels(kernels, metric) {
  return plot(
    `The ${metric.title} of both arms, for the worst kernels`,
    () => {
      const datasets = arms
        .filter((arm) => kernels.some((kernel) => metric.read(kernel)[arm] != null))
        .map((arm) => ({
          label: legendOf(arm),
          backgroundColor: color(arm),
          barPercentage: 1,
          categoryPercentage: 0.72,
          data: kernels.map((kernel) => metric.read(kernel)[arm]),
          intervals: kernels.map((kernel) => kernel[arm][`${metric.field}_ci`]),
        }));
      const x = {
        suggestedMax: Math.max(0, ...datasets.flatMap(({ intervals }) => intervals.map((ends) => ends?.[1] ?? 0))),
        ticks: { callback: (value) => metric.brief(value), maxTicksLimit: 6, maxRotation: 0 },
      };
      const y = {
        grid: { display: false },
        ticks: { autoSkip: false, callback: (index) => shortened(kernels[index].name, 30) },
      };
      const label = ({ dataset, raw }) => `${dataset.label}: ${metric.format(raw)}`;
      return {
        type: "bar",
        data: { labels: kernels.map(({ name }) => name), datasets },
        plugins: [errorBars],
        options: {
          indexAxis: "y",
          scales: { x, y },
          interaction: { mode: "index", axis: "y", intersect: false },
          plugins: { tooltip: { callbacks: { label } } },
          onClick: (_, [bar]) => bar && location.assign(anchorOf(kernels[bar.index].name)),
        },
      };
    },
    70 + 22 * kernels.length,
  );
}

/** `timesOf` gives an arm's times as groups, such as workers, which are drawn side by side. */
function plotSamples(timesOf, groupTitle) {
  return plot("Every sample of this kernel", () => {
    const datasets = arms
      .filter((arm) => timesOf(arm))
      .map((arm) => ({
        label: legendOf(arm),
        backgroundColor: color(arm),
        pointRadius: 2.5,
        pointBorderWidth: 0,
        data: timesOf(arm).flatMap((times, group) =>
          times.map((y, index) => ({ x: group + (index + 0.5) / times.length, y })),
        ),
      }));
    const groups = Math.max(...arms.map((arm) => timesOf(arm)?.length ?? 0));
    const x = { min: 0, max: groups, ticks: { precision: 0 }, title: { display: true, text: groupTitle } };
    const y = { beginAtZero: true, ticks: { callback: (ns) => formatDuration(ns), maxTicksLimit: 6 } };
    const label = ({ raw }) => formatDuration(raw.y);
    return {
      type: "scatter",
      data: { datasets },
      options: { scales: { x, y }, plugins: { tooltip: { callbacks: { label } } } },
    };
  });
}

/** Time against size on log axes, where an exponent is a slope. */
function plotGrowth(fits, labelOf) {
  // Okabe and Ito's colours, which show on both backgrounds.
  const palette = ["#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];
  return plot(
    "The time of the steepest passes and rules, by size",
    () => {
      const datasets = fits.slice(0, palette.length).map((fit, index) => ({
        label: labelOf(fit),
        borderColor: palette[index],
        backgroundColor: palette[index],
        borderWidth: 2,
        showLine: true,
        data: fit.points.filter(({ ns }) => ns >= 1).map(({ ops, ns }) => ({ x: ops, y: ns })),
      }));
      const [first, last] = [0, -1].map((index) => datasets[0].data.at(index));
      if (first) {
        const data = [first, { x: last.x, y: (first.y * last.x) / first.x }];
        datasets.push({
          label: "linear growth",
          borderColor: color("muted"),
          borderDash: [4, 4],
          borderWidth: 1,
          pointRadius: 0,
          showLine: true,
          data,
        });
      }
      const axis = (text, format, digits) => ({
        type: "logarithmic",
        title: { display: true, text },
        ticks: { callback: (value) => (digits.test(value.toExponential()) ? format(value) : null), maxRotation: 0 },
      });
      const label = ({ dataset, raw }) => `${dataset.label}: ${formatDuration(raw.y)} at ${plural(raw.x, "op")}`;
      const sizes = datasets.flatMap(({ data }) => data.map(({ x }) => x));
      const scales = {
        x: { ...axis("ops", formatCount, /^[125]e/), min: Math.min(...sizes), max: Math.max(...sizes) },
        y: axis("time", formatDuration, /^1e/),
      };
      return {
        type: "scatter",
        data: { datasets },
        options: { scales, plugins: { legend: { position: "right" }, tooltip: { callbacks: { label } } } },
      };
    },
    360,
  );
}

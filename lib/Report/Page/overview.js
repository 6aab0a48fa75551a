// The view of the whole report. The tool has filled in its sentences, and this adds the rest around them.

/** The kernels that went wrong, grouped by what is to blame. Miscompiles come first. */
function groupFaults() {
  const groups = new Map();
  for (const kernel of report.kernels.filter(hasGoneWrong)) {
    const { arm, pass, rule, kind } = kernel.blame ?? kernel.failure ?? {};
    const key = JSON.stringify([kernel.error == null, arm, pass, rule, kind]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(kernel);
  }
  const rank = ([kernel]) => (kernel.blame ? 0 : kernel.error == null ? 1 : 2);
  return [...groups.values()].sort((a, b) => rank(a) - rank(b) || b.length - a.length);
}

function faultHeading({ blame, failure, error }) {
  if (blame) return ["Miscompile: ", culpritOf(blame), ` of the ${blame.arm}`];
  if (error == null) return "The results differ";
  return [
    "Failed",
    failure && failure.kind !== "other" && ` (${failure.kind})`,
    failure?.pass && [": ", culpritOf(failure)],
  ];
}

/** Shows one fault by its smallest kernel, and names the others. */
function faultCard(kernels, showsDiff) {
  const mostLinks = 8;
  const sizeOf = ({ blame }) => blame?.after.length ?? 0;
  const smallest = kernels.reduce((best, each) => (sizeOf(each) < sizeOf(best) ? each : best));
  const example = withDetails(smallest);
  const others = kernels.filter((kernel) => kernel !== smallest);
  return element(
    "article",
    { class: "fault" },
    element("h2", { class: "bad" }, faultHeading(example)),
    element(
      "p",
      {},
      "In ",
      kernelLink(example.name),
      ` (${example.layers[0]})`,
      others.length > 0 && [
        ", shown here. Also in ",
        others.slice(0, mostLinks).map(({ name }, index) => [index > 0 && ", ", kernelLink(name)]),
      ],
      others.length > mostLinks && `, and ${formatCount(others.length - mostLinks)} more`,
      ".",
    ),
    problemsOf(example),
    example.blame && showsDiff && [hint(describeBlame(example)), drawDiff(diffOfBlame(example), { layout: "unified" })],
  );
}

function faultCards() {
  const [mostDiffs, mostCards] = [2, 6];
  const groups = groupFaults();
  const cards = groups.slice(0, mostCards).map((kernels, index) => faultCard(kernels, index < mostDiffs));
  const rest = groups.slice(mostCards).flat().length;
  if (rest > 0)
    cards.push(
      hint(
        `${plural(rest, "more kernel")} went wrong. `,
        element("a", { href: "#kernels" }, "The table"),
        " lists them first.",
      ),
    );
  for (const { name = "the whole model", model_check: check } of report.models ?? [report.summary]) {
    if (check.status === "mismatch")
      cards.push(
        element(
          "article",
          { class: "fault" },
          element("h2", { class: "bad" }, `The results of ${name} differ`),
          element("p", {}, check.reason),
        ),
      );
  }
  return cards;
}

function resultsTile({ checks, check, model_check: model }) {
  const total = report.kernels.length;
  let change = `${formatCount(checks.match)} of ${formatCount(total)} match`;
  if (checks.mismatch > 0) change = `${formatCount(checks.mismatch)} of ${formatCount(total)} wrong`;
  else if (model.status === "mismatch") change = "the model is wrong";
  else if (checks.skipped === total) change = "not checked";
  const notes = ["inconclusive", "skipped"]
    .filter((status) => checks[status] > 0)
    .map((status) => `${formatCount(checks[status])} ${status}`);
  if (model.status !== "skipped") notes.push(`whole model: ${model.status}`);
  return tile("results", { change: span(tones[check], change), values: notes.join(", ") });
}

const explainTotals = ({ geomean, candidate, verdicts }) =>
  small(
    `Totals are weighted by each kernel's count${verdicts.failed > 0 ? ", and leave out the kernels that failed" : ""}.`,
    candidate.peak_bytes != null && " Peak memory is the highest of any kernel.",
    geomean.ratio != null && ` In lowering time, the kernels' geometric mean is ${formatRatio(geomean.ratio)}.`,
  );

const mostBars = 20;

/** The worst kernels as bars, by the metric that the reader chooses. */
function worstSection() {
  const holder = element("div");
  const choose = (metric) => {
    for (const each of buttons) each.ariaPressed = each === buttons[metrics.indexOf(metric)];
    const worst = report.kernels
      .filter((kernel) => kernel.error == null && isMeasured(metric, kernel))
      .map((kernel) => ({ kernel, severity: severityOf(metric, kernel) }))
      .sort((a, b) => b.severity - a.severity)
      .slice(0, mostBars)
      .map(({ kernel }) => kernel);
    holder.replaceChildren(
      element(
        "div",
        {},
        plotKernels(worst, metric),
        metric === loweringTime &&
          small("These 95% intervals include the machine's drift. The table's paired changes do not."),
      ),
    );
  };
  const buttons = metrics.map((metric) =>
    button(metric.title, () => {
      choose(metric);
      drawCharts();
    }),
  );
  choose(metrics[0]);
  return section("worst", "The worst kernels", [element("div", { class: "controls" }, buttons), holder]);
}

const checkColumn = (title, statusOf) => ({
  title,
  value: (row) => String(["mismatch", "failed", "inconclusive", "skipped", "match"].indexOf(statusOf(row))),
  cell: (row) => badge(statusOf(row)),
});

function makeKernelTable() {
  const kernels = [...report.kernels].sort((a, b) => hasGoneWrong(b) - hasGoneWrong(a));
  const figures = metricColumns(kernels);
  const roomyFigures = 5;
  const statusOf = (kernel) =>
    kernel.error != null && kernel.check.status !== "mismatch" ? "failed" : kernel.check.status;
  return new Table(
    kernels,
    [
      textColumn(
        "kernel",
        (kernel) => kernel.name,
        (kernel) => [kernelLink(kernel.name, shortened(kernel.name, 120)), small(shortened(kernel.layers[0], 120))],
      ),
      checkColumn("results", statusOf),
      ...filledColumns(kernels, [
        numberColumn("count", (kernel) => kernel.count),
        ...figures,
        // The kernel's own view has these too.
        ...(figures.length > roomyFigures
          ? []
          : [
              textColumn("costliest rule", (kernel) => kernel.costliest_rule),
              textColumn("pipeline", (kernel) => kernel.pipelines && shortened(kernel.pipelines.candidate, 120)),
            ]),
      ]),
    ],
    {
      pageSize: 40,
      filterId: "filter",
      placeholder: "Filter by name, layer or rule ( / )",
      textOf: (kernel) => [
        kernel.name,
        ...kernel.layers,
        ...kernel.fused_layers,
        ...(kernel.tests ?? []),
        ...Object.keys(kernel.uses ?? {}),
        kernel.pipelines?.candidate,
        kernel.costliest_rule,
        kernel.blame?.pass,
        kernel.blame?.rule,
      ],
      tagsOf: (kernel) => [...new Set([statusOf(kernel), kernel.verdict])].filter(Boolean),
    },
  );
}

const kernelTable = makeKernelTable();

const modelsSection = (models) =>
  section(
    "models",
    "Models",
    table(models, [
      textColumn("model", (model) => model.name),
      checkColumn("whole model", (model) => model.model_check.status),
      numberColumn("kernels", (model) => model.schedule.kernels),
      numberColumn("distinct", (model) => model.schedule.distinct),
      ...metricColumns(models),
    ]),
    "Models",
  );

/** The table of `kernels` or `tune`, as the tool has worded it. */
const launchesSection = ({ heading, columns, rows }) =>
  section(
    "launches",
    heading,
    [
      hint("Times are for one launch."),
      table(
        rows,
        columns.map(({ title, numeric }, index) => ({
          title,
          isNumeric: numeric,
          isText: !numeric,
          cell: (row) => (title === "kernel" ? kernelLink(row[index]) : span(numeric ? "whole" : "", row[index])),
        })),
        { pageSize: 40, textOf: (row) => row },
      ),
    ],
    heading,
  );

function suiteSections({ left_out: leftOut, patterns }) {
  const unfired = Object.entries(patterns).filter(([, { hits, uncounted }]) => hits + uncounted === 0);
  return [
    leftOut.length > 0 &&
      section(
        "left-out",
        "What was left out",
        table(
          leftOut,
          [
            textColumn("test", ({ test, line }) => (line ? `${test}:${line}` : test)),
            textColumn("reason", ({ reason }) => reason),
            textColumn("detail", ({ detail }) => detail),
          ],
          { textOf: ({ test, reason, detail }) => [test, reason, detail] },
        ),
        "Left out",
      ),
    unfired.length > 0 &&
      section(
        "unfired",
        "Patterns that no test fired",
        [
          hint("A pattern that was tried on no op may be missing from this list."),
          table(
            unfired,
            [textColumn("pattern", ([name]) => name), numberColumn("attempts", ([, { attempts }]) => attempts)],
            { textOf: ([name]) => [name] },
          ),
        ],
        "Unfired",
      ),
  ];
}

function drawOverview() {
  const { summary, kernels, growth, models, launches, ablation, suite } = report;
  const hasLedger = summary.ledger?.rows.length > 0;
  const isChartable = kernels.filter(({ error }) => error == null).length > 1 && metrics.length > 0;
  $("#faults").append(...faultCards());
  if (!growth) $("#totals").append(tilesOf(summary, resultsTile(summary)), isChartable ? explainTotals(summary) : "");
  $("#run").before(
    ...[
      growth && growthSection(growth, { isWhole: true }),
      models && modelsSection(models),
      ablation?.length > 0 && ablationSection(ablation),
      isChartable &&
        element(
          "div",
          { class: "pair" },
          worstSection(),
          hasLedger && costliestSection(summary.ledger, 3 + Math.floor(Math.min(kernels.length, mostBars) * 0.7)),
        ),
      launches && launchesSection(launches),
      kernels.length > 0 &&
        section(
          "kernels",
          "Kernels",
          [
            metrics.some(({ less }) => !less) &&
              hint("From the baseline to the candidate. A negative change in time is slower."),
            kernelTable.element,
          ],
          "Kernels",
        ),
      hasLedger && ledgerSection(summary),
      suite && suiteSections(suite),
    ]
      .flat()
      .filter(Boolean),
  );
}

// What the report says of passes and rules: the ledger, ablation, proofs and growth.

/** A ledger's rows, costliest first. Each gains a `name`, and its `share` of the cost in `unit`. */
function rankLedger({ rows }) {
  const timeOf = (row) => (row.failed_ns ?? 0) + (row.rewrite_ns ?? 0);
  const [unit, costOf] = [
    ["time", timeOf],
    ["instructions", (row) => row.instructions ?? 0],
    ["attempts", (row) => row.attempts],
  ].find(([, each]) => rows.some(each)) ?? ["attempts", () => 0];
  const total = rows.reduce((sum, row) => sum + costOf(row), 0);
  const withRules = new Set(rows.filter((row) => row.rule && costOf(row) > 0).map((row) => row.pass));
  const ranked = rows.map((row) => ({
    ...row,
    name: row.rule ?? (row.pass === "(pass manager)" ? "" : withRules.has(row.pass) ? "(driver)" : "(whole pass)"),
    share: total > 0 ? costOf(row) / total : 0,
  }));
  return { unit, rows: ranked.sort((a, b) => b.share - a.share) };
}

const shareColumn = (unit) => ({
  title: `share of ${unit}`,
  isNumeric: true,
  value: ({ share }) => share,
  cell: ({ share }) =>
    span("whole", `${(100 * share).toFixed(1)}%`, span("meter", element("span", { style: `width: ${100 * share}%` }))),
});

/** Leaves out the columns that no row has a value for. */
const filledColumns = (rows, columns) => columns.filter(({ value }) => rows.some((row) => value(row) != null));

function describeMisses({ reasons, false_successes: successes, false_failures: failures }) {
  const [reason, count] = Object.entries(reasons).sort(([, a], [, b]) => b - a)[0] ?? [];
  return [
    reason && small(`most often missed (${formatCount(count)}): ${reason}`),
    successes > 0 && small(span("doubtful", `reported success and changed nothing, ${plural(successes, "time")}`)),
    failures > 0 && small(span("doubtful", `changed the IR and reported failure, ${plural(failures, "time")}`)),
  ];
}

function ledgerTable(ledger) {
  const { unit, rows } = rankLedger(ledger);
  return table(
    rows,
    filledColumns(rows, [
      textColumn("pass", (row) => row.pass),
      textColumn(
        "rule",
        (row) => row.name,
        (row) => [row.name, describeMisses(row)],
      ),
      numberColumn("attempts", (row) => row.attempts),
      numberColumn("hits", (row) => row.hits),
      numberColumn("in failures", (row) => (row.rule ? row.failed_ns : null), formatDuration),
      numberColumn("in rewrites", (row) => row.rewrite_ns, formatDuration),
      numberColumn("instructions", (row) => row.instructions),
      numberColumn("ops removed", (row) => row.ops_removed),
      shareColumn(unit),
    ]),
    { pageSize: 15, textOf: (row) => [row.pass, row.name], placeholder: "Filter by pass or rule" },
  );
}

/** Null if no cost was measured. */
function costliestSection(ledger, count) {
  const { unit, rows } = rankLedger(ledger);
  if (unit === "attempts") return null;
  const columns = [
    {
      cell: (row) => [row.rule ?? row.pass, " ", span("muted", row.rule ? `in ${row.pass}` : row.name)],
      title: "pass or rule",
      isText: true,
    },
    { ...numberColumn("hits", (row) => row.hits), value: null },
    { ...shareColumn(unit), value: null },
  ];
  return section("costliest", "The candidate's costliest passes and rules", table(rows.slice(0, count), columns));
}

function passesTable(passes) {
  return table(
    passes,
    filledColumns(passes, [
      textColumn("pass, in the pipeline's order", (run) => `${run.position + 1}. ${run.pass}`),
      {
        ...numberColumn("kernels changed", (run) => run.changed),
        cell: ({ changed }) => (changed ? formatCount(changed) : span("doubtful", "idle")),
      },
      numberColumn("time", (run) => run.ns, formatDuration),
    ]),
  );
}

function ledgerSection({ ledger, trimmed_pipeline: trimmed }) {
  return section(
    "ledger",
    "The ledger",
    [
      hint(
        "Each pass, pattern and fold of the candidate, weighted by each kernel's count. (driver) is what a pass does outside its rules.",
      ),
      ledgerTable(ledger),
      ledger.passes?.length > 1 && element("section", {}, passesTable(ledger.passes)),
      trimmed != null &&
        hint(
          "Without its idle passes, the candidate gives the same IR: ",
          element("code", {}, trimmed || "(no passes)"),
        ),
    ],
    "Ledger",
  );
}

function ablationSection(trials) {
  const rows = trials.map((trial) => ({ ...trial, baseline: trial.without, candidate: trial.with }));
  const need = (row) =>
    row.failed_kernels > 0 &&
    small(
      span("doubtful", `needed: without it, ${plural(row.failed_kernels, "kernel fails", "kernels fail")}`),
      row.error && ` (${row.error.split("\n")[0]})`,
    );
  return section(
    "ablation",
    "Ablation",
    [
      hint("What adding each rule, family or pass to the others does."),
      table(
        rows,
        [
          textColumn(
            "part",
            (row) => row.rule,
            (row) => [row.rule, " ", span("muted", row.kind), need(row)],
          ),
          numberColumn("hits", (row) => (row.kind === "pass" ? null : row.hits)),
          ...metricColumns(rows, [loweringTime, runTime, opCount]),
        ],
        { textOf: (row) => [row.rule, row.kind ?? "rule"] },
      ),
    ],
    "Ablation",
  );
}

function proofsTable({ rules }) {
  const rows = Object.entries(rules)
    .map(([name, tally]) => ({ name, ...tally }))
    .sort((a, b) => b.refuted - a.refuted);
  return table(rows, [
    textColumn(
      "rule",
      (row) => row.name,
      (row) => [span(row.refuted ? "bad" : "", row.name), row.example && small(row.example)],
    ),
    ...["proved", "refuted", "unknown", "not_attempted"].map((field) =>
      numberColumn(field.replace("_", " "), (row) => row[field]),
    ),
  ]);
}

/** For the whole report, or for one kernel. */
function growthSection(fits, { isWhole }) {
  // Caches and a logarithm can take a linear pass this far.
  const aboutLinear = 1.3;
  const exponentCell = ({ exponent, exponent_ci: ends }) =>
    exponent == null
      ? dash
      : [
          span(ends[0] > aboutLinear ? "bad" : exponent > aboutLinear ? "doubtful" : "", exponent.toFixed(2)),
          small(span("whole", ends.map((end) => end.toFixed(2)).join(" to "))),
        ];
  const fitted = fits.filter(({ exponent }) => exponent != null);
  const namesKernel = new Set(fits.map(({ kernel }) => kernel)).size > 1;
  const labelOf = (fit) =>
    `${fit.exponent.toFixed(2)}  ${shortened(fit.rule ?? fit.pass, 36)}${namesKernel ? ` (${shortened(fit.kernel, 20)})` : ""}`;
  return section(
    isWhole ? "growth" : null,
    "Growth",
    [
      hint("Time grows as size to the power of the exponent: 1 is linear, and 2 is quadratic."),
      !isWhole &&
        definitions(
          [...new Set(fits.map(({ note }) => note))].map((text) => ({ label: "note", text, tone: "doubtful" })),
        ),
      fitted.length > 0 && plotGrowth(fitted, labelOf),
      table(
        fits,
        filledColumns(fits, [
          textColumn(
            "kernel",
            (fit) => (isWhole ? fit.kernel : null),
            (fit) => kernelLink(fit.kernel),
          ),
          textColumn("pass", (fit) => fit.pass),
          textColumn("rule", (fit) => fit.rule ?? "(whole pass)"),
          { title: "exponent", isNumeric: true, value: (fit) => fit.exponent, cell: exponentCell },
          numberColumn("at ops", (fit) => fit.points.at(-1)?.ops),
          numberColumn("time", (fit) => fit.points.at(-1)?.ns, formatDuration),
          textColumn("copies", (fit) => fit.layout),
        ]),
        { textOf: (fit) => [fit.kernel, fit.pass, fit.rule] },
      ),
    ],
    isWhole ? "Growth" : null,
  );
}

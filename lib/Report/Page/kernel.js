// The view of one kernel.

const culpritOf = ({ pass, rule }) => [rule && [element("code", {}, rule), " in "], "pass ", element("code", {}, pass)];
const diffOfBlame = ({ blame, blame_diff: ranges }) => diffOfRanges(blame.before, blame.after, ranges);
const describeBlame = ({ blame }) => `After this step, ${blame.effect}. The kernel may have been shrunk to show it.`;

/** What can be shown of a kernel's IR. The first is where the view opens. */
function listingsOf(kernel) {
  const { blame, baseline, candidate, steps = [] } = kernel;
  const whole = (text) => ({ diff: () => diffOfRanges(text, text, []), isPlain: true });
  const listings = [];
  if (blame) {
    listings.push({
      label: "The blamed step",
      tone: "bad",
      title: ["The blamed step: ", culpritOf(blame), ` of the ${blame.arm}`],
      note: describeBlame(kernel),
      diff: () => diffOfBlame(kernel),
    });
  }
  if (kernel.arms_diff) {
    const isSame = kernel.arms_diff.length === 0;
    listings.push({
      label: "Baseline → candidate",
      title: isSame ? "Both arms give this IR" : "From the baseline's IR to the candidate's",
      note: !isSame && "A line whose values were only renumbered counts as unchanged.",
      sides: arms,
      isPlain: isSame,
      diff: () => diffOfRanges(baseline.ir, candidate.ir, kernel.arms_diff),
    });
  }
  listings.push({ label: "The input", title: "The IR before either pipeline", ...whole(kernel.ir) });
  for (const arm of arms)
    if (kernel[arm].ir != null)
      listings.push({ label: `The ${arm}'s IR`, title: `The ${arm}'s IR`, ...whole(kernel[arm].ir) });
  // The first step only adds the input.
  steps.slice(1).forEach((step, index) =>
    listings.push({
      group: step.pass,
      label: `${index + 1}. ${step.rule ?? "(the pass itself)"}`,
      tone: blame?.arm === "candidate" && blame.pass === step.pass && blame.rule === step.rule ? "bad" : null,
      title: [`Step ${index + 1} of ${steps.length - 1}: `, culpritOf(step)],
      diff: () => diffOfSteps(steps.slice(0, index + 2), kernel.step_diffs?.[index]),
    }),
  );
  return listings;
}

/** The reader's choices, which stay from kernel to kernel. */
const diffChoices = { isSplit: innerWidth > 900, showsAll: false };

/** A list of the listings, beside the one that is chosen. */
function irSection(kernel) {
  const listings = listingsOf(kernel);
  const list = element("select", { "aria-label": "What to show", change: show });
  let group = list;
  for (const listing of listings) {
    if (listing.group != null && listing.group !== group.label)
      group = list.appendChild(element("optgroup", { label: listing.group }));
    group.append(element("option", { class: listing.tone, title: listing.label }, listing.label));
  }
  list.size = Math.max(2, Math.min(list.querySelectorAll("*").length + 1, 26));
  list.selectedIndex = 0;
  const choice = (text, field) =>
    element(
      "label",
      {},
      element("input", {
        type: "checkbox",
        checked: diffChoices[field] ? "" : null,
        change: ({ target }) => {
          diffChoices[field] = target.checked;
          show();
        },
      }),
      text,
    );
  const title = element("h3");
  const choices = span("end", choice("side by side", "isSplit"), " ", choice("all lines", "showsAll"));
  const holder = element("div");

  function show() {
    const { title: text, note, diff, isPlain, sides = ["before", "after"] } = listings[list.selectedIndex];
    const layout = isPlain ? "plain" : diffChoices.isSplit ? "split" : "unified";
    const shown = diff();
    title.replaceChildren(span("", text));
    choices.hidden = Boolean(isPlain);
    holder.replaceChildren(
      element(
        "div",
        {},
        note && hint(note),
        drawDiff(shown, { layout, sides, showsAll: diffChoices.showsAll }),
        shown.after.some((line) => /"@[\da-f]{16,}"/.test(line)) &&
          hint('"@HASH" stands for a large constant, which the JSON has under "constants".'),
      ),
    );
  }
  show();
  return element(
    "section",
    { id: "steps" },
    list,
    element("div", {}, element("div", { class: "controls" }, title, choices), holder),
  );
}

function checkTile({ status, trials, max_error: error, elements }) {
  const facts = [
    trials != null && plural(trials, "valid trial"),
    elements != null && plural(elements, "element"),
    status === "match" && error > 0 && `error up to ${error.toPrecision(2)}`,
  ];
  return tile("results", { change: span(tones[status], status), values: facts.filter(Boolean).join(", ") });
}

/** The first few of many names. */
function listed(names, most = 40) {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? `, and ${formatCount(rest)} more` : "");
}

function factsOf(kernel) {
  const {
    view_stage: views,
    candidate: { run },
    tuning,
  } = kernel;
  return definitions(
    [
      ["layers", listed(kernel.layers)],
      ["fused with", listed(kernel.fused_layers)],
      [
        "models",
        Object.entries(kernel.uses ?? {})
          .map(([model, count]) => `${model}: ${plural(count, "use")}`)
          .join(", "),
      ],
      ["tests", listed(kernel.tests ?? [])],
      ...arms.map((arm) => [arm, kernel.pipelines && (kernel.pipelines[arm] || "no passes")]),
      [
        "views only",
        views?.ratio && `${formatRatio(views.ratio)} in lowering time, if both pipelines stop at the view form`,
      ],
      ["plan", kernel.plan],
      ["actions", kernel.actions],
      [
        "tuning",
        tuning &&
          `${formatDuration(tuning.default_ns)} → ${formatDuration(tuning.best_ns)}, from ${plural(tuning.candidates, "candidate")}`,
      ],
      ["timed on", kernel.run?.inputs],
      [
        "throughput",
        run?.gbps &&
          `${run.gflops ? `${formatCount(run.gflops)} GFLOP/s and ` : ""}${formatCount(run.gbps)} GB/s for the candidate`,
      ],
      ["key", kernel.key],
    ].map(([label, text]) => ({ label, text })),
  );
}

function samplesSections(kernel) {
  const repeatsOf = (arm) => {
    const { number, samples_ns: times } = kernel[arm].run ?? {};
    return (
      times &&
      Array.from({ length: times.length / number }, (_, repeat) => times.slice(repeat * number, (repeat + 1) * number))
    );
  };
  return element(
    "div",
    { class: "pair" },
    kernel.samples &&
      section(
        "samples",
        "Samples of lowering time",
        plotSamples((arm) => kernel.samples[`${arm}_ns`], "worker process"),
      ),
    arms.some(repeatsOf) && section(null, "Samples of run time", plotSamples(repeatsOf, "repeat")),
  );
}

function kernelView(brief) {
  const kernel = withDetails(brief);
  const fits = report.growth?.filter((fit) => fit.kernel === kernel.name) ?? [];
  const origin = [kernel.layers[0], kernel.count > 1 && `used ${plural(kernel.count, "time")}`]
    .filter(Boolean)
    .join(", ");
  const ledgers = [
    ["candidate", kernel.ledger],
    ["baseline", kernel.baseline_ledger],
  ].filter(([, ledger]) => ledger?.rows.length > 0);
  return [
    element("h2", { tabindex: -1 }, kernel.name, small(origin)),
    problemsOf(kernel),
    fits.length > 0 ? growthSection(fits, { isWhole: false }) : tilesOf(kernel, checkTile(kernel.check)),
    irSection(kernel),
    ...ledgers.map(([arm, ledger]) => section(null, `The ${arm}'s passes and rules`, ledgerTable(ledger))),
    kernel.proofs && section(null, "Proofs", proofsTable(kernel.proofs)),
    samplesSections(kernel),
    section(null, "About this kernel", factsOf(kernel)),
  ].filter(Boolean);
}

/** The tool's own lines about a kernel, less the name that they begin with. */
function problemsOf({ name, layers, problems }) {
  const start = `${name} (${layers[0]}): `;
  return definitions(
    problems.map((line) => ({
      ...line,
      text: line.text.startsWith(start) ? line.text.slice(start.length) : line.text,
    })),
  );
}

// Draws IR and its diffs. Which lines differ was found by the tool: see IrDiff.h and Steps.h.
// A diff has the lines `before` and `after`, and the sets of those `removed` and `added`, by number.

const linesOf = (text) => text.split("\n").filter(Boolean);

/** The lines of `text` with its shared ops written out, and where each of its own lines then starts. */
function withSharedOps(text) {
  const [lines, starts] = [[], []];
  for (const line of linesOf(text)) {
    starts.push(lines.length);
    for (const whole of linesOf((line[0] === "@" && report.shared_ops[line]) || line)) lines.push(whole);
  }
  return { lines, starts: [...starts, lines.length] };
}

/** `ranges` are as PageDiffs.h describes them. */
function diffOfRanges(before, after, ranges) {
  const [old, now] = [withSharedOps(before), withSharedOps(after)];
  const diff = { before: old.lines, after: now.lines, removed: new Set(), added: new Set() };
  for (const [oldBegin, oldEnd, newBegin, newEnd, shared] of ranges) {
    const [from, to] = [old.starts[oldBegin], now.starts[newBegin]];
    for (const range of report.shared_diffs[shared] ?? [[0, oldEnd - oldBegin, 0, newEnd - newBegin]]) {
      for (let line = range[0]; line < range[1]; ++line) diff.removed.add(from + line);
      for (let line = range[2]; line < range[3]; ++line) diff.added.add(to + line);
    }
  }
  return diff;
}

/** What the last of `steps` did. It has `ranges` if the kernel has shared ops. */
function diffOfSteps(steps, ranges) {
  let diff = { after: [] };
  for (const step of steps) {
    const before = diff.after;
    const removed = new Set(step.removed);
    const after = before.filter((_, number) => !removed.has(number));
    for (const { at, text } of step.added) after.splice(at, 0, text);
    diff = { before, after, removed, added: new Set(step.added.map(({ at }) => at)) };
  }
  return ranges ? diffOfRanges(diff.before.join("\n"), diff.after.join("\n"), ranges) : diff;
}

// Rows. Each has the number of its line in the text before, `from`, or in the text after, `to`, or both.

const opPattern = /^(\s*(?:%[^=]*= )?"?)([a-zA-Z_][\w.$]*)/;
const opOf = (line) => opPattern.exec(line.slice(0, 500))?.[2];

/** Puts each old line of a replacement beside a new one with the same op, if there is one nearby. */
function pairReplaced({ before, after }, removed, added) {
  const reach = 8;
  const rows = [];
  let [nextOld, nextNew] = [0, 0];
  const fillUpTo = (oldEnd, newEnd) => {
    while (nextOld < oldEnd || nextNew < newEnd)
      rows.push({ from: nextOld < oldEnd ? removed[nextOld++] : null, to: nextNew < newEnd ? added[nextNew++] : null });
  };
  removed.forEach((from, index) => {
    const op = opOf(before[from]);
    const offset = op ? added.slice(nextNew, nextNew + reach).findIndex((to) => opOf(after[to]) === op) : -1;
    if (offset < 0) return;
    fillUpTo(index, nextNew + offset);
    rows.push({ from: removed[nextOld++], to: added[nextNew++], isEdit: true });
  });
  fillUpTo(removed.length, added.length);
  return rows;
}

/** Runs of rows that are all changed, or all unchanged. */
function runsOf(diff) {
  const { before, after } = diff;
  const runs = [];
  for (let from = 0, to = 0; from < before.length || to < after.length; ) {
    const [removed, added, same] = [[], [], []];
    while (from < before.length && (diff.removed.has(from) || to >= after.length)) removed.push(from++);
    while (to < after.length && (diff.added.has(to) || from >= before.length)) added.push(to++);
    if (removed.length + added.length > 0) runs.push({ isChanged: true, rows: pairReplaced(diff, removed, added) });
    while (from < before.length && to < after.length && !diff.removed.has(from) && !diff.added.has(to))
      same.push({ from: from++, to: to++ });
    if (same.length > 0) runs.push({ isChanged: false, rows: same });
  }
  return runs;
}

// One line

/** Cuts `line` into parts, and marks those that `other` lacks. */
function markEdits(line, other) {
  const longestByWord = 2000;
  const split =
    Math.max(line.length, other.length) > longestByWord
      ? (text) => text
      : (text) => text.match(/[%@#^!]?[\w.$-]+|[^]/g);
  const [own, others] = [split(line), split(other)];
  const shorter = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head] === others[head]) ++head;
  while (head + tail < shorter && own.at(-1 - tail) === others.at(-1 - tail)) ++tail;
  if (Array.isArray(own) && own.length === others.length)
    return own.map((text, index) => ({ text, isMarked: text !== others[index] }));
  const part = (begin, end, isMarked) => ({ text: [own.slice(begin, end)].flat().join(""), isMarked });
  return [part(0, head), part(head, own.length - tail, true), part(own.length - tail)];
}

/** A long text, such as a constant, is shown by its two ends until it is asked for. */
function abbreviated(text, draw) {
  const end = 150;
  if (text.length < 5 * end) return draw(text);
  const rest = button(`… ${plural(text.length - 2 * end, "character")} …`, () =>
    rest.replaceWith(text.slice(end, -end)),
  );
  return [draw(text.slice(0, end)), rest, draw(text.slice(-end))];
}

const literalPattern = /("[^"]*"|(?<![\w%#^@.$-])-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?![\w.]))/;
const withLiterals = (text) =>
  text.split(literalPattern).map((part, index) => (index % 2 ? span("literal", part) : part));

/** `kind` is "removed", "added" or "". `other` is the line that it was edited from or to. */
function drawCode(line, kind, other) {
  const [, lead = "", op = ""] = opPattern.exec(line.slice(0, 500)) ?? [];
  let offset = 0;
  const parts = (other == null ? [{ text: line }] : markEdits(line, other)).map(({ text, isMarked }) => {
    const [opBegin, opEnd] = [lead.length, lead.length + op.length].map((at) => Math.max(at - offset, 0));
    offset += text.length;
    const name = text.slice(opBegin, opEnd);
    const drawn = [text.slice(0, opBegin), name && span("op", name), abbreviated(text.slice(opEnd), withLiterals)];
    return isMarked && text ? element(kind === "added" ? "ins" : "del", {}, drawn) : drawn;
  });
  // A wrapped line goes on to the right of where it began.
  return element("code", { class: kind, style: `--indent: ${Math.min(line.search(/\S|$/), 24)}ch` }, parts);
}

// A whole diff

/** Draws a run's rows in one `layout`: "split", "unified", or "plain" for only the text after. */
function drawRows({ before, after }, rows, isChanged, layout) {
  const [removed, added] = isChanged ? ["removed", "added"] : ["", ""];
  const number = (line, kind) => element("span", { class: kind, "data-line": line == null ? "" : line + 1 });
  const oldCode = ({ from, to, isEdit }) => drawCode(before[from], removed, isEdit ? after[to] : null);
  const newCode = ({ from, to, isEdit }) => drawCode(after[to], added, isEdit ? before[from] : null);
  const line = (...cells) => element("div", {}, cells);
  const absent = () => [span("absent"), span("absent")];
  if (layout === "plain") return rows.map((row) => line(number(row.to), newCode(row)));
  if (layout === "split") {
    return rows.map((row) =>
      line(
        row.from == null ? absent() : [number(row.from, removed), oldCode(row)],
        row.to == null ? absent() : [number(row.to, added), newCode(row)],
      ),
    );
  }
  if (!isChanged) return rows.map((row) => line(number(row.from), number(row.to), newCode(row)));
  return [
    ...rows
      .filter(({ from }) => from != null)
      .map((row) => line(number(row.from, removed), number(null, removed), oldCode(row))),
    ...rows.filter(({ to }) => to != null).map((row) => line(number(null, added), number(row.to, added), newCode(row))),
  ];
}

/** Draws a few hundred of the `pieces`' rows, and a button for the rest. A folded piece is a button too. */
function drawPieces(diff, pieces, layout) {
  const fold = (text, folded) => {
    const made = button(text, () => {
      const drawn = drawPieces(diff, folded, layout);
      made.replaceWith(...drawn);
      drawn[0].tabIndex = -1;
      drawn[0].focus({ preventScroll: true });
    });
    return made;
  };
  const drawn = [];
  let room = 400;
  for (const [index, { rows, isChanged, isFolded }] of pieces.entries()) {
    if (isFolded) {
      drawn.push(fold(`⋯ ${plural(rows.length, "unchanged line")}`, [{ rows }]));
      continue;
    }
    drawn.push(...drawRows(diff, rows.slice(0, room), isChanged, layout));
    if (rows.length > room) {
      const rest = [{ rows: rows.slice(room), isChanged }, ...pieces.slice(index + 1)];
      const count = rest.reduce((sum, piece) => sum + piece.rows.length, 0);
      return [...drawn, fold(`⋯ ${plural(count, "more line")}`, rest)];
    }
    room -= rows.length;
  }
  return drawn;
}

/** `sides` names the two texts. Unless `showsAll`, unchanged lines far from any change are folded. */
function drawDiff(diff, { layout, sides, showsAll = false }) {
  const context = 4;
  const runs = runsOf(diff);
  const pieces = runs.flatMap((run, index) => {
    const [begin, end] = [index > 0 ? context : 0, run.rows.length - (index + 1 < runs.length ? context : 0)];
    if (run.isChanged || showsAll || runs.length === 1 || end - begin <= context) return [run];
    return [
      { rows: run.rows.slice(0, begin) },
      { rows: run.rows.slice(begin, end), isFolded: true },
      { rows: run.rows.slice(end) },
    ];
  });
  return element(
    "div",
    { class: `diff ${layout}` },
    layout === "split" &&
      element(
        "div",
        { class: "sides" },
        sides.map((side) => span("", side)),
      ),
    drawPieces(diff, pieces, layout),
  );
}

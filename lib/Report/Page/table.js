// A table that sorts and filters. It draws one page of rows at a time, so its speed hardly depends on their number.

const compareText = new Intl.Collator("en", { numeric: true }).compare;

// A column has a `title`, a `cell` that draws a row, and the `value` that rows are sorted by, if they can be.
const textColumn = (title, value, cell = (row) => value(row) ?? dash) => ({ title, value, cell, isText: true });
const numberColumn = (title, value, format = formatCount) => ({
  title,
  value,
  cell: (row) => span("whole", format(value(row))),
  isNumeric: true,
});

class Table {
  /**
   * `textOf` gives what the filter searches in a row. `tagsOf` gives its statuses, each of which gets a button.
   * A word of the filter that is a status must match whole, so that "match" does not find "mismatch".
   */
  constructor(rows, columns, { textOf, tagsOf = () => [], pageSize = 20, filterId, placeholder = "Filter" } = {}) {
    Object.assign(this, { columns, pageSize, page: 0, shown: rows });
    this.entries = rows.map((row) => ({ row, tags: tagsOf(row), text: textOf?.(row).join(" ").toLowerCase() ?? "" }));
    this.sorted = this.entries;
    this.tags = new Map();
    for (const tag of this.entries.flatMap(({ tags }) => tags)) this.tags.set(tag, (this.tags.get(tag) ?? 0) + 1);

    this.filter = element("input", {
      id: filterId,
      type: "search",
      placeholder,
      "aria-label": "Filter",
      input: () => this.select(),
    });
    this.tagButtons = [...this.tags].map(([tag, count]) =>
      element(
        "button",
        { class: tones[tag], value: tag, click: () => this.toggle(tag) },
        `${formatCount(count)} ${tag}`,
      ),
    );
    this.status = element("span", { class: "muted end", role: "status" });
    this.turners = [
      ["Previous", -1],
      ["Next", 1],
    ].map(([text, by]) => button(text, () => this.show(this.page + by)));
    this.headers = columns.map((column) =>
      element(
        "th",
        { class: column.isNumeric ? "number" : null },
        column.value ? button(column.title, () => this.sortBy(column)) : column.title,
      ),
    );
    this.body = element("tbody");
    const isLong = rows.length > pageSize;
    this.element = element(
      "div",
      {},
      (isLong || filterId != null) &&
        element(
          "div",
          { class: "controls" },
          textOf && this.filter,
          this.tagButtons,
          this.status,
          isLong && this.turners,
        ),
      element(
        "div",
        { class: "scroll" },
        element("table", { class: "rows" }, element("thead", {}, element("tr", {}, this.headers)), this.body),
      ),
    );
    this.show(0);
  }

  words() {
    return this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  }

  toggle(tag) {
    const others = this.words().filter((word) => !this.tags.has(word));
    this.filter.value = (this.words().includes(tag) ? others : [...others, tag]).join(" ");
    this.select();
  }

  /** Numbers start from the largest, and text from A. Rows without a value come last either way. */
  sortBy(column) {
    const header = this.headers[this.columns.indexOf(column)];
    const descends = header.ariaSort ? header.ariaSort === "ascending" : column.isNumeric;
    for (const each of this.headers) each.ariaSort = null;
    header.ariaSort = descends ? "descending" : "ascending";
    for (const entry of this.entries) entry.key = column.value(entry.row);
    const compare = column.isNumeric ? (x, y) => (x > y) - (x < y) : compareText;
    this.sorted = [...this.entries].sort(({ key: x }, { key: y }) =>
      x == null || y == null ? (x == null) - (y == null) : compare(x, y) * (descends ? -1 : 1),
    );
    this.select();
  }

  select() {
    const words = this.words();
    const matches = ({ tags, text }) => words.every((word) => (this.tags.has(word) ? tags : text).includes(word));
    this.shown = this.sorted.filter(matches).map(({ row }) => row);
    for (const each of this.tagButtons) each.ariaPressed = words.includes(each.value);
    this.show(0);
  }

  show(page) {
    this.page = page;
    const first = page * this.pageSize;
    const rows = this.shown.slice(first, first + this.pageSize);
    this.body.replaceChildren(
      ...rows.map((row) =>
        element(
          "tr",
          {},
          this.columns.map(({ cell, isNumeric, isText }) =>
            element("td", { class: isNumeric ? "number" : isText ? "text" : null }, cell(row)),
          ),
        ),
      ),
    );
    this.status.textContent =
      rows.length === 0
        ? "Nothing matches."
        : `${formatCount(first + 1)}–${formatCount(first + rows.length)} of ${formatCount(this.shown.length)}`;
    const focused = this.turners.indexOf(document.activeElement);
    this.turners[0].disabled = page === 0;
    this.turners[1].disabled = first + rows.length >= this.shown.length;
    if (this.turners[focused]?.disabled) this.turners[1 - focused].focus();
  }

  /** Turns to the page of `row`, and returns its element, unless it is filtered out. */
  reveal(row) {
    const index = this.shown.indexOf(row);
    if (index < 0) return null;
    this.show(Math.floor(index / this.pageSize));
    return this.body.rows[index % this.pageSize];
  }
}

const table = (...given) => new Table(...given).element;

#include "RewriteBench/Gemm/Rows.h"
#include "Csv.h"
#include "RewriteBench/Run/DeviceWorker.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// The column of each size.
struct Layout {
  struct Side {
    /// Without one, the batch is 1.
    std::optional<size_t> b;
    size_t m, k, n;
  };

  /// m,k,n,<unused>,b,m,k,n, from the column `first` on.
  static Layout standard(size_t first) {
    return {{std::nullopt, first, first + 1, first + 2},
            {first + 4, first + 5, first + 6, first + 7},
            first + 8};
  }

  /// Whether the sizes come in the standard order, whatever is between them.
  bool isInOrder() const {
    return !perBatch.b && llvm::is_sorted(std::array{
                              perBatch.m, perBatch.k, perBatch.n, *perSample.b,
                              perSample.m, perSample.k, perSample.n});
  }

  Side perBatch, perSample;
  /// A row with a number past this many columns is misaligned.
  size_t width;
};
} // namespace

static bool isNumber(StringRef cell) {
  return parseCsvNumber(cell).has_value();
}

/// A title or header has words, and few numbers if any.
static bool isHeading(const CsvCells &row) {
  auto numbers = llvm::count_if(row, isNumber);
  return numbers < 3 && numbers + llvm::count(row, "") < int64_t(row.size());
}

/// A spreadsheet's errors, such as #N/A and #DIV/0!, also start with '#'. A row
/// that has one must not be dropped.
static bool isComment(const CsvCells &row) {
  StringRef first = row.front();
  if (!first.consume_front("#"))
    return false;
  return isHeading(row) || first.empty() || isNumber(first) ||
         first.contains(' ') || first.upper() != first;
}

/// Nothing if `row` is not a header. A column is named by its first word, so
/// that "M", "m.1" and "m (rows)" are all m.
static Expected<std::optional<Layout>> readHeader(const CsvCells &row) {
  std::map<std::string, SmallVector<size_t>> columns;
  for (auto [column, cell] : llvm::enumerate(row)) {
    std::string word =
        StringRef(cell).ltrim("# ").take_while(llvm::isAlpha).lower();
    // "m=64" is part of a title.
    if (!StringRef(cell).contains('='))
      columns[word == "batch" ? "b" : word].push_back(column);
  }
  ArrayRef<size_t> b = columns["b"], m = columns["m"], k = columns["k"],
                   n = columns["n"];
  if (m.empty() || k.empty() || n.empty())
    return std::nullopt;
  if (m.size() == 2 && k.size() == 2 && n.size() == 2 && !b.empty()) {
    size_t firstEnd = std::max({m[0], k[0], n[0]}),
           secondStart = std::min({m[1], k[1], n[1]}), batch = b.back();
    Layout::Side first{std::nullopt, m[0], k[0], n[0]},
        second{std::nullopt, m[1], k[1], n[1]};
    if (b.size() > 1 && b.front() < firstEnd)
      first.b = b.front();
    // A lone b belongs to the sizes that follow it, or that it stands among. It
    // belongs to those before it if the untitled column parts it from the rest.
    bool leansBack =
        b.size() == 1 && batch == firstEnd + 1 && batch + 1 < secondStart;
    if (firstEnd > secondStart || (leansBack && !row[batch + 1].empty()))
      return makeError("the header does not show which m, k and n go with b; "
                       "put b just before them");
    if (batch < firstEnd || leansBack)
      std::swap(first, second);
    second.b = batch;
    return Layout{first, second, row.size()};
  }
  if (k[0] == m[0] + 1 && n[0] == m[0] + 2 && k.back() == m.back() + 1 &&
      n.back() == m.back() + 2)
    return std::nullopt;
  return makeError("a header in another order than m,k,n must name b, and "
                   "each of m, k and n twice");
}

/// Without a header, the sizes may follow columns of notes.
static Layout layoutOf(const CsvCells &row) {
  size_t first = llvm::find_if(row, isNumber) - row.begin();
  Layout shifted = Layout::standard(first);
  return shifted.width <= row.size() && isNumber(row[shifted.width - 1])
             ? shifted
             : Layout::standard(0);
}

static Error badCell(const CsvCells &row, size_t column, StringRef wanted) {
  return makeError("column {0}: expected {1}, not '{2}'", column + 1, wanted,
                   printable(StringRef(row[column]).take_front(40)));
}

static Expected<int64_t> readSize(const CsvCells &row, size_t column) {
  StringRef cell = row[column];
  double value = parseCsvNumber(cell).value_or(0);
  // "2.000" may be two, or two thousand.
  size_t mark = cell.find_first_of(".,");
  if (mark != StringRef::npos && cell.size() - mark == 4 && isNumber(cell) &&
      !cell.contains_insensitive('e'))
    return badCell(row, column,
                   "a number with no decimal or thousands separator");
  if (value < 1 || value > INT32_MAX || value != std::floor(value))
    return badCell(row, column, "a whole number from 1 to 2147483647");
  return int64_t(value);
}

static Expected<GemmShape> readShape(const CsvCells &row,
                                     const Layout::Side &side) {
  GemmShape shape;
  if (side.b) {
    RB_TRY_ASSIGN(shape.b, readSize(row, *side.b));
  }
  RB_TRY_ASSIGN(shape.m, readSize(row, side.m));
  RB_TRY_ASSIGN(shape.k, readSize(row, side.k));
  RB_TRY_ASSIGN(shape.n, readSize(row, side.n));
  return shape;
}

static Error readRow(CsvCells row, const Layout &layout, GemmRow &result) {
  row.resize(std::max(row.size(), layout.width));
  RB_TRY_ASSIGN(result.perBatch, readShape(row, layout.perBatch));
  RB_TRY_ASSIGN(result.perSample, readShape(row, layout.perSample));
  if (layout.width < row.size() && isNumber(row[layout.width]))
    return badCell(row, layout.width, "the row to end");
  return Error::success();
}

static bool fitsLayout(const CsvCells &row, const Layout &layout) {
  GemmRow ignored;
  return !errorToBool(readRow(row, layout, ignored));
}

Expected<std::vector<GemmRow>> bench::parseGemmRows(StringRef contents) {
  RB_TRY_ASSIGN(std::string text, decodeText(contents));
  // All that is read is ASCII, which in unmarked UTF-16 is padded with zeros.
  std::erase(text, '\0');
  RB_TRY_ASSIGN(std::vector<CsvCells> rows, parseCsv(text));
  std::vector<GemmRow> result;
  std::optional<Layout> layout;
  for (auto [index, row] : llvm::enumerate(rows)) {
    std::string origin = formatStr("row {0}", index + 1);
    if (llvm::all_of(row, std::mem_fn(&std::string::empty)))
      continue;
    if (isHeading(row)) {
      std::optional<Layout> header;
      RB_TRY(withContext(origin, readHeader(row).moveInto(header)));
      if (header)
        layout = header;
      if (header || result.empty())
        continue;
    }
    if (isComment(row))
      continue;
    // A header may have left out the unused column.
    if (!layout ||
        (result.empty() && layout->isInOrder() && !fitsLayout(row, *layout) &&
         fitsLayout(row, layoutOf(row))))
      layout = layoutOf(row);
    if (Error error = readRow(row, *layout,
                              result.emplace_back(GemmRow{.origin = origin})))
      return makeError("{0}, {1}", origin, toString(std::move(error)));
  }
  if (result.empty())
    return makeError("it has no row of m,k,n,,b,m,k,n");
  return result;
}

Error bench::checkRowFits(const GemmRow &row, const DeviceInfo &device) {
  for (auto [b, m, k, n] : {row.perBatch, row.perSample}) {
    double elements =
        double(b) *
        (double(m) * double(k) + double(n) * double(k) + double(m) * double(n));
    RB_TRY(checkFits(uint64_t(std::min(elements * sizeof(float), 0x1p63)),
                     device));
    if (GemmShape{b, m, k, n}.flops() >= 0x1p56 ||
        !llvm::isInt<32>(std::max({b, m, k, n})))
      return makeError("it is too large: {0} by {1} by {2} by {3}", b, m, k, n);
  }
  return Error::success();
}

#include "RewriteBench/Frontend/GemmRows.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::bench;

using Cells = std::vector<std::string>;

static constexpr size_t columns = 8, unusedColumn = 3;

static Expected<std::string> decodeText(StringRef contents) {
  std::string bytes = contents.str(), text;
  // Without a byte-order mark, the zero half of the first character tells.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
    bytes.insert(0, bytes[0] == 0 ? "\xFE\xFF" : "\xFF\xFE");
  ArrayRef<char> data(bytes.data(), bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(data)) {
    contents.consume_front("\xEF\xBB\xBF");
    return contents.str();
  }
  if (!llvm::convertUTF16ToUTF8String(data, text))
    return makeError("it is truncated or damaged UTF-16");
  return text;
}

/// A title may have any of them, so the most frequent one wins.
static char guessSeparator(StringRef text) {
  StringRef candidates = ",;\t";
  return *llvm::max_element(candidates, [&](char a, char b) {
    return text.count(a) < text.count(b);
  });
}

/// As in RFC 4180, with any line ending, and with cells trimmed.
static Expected<std::vector<Cells>> splitCells(StringRef text, char separator) {
  std::vector<Cells> rows{{""}};
  bool inQuotes = false;
  while (!text.empty()) {
    std::string &cell = rows.back().back();
    if (inQuotes && text.consume_front("\"\"")) {
      cell += '"';
    } else if ((inQuotes || StringRef(cell).trim().empty()) &&
               text.consume_front("\"")) {
      inQuotes = !inQuotes;
    } else if (!inQuotes &&
               (text.consume_front("\r\n") || text.consume_front("\n") ||
                text.consume_front("\r"))) {
      rows.push_back({""});
    } else if (!inQuotes && text.consume_front({&separator, 1})) {
      rows.back().emplace_back();
    } else {
      // Spreadsheets pad numbers with no-break spaces.
      bool isSpace = text.starts_with("\xC2\xA0");
      cell += isSpace ? ' ' : text.front();
      text = text.drop_front(isSpace ? 2 : 1);
    }
  }
  if (inQuotes)
    return makeError("row {0}, column {1}: a quote is never closed",
                     rows.size(), rows.back().size());
  for (Cells &row : rows)
    for (std::string &cell : row)
      cell = StringRef(cell).trim().str();
  return rows;
}

static bool looksNumeric(StringRef cell) {
  double number = 0;
  return !cell.getAsDouble(number);
}

/// A title or header has words, and few numbers if any.
static bool isHeading(const Cells &row) {
  auto numbers = llvm::count_if(row, looksNumeric);
  return numbers < 3 &&
         numbers <
             llvm::count_if(
                 row, [](const std::string &cell) { return !cell.empty(); });
}

static Expected<GemmRow> parseRow(Cells row, size_t number) {
  row.resize(std::max(row.size(), columns));
  std::array<int64_t, columns> sizes{};
  for (auto [column, cell] : llvm::enumerate(row)) {
    auto bad = [&, column = column, &cell = cell](StringRef wanted) {
      std::string shown;
      llvm::raw_string_ostream os(shown);
      llvm::printEscapedString(StringRef(cell).take_front(40), os);
      return makeError("row {0}, column {1}: expected {2}, not '{3}'", number,
                       column + 1, wanted, shown);
    };
    if (column >= columns && !cell.empty())
      return bad("the row to end");
    if (column >= columns || column == unusedColumn)
      continue;
    // A column that is formatted with decimals gives 64.00. Three zeros are
    // more likely a thousand.
    auto [whole, fraction] = StringRef(cell).split('.');
    if (whole.getAsInteger(10, sizes[column]) || !fraction.ltrim('0').empty() ||
        fraction.size() == 3 || sizes[column] < 1 ||
        !llvm::isInt<32>(sizes[column]))
      return bad("a whole number from 1 to 2147483647");
  }
  return GemmRow{{1, sizes[0], sizes[1], sizes[2]},
                 {sizes[4], sizes[5], sizes[6], sizes[7]},
                 formatStr("row {0}", number)};
}

Expected<std::vector<GemmRow>> bench::parseGemmRows(StringRef contents) {
  RB_TRY_ASSIGN(std::string text, decodeText(contents));
  StringRef hint = StringRef(text).ltrim('"');
  bool hasHint = hint.consume_front_insensitive("sep=") && !hint.empty();
  RB_TRY_ASSIGN(
      std::vector<Cells> rows,
      splitCells(text, hasHint ? hint.front() : guessSeparator(text)));
  std::vector<GemmRow> result;
  for (auto [index, row] : llvm::enumerate(rows)) {
    if (llvm::all_of(row, std::mem_fn(&std::string::empty)) ||
        (result.empty() && isHeading(row)))
      continue;
    RB_TRY_ASSIGN(result.emplace_back(), parseRow(row, index + 1));
  }
  if (result.empty())
    return makeError("it has no row of m,k,n,,b,m,k,n");
  return result;
}

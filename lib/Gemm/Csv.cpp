#include "Csv.h"
#include "llvm/ADT/StringExtras.h"
#include <csv.h>

using namespace mlir;
using namespace mlir::bench;

namespace {
/// What libcsv makes of a text, with one separator.
struct Tokenized {
  Tokenized(StringRef text, char separator);

  std::vector<CsvCells> rows{{}};
  size_t numbers = 0;
  bool endsInQuote = false;

private:
  static void onCell(void *data, size_t size, void *self);
  static void onLineEnd(int character, void *self);

  char separator;
  int lastLineEnd = 0;
};
} // namespace

/// "12 544" and "12,544" as "12544". A comma can only separate thousands in a
/// file where it also separates cells: elsewhere, it may be the decimal mark.
static std::string joinThousands(StringRef cell, char separator) {
  if (cell.empty() || cell.starts_with("0"))
    return cell.str();
  for (StringRef mark : {" ", "\u00A0", "\u202F", "'", ","}) {
    SmallVector<StringRef> groups(llvm::split(cell, mark));
    std::string joined = llvm::join(groups, "");
    auto hasThree = [](StringRef group) { return group.size() == 3; };
    if ((mark != "," || separator == ',') && !groups.front().empty() &&
        groups.front().size() <= 3 &&
        llvm::all_of(llvm::drop_begin(groups), hasThree) &&
        llvm::all_of(joined, llvm::isDigit))
      return joined;
  }
  return cell.str();
}

void Tokenized::onCell(void *data, size_t size, void *self) {
  auto &table = *static_cast<Tokenized *>(self);
  // Spreadsheets pad numbers with no-break spaces.
  StringRef cell =
      StringRef(static_cast<char *>(data), size).trim(" \t\r\n\xC2\xA0");
  table.rows.back().push_back(joinThousands(cell, table.separator));
  table.numbers += parseCsvNumber(table.rows.back().back()) ? 1 : 0;
}

void Tokenized::onLineEnd(int character, void *self) {
  auto &table = *static_cast<Tokenized *>(self);
  bool followsReturn = std::exchange(table.lastLineEnd, character) == '\r';
  if (!followsReturn || character != '\n' || !table.rows.back().empty())
    table.rows.emplace_back();
}

Tokenized::Tokenized(StringRef text, char separator) : separator(separator) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, text.size() + 1);
  csv_parse(&parser, text.data(), text.size(), onCell, onLineEnd, this);
  // A stray quote in a note does no harm, but one that is left open does.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  endsInQuote = csv_fini(&parser, onCell, onLineEnd, this) != 0;
  csv_free(&parser);
}

Expected<std::vector<CsvCells>> bench::parseCsv(StringRef text) {
  StringRef hint = text.ltrim('"');
  StringRef separators = hint.consume_front_insensitive("sep=") && !hint.empty()
                             ? hint.take_front()
                             : ",;\t";
  Tokenized best(text, separators.front());
  for (char separator : separators.drop_front())
    if (Tokenized other(text, separator); other.numbers > best.numbers)
      best = std::move(other);
  if (best.endsInQuote)
    return makeError("row {0}, column {1}: a quote is never closed",
                     best.rows.size(), best.rows.back().size() + 1);
  return std::move(best.rows);
}

std::optional<double> bench::parseCsvNumber(StringRef cell) {
  constexpr size_t longest = 64;
  if (cell.size() > longest)
    return std::nullopt;
  std::string text = cell.str();
  llvm::replace(text, ',', '.');
  double value = 0;
  if (cell.find_first_of("0123456789") == StringRef::npos ||
      cell.find_first_not_of("0123456789.,+-eE") != StringRef::npos ||
      StringRef(text).getAsDouble(value))
    return std::nullopt;
  return value;
}

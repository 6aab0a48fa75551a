#include "RewriteBench/Report/TextWidth.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;
using namespace mlir::bench;

/// Removes the first character of `text`, which is UTF-8, and returns its
/// width.
static size_t consumeCharacter(StringRef &text) {
  StringRef character = text.take_front(llvm::getNumBytesForUTF8(text.front()));
  text = text.drop_front(character.size());
  // One that LLVM's tables lack is likely to be a new emoji, and so wide.
  int width = llvm::sys::unicode::columnWidthUTF8(character);
  return width < 0 ? 2 : width;
}

/// The longest start of `text` that fits in `width`.
static StringRef takeColumns(StringRef text, size_t width) {
  StringRef rest = text;
  for (size_t used = 0; !rest.empty();) {
    StringRef after = rest;
    used += consumeCharacter(after);
    if (used > width)
      break;
    rest = after;
  }
  return text.drop_back(rest.size());
}

size_t bench::displayWidth(StringRef text) {
  std::string safe = printable(text);
  size_t width = 0;
  for (StringRef rest = safe; !rest.empty();)
    width += consumeCharacter(rest);
  return width;
}

std::string bench::elide(StringRef text, size_t width) {
  constexpr StringLiteral dots = "...";
  std::string safe = printable(text);
  size_t left = displayWidth(safe);
  if (left <= width)
    return safe;
  if (width <= dots.size())
    return dots.take_front(width).str();
  size_t room = width - dots.size();
  StringRef head = takeColumns(safe, (room + 1) / 2), tail = safe;
  room -= displayWidth(head);
  while (left > room)
    left -= consumeCharacter(tail);
  return (head + dots + tail).str();
}

std::vector<std::string> bench::wrapText(StringRef text, size_t width) {
  std::string safe = printable(text);
  std::vector<std::string> lines;
  StringRef rest = safe;
  do {
    // Any character fits in two columns.
    StringRef line = takeColumns(rest, std::max<size_t>(width, 2));
    if (line.size() < rest.size()) {
      size_t space = rest.take_front(line.size() + 1).rfind(' '),
             comma = line.rfind(',');
      if (space != StringRef::npos && space > line.find_first_not_of(' '))
        line = line.take_front(space);
      else if (comma != StringRef::npos)
        line = line.take_front(comma + 1);
    }
    lines.push_back(line.str());
    rest = rest.drop_front(line.size()).ltrim(' ');
  } while (!rest.empty());
  return lines;
}

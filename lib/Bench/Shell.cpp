#include "Shell.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

static std::string quoteWord(StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char c) {
        return llvm::isAlnum(c) || StringRef("-_./=,+").contains(c);
      }))
    return word.str();
  std::string quoted = "'";
  for (char c : word) {
    if (c == '\'')
      quoted += "'\"'\"'";
    else
      quoted += llvm::isSpace(c) ? ' ' : c;
  }
  return quoted + "'";
}

std::string bench::spellForShell(ArrayRef<std::string> words) {
  return llvm::join(llvm::map_range(words, quoteWord), " ");
}

std::string bench::anchorPath(StringRef path) {
  SmallString<128> whole = path;
  if (llvm::sys::fs::exists(whole))
    std::ignore = llvm::sys::fs::make_absolute(whole);
  return std::string(whole);
}

std::string bench::anchorPathsIn(StringRef pipeline) {
  std::string result;
  int depth = 0;
  while (!pipeline.empty()) {
    StringRef word = pipeline.take_until(
        [](char c) { return StringRef("{}=, \"'").contains(c); });
    std::string path =
        depth > 0 && word.contains('.') && llvm::sys::fs::is_regular_file(word)
            ? anchorPath(word)
            : word.str();
    // A space ends an option, so such a path needs the quotes that it has.
    bool isQuoted = StringRef(result).ends_with("\"");
    result += path.find(' ') == std::string::npos || isQuoted
                  ? path
                  : "\"" + path + "\"";
    StringRef mark = pipeline.substr(word.size(), 1);
    depth += int(mark == "{") - int(mark == "}");
    result += mark;
    pipeline = pipeline.substr(word.size() + 1);
  }
  return result;
}

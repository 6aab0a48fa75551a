#include "RewriteBench/Support/Quoting.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::quoteForShell(StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char c) {
        return llvm::isAlnum(c) || StringRef("-_./=,+").contains(c);
      }))
    return word.str();
  bool isPrintable = printable(word) == word;
  std::string quoted = "'";
  for (char c : word) {
    if (c == '\'')
      quoted += "'\"'\"'";
    else if (isPrintable || llvm::isPrint(c))
      quoted += c;
    else
      quoted += formatStr("'$'\\x{0:x-2}''", unsigned(uint8_t(c)));
  }
  return quoted + "'";
}

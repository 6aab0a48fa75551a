#include "RewriteBench/Support/Printable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::bench;

/// With Unicode's line separators, and the marks that reorder the text after
/// them.
static bool isControl(llvm::UTF32 code) {
  return code < ' ' || (code >= 0x7F && code <= 0x9F) ||
         (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

static std::string escapeAllBut(StringRef kept, StringRef text) {
  // Nearly all text is plain ASCII, which needs no decoding.
  StringRef rest = text.drop_while(
      [&](char c) { return llvm::isPrint(c) || kept.contains(c); });
  std::string result = text.drop_back(rest.size()).str();
  for (const llvm::UTF8 *at = rest.bytes_begin(); at != text.bytes_end();) {
    const llvm::UTF8 *next = at;
    llvm::UTF32 code = 0;
    bool isValid =
        llvm::convertUTF8Sequence(&next, text.bytes_end(), &code,
                                  llvm::strictConversion) == llvm::conversionOK;
    if (isValid && (!isControl(code) || kept.contains(char(*at))))
      result.append(std::exchange(at, next), next);
    else
      result += formatStr("\\x{0:x-2}", unsigned(*at++));
  }
  return result;
}

std::string bench::printable(StringRef text) { return escapeAllBut("", text); }

std::string bench::printableLines(StringRef text) {
  return escapeAllBut("\n\t", text);
}

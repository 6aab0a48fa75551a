#include "TextLimits.h"

#include "RewriteBench/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Follows the tokens that nest: brackets, aliases, and affine operators.
class Scanner {
public:
  explicit Scanner(StringRef text) : rest(text) {}

  /// Stops just past the token that is at fault.
  Error run();

  StringRef rest;

private:
  StringRef takeName() {
    StringRef name = rest.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_.$-").contains(c);
    });
    rest = rest.drop_front(name.size());
    return name;
  }
  bool isDefinition() const { return rest.ltrim().starts_with("="); }
  void skipString();
  /// Returns how much deeper than the open brackets the token goes.
  int scanToken();

  /// For each open bracket, the depth at which it was opened.
  SmallVector<int> open;
  int depth = 0;
  int64_t ops = 0;
  llvm::StringMap<int> aliasDepths;
  /// The depth of the alias that is being defined.
  int *defined = nullptr;
};
} // namespace

void Scanner::skipString() {
  while (!rest.empty() && !rest.consume_front("\"") && !rest.starts_with("\n"))
    rest = rest.substr(rest.starts_with("\\") ? 2 : 1);
}

int Scanner::scanToken() {
  const char *start = rest.data();
  char c = rest.front();
  rest = rest.drop_front();
  auto isRest = [&](StringRef word) { return rest.consume_front(word); };
  if (c == '"') {
    skipString();
  } else if (c == '/' && isRest("/")) {
    rest =
        rest.drop_until([](char next) { return next == '\n' || next == '\r'; });
  } else if (c == '%') {
    takeName();
    ops += isDefinition() ? 1 : 0;
  } else if (c == '#' || c == '!') {
    StringRef alias(start, 1 + takeName().size());
    if (!isDefinition())
      return aliasDepths.lookup(alias);
    defined = &aliasDepths[alias];
  } else if ((c == '-' && isRest(">")) ||
             ((c == '<' || c == '>') && isRest("=")) || c == ',' || c == ':' ||
             c == '=') {
    depth = open.empty() ? 0 : open.back() + 1;
  } else if (StringRef("([{<").contains(c)) {
    open.push_back(depth++);
  } else if (StringRef(")]}>").contains(c)) {
    depth = open.empty() ? 0 : open.pop_back_val();
  } else if (StringRef("+-*").contains(c) ||
             (c == ' ' &&
              (isRest("mod ") || isRest("floordiv ") || isRest("ceildiv ")))) {
    ++depth;
  }
  return 0;
}

Error Scanner::run() {
  while (!rest.empty()) {
    int reached = scanToken();
    reached += depth;
    if (reached > maxIRNesting)
      return makeError("{0} are nested more than {1} deep",
                       open.size() > maxIRNesting ? "brackets"
                                                  : "aliases or operators",
                       maxIRNesting);
    if (ops > maxGraphOps)
      return makeError("the file has more than {0} ops", maxGraphOps);
    if (defined)
      *defined = std::max(*defined, reached);
    if (open.empty() && rest.starts_with("\n"))
      defined = nullptr;
  }
  return Error::success();
}

Error bench::checkTextLimits(StringRef text, StringRef name) {
  Scanner scanner(text);
  Error error = scanner.run();
  if (!error)
    return error;
  return withContext(
      name + ":" + Twine(1 + text.drop_back(scanner.rest.size()).count('\n')),
      std::move(error));
}

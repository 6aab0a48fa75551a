#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::StringRef;

/// The length of the start of `text`, through the first `end` from `from` on.
static size_t lengthThrough(StringRef text, StringRef end, size_t from) {
  size_t found = text.find(end, from);
  return found == StringRef::npos ? text.size() : found + end.size();
}

void Lexer::skipSpace() {
  for (size_t length = 1; length > 0; rest = rest.drop_front(length)) {
    if (rest.starts_with("//"))
      length = lengthThrough(rest, "\n", 2);
    else if (rest.starts_with("/*"))
      length = lengthThrough(rest, "*/", 2);
    else
      length = rest.take_while(llvm::isSpace).size();
    tokenLine += rest.take_front(length).count('\n');
  }
}

StringRef Lexer::next() {
  lastLine = tokenLine;
  skipSpace();
  size_t length = 0;
  while (length < rest.size()) {
    if (rest.substr(length).starts_with("::"))
      length += 2;
    else if (llvm::isAlnum(rest[length]) ||
             StringRef("_$%.").contains(rest[length]))
      ++length;
    else
      break;
  }
  if (length == 0)
    length = rest.starts_with('"') ? lengthThrough(rest, "\"", 1) : 1;
  StringRef taken = std::exchange(token, rest.take_front(length));
  rest = rest.substr(length);
  return taken;
}

bool Lexer::consume(StringRef expected) {
  if (token != expected)
    return false;
  next();
  return true;
}

void Lexer::expect(StringRef expected) {
  if (!consume(expected))
    fail("expected '" + expected + "', not '" + token + "'");
}

bool Lexer::isAtNumber() const {
  return token == "-" || (!token.empty() && llvm::isDigit(token.front()));
}

uint64_t Lexer::number() {
  bool isNegative = consume("-");
  StringRef text = next(), digits = text;
  bool isFloat = digits.consume_front_insensitive("0f") ||
                 digits.consume_front_insensitive("0d");
  digits.consume_back("U");
  uint64_t value = 0;
  if (digits.getAsInteger(isFloat ? 16 : 0, value) || (isFloat && isNegative))
    fail("cannot read the number '" + text + "'");
  return isNegative ? -value : value;
}

void Lexer::skipLine() {
  while (!token.empty() && tokenLine == lastLine)
    next();
}

void Lexer::fail(const Twine &message) {
  if (problem.empty())
    problem = formatStr("line {0} of the PTX: {1}", lastLine, message.str());
  rest = token = "";
}

Error Lexer::takeError() const {
  return problem.empty() ? Error::success() : makeError("{0}", problem);
}

//===- Lexer.h --------------------------------------------------*- C++ -*-===//
//
// The tokens of PTX.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_LEXER_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_LEXER_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench::sim {

/// A token is a word, such as `ld.shared::cta.b32` or `%r1`, a string, or one
/// punctuation mark. The first failure is kept and ends the input, so callers
/// need not check each step.
class Lexer {
public:
  explicit Lexer(StringRef text) : rest(text) { next(); }

  /// Empty at the end.
  StringRef peek() const { return token; }
  StringRef next();
  bool consume(StringRef expected);
  void expect(StringRef expected);
  /// An integer, or the bits of a float as in `0f3F800000`.
  uint64_t number();
  bool isAtNumber() const;
  /// Skips the rest of the line of the last token taken.
  void skipLine();

  /// Of the last token taken.
  unsigned line() const { return lastLine; }
  void fail(const Twine &message);
  Error takeError() const;

private:
  void skipSpace();

  StringRef rest, token;
  unsigned tokenLine = 1, lastLine = 1;
  std::string problem;
};

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_LEXER_H

//===- Error.h --------------------------------------------------*- C++ -*-===//
//
// Making and passing on errors about a bad file, option or environment.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_ERROR_H
#define REWRITEBENCH_SUPPORT_ERROR_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <string>

namespace mlir::bench {

using llvm::Error;
using llvm::Expected;

/// Formats as `llvm::formatv` does.
template <typename... Args>
std::string formatStr(const char *pattern, Args &&...args) {
  return llvm::formatv(pattern, std::forward<Args>(args)...).str();
}

template <typename... Args>
Error makeError(const char *pattern, Args &&...args) {
  return llvm::createStringError(
      formatStr(pattern, std::forward<Args>(args)...));
}

/// Prefixes the message of `error` with the place where it happened, and
/// keeps its kind.
Error withContext(const Twine &place, Error error);

/// Returns "; did you mean 'x'?" for the candidate nearest to `name`.
std::string suggestNearest(StringRef name, ArrayRef<std::string> candidates);

} // namespace mlir::bench

/// Returns from the enclosing function if `expr`, an Error, is a failure.
#define RB_TRY(expr)                                                           \
  do {                                                                         \
    if (::llvm::Error rbError = (expr))                                        \
      return rbError;                                                          \
  } while (false)

/// Moves the value of `expr`, an Expected, into `lhs`, or returns its error.
#define RB_TRY_ASSIGN(lhs, expr) RB_TRY_ASSIGN_AT(__LINE__, lhs, expr)
#define RB_TRY_ASSIGN_AT(line, lhs, expr) RB_TRY_ASSIGN_IMPL(line, lhs, expr)
#define RB_TRY_ASSIGN_IMPL(line, lhs, expr)                                    \
  auto rbResult##line = (expr);                                                \
  if (!rbResult##line)                                                         \
    return rbResult##line.takeError();                                         \
  lhs = std::move(*rbResult##line)

#endif // REWRITEBENCH_SUPPORT_ERROR_H

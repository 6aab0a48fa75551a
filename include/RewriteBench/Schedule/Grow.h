//===- Grow.h ---------------------------------------------------*- C++ -*-===//
//
// Making a large function out of copies of a small one's body.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SCHEDULE_GROW_H
#define REWRITEBENCH_SCHEDULE_GROW_H

#include "RewriteBench/Support/Json.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench {

/// What joins each copy to the one before it.
enum class CopyLayout {
  /// It takes a result of that one.
  Chained,
  /// It reads a buffer which that one wrote.
  ThroughMemory,
  /// Nothing. It has arguments of its own.
  SideBySide,
  /// Nothing, and no op uses an argument, so the copies are all the same.
  Repeated
};
constexpr auto enumNames(CopyLayout) {
  return std::array{"chained", "through memory", "side by side", "repeated"};
}

struct GrownFunction {
  CopyLayout layout = CopyLayout::Chained;
  /// In all the copies, less their returns.
  int64_t ops = 0;
};

/// Replaces the body of `function` by `copies` copies of it. It gains the
/// arguments that keep the copies distinct, and the results that keep them
/// alive. Its ops need not be registered, and the outcome is not verified.
Expected<GrownFunction> growFunction(FunctionOpInterface function,
                                     int64_t copies);

} // namespace mlir::bench

#endif // REWRITEBENCH_SCHEDULE_GROW_H

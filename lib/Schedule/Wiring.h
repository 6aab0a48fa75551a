//===- Wiring.h -------------------------------------------------*- C++ -*-===//
//
// How the copies of a function's body are connected, so that none of them is
// dead or equal to another, with as few new arguments and results as that
// takes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_WIRING_H
#define REWRITEBENCH_LIB_SCHEDULE_WIRING_H

#include "RewriteBench/Schedule/Grow.h"

namespace mlir::bench {

struct Wiring {
  /// What a copy after the first takes for one argument.
  struct Feed {
    enum class Kind {
      /// The argument or the result number `index` of the copy before.
      Argument,
      Result,
      /// A new argument of the function.
      Fresh
    };
    Kind kind;
    unsigned index = 0;
  };

  /// One for each argument.
  SmallVector<Feed> feeds;
  /// The results that no copy takes, and that something else must use.
  SmallVector<unsigned> looseResults;
  CopyLayout layout = CopyLayout::Repeated;
};

/// The terminators by which `function` returns.
SmallVector<Operation *> findReturns(FunctionOpInterface function);

/// `function` must have a return.
Wiring planWiring(FunctionOpInterface function);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_WIRING_H

//===- Binding.h ------------------------------------------------*- C++ -*-===//
//
// How a compiled function takes the original's arguments and gives its results.
// Bufferization and the lowering to LLVM change that, and leave no record of
// it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_BINDING_H
#define REWRITEBENCH_LIB_TRIAL_BINDING_H

#include "Frame.h"
#include "Port.h"

namespace mlir::bench::trial {

struct Binding {
  /// Where one of the original's results is found.
  struct Result {
    enum class Kind { Returned, OutParameter, InArgument };
    Kind kind = Kind::Returned;
    unsigned argument = 0;
  };

  /// Whether a buffer is passed as a pointer alone.
  bool isBare = false;
  SmallVector<Result> results;
};

/// Each way in which a function with this `frame` could stand for `original`.
/// `declared` is its signature before we lowered it, if that says more.
SmallVector<Binding> findBindings(const Signature &original, const Frame &frame,
                                  const Signature *declared = nullptr);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_BINDING_H

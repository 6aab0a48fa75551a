//===- Ordinary.h -----------------------------------------------*- C++ -*-===//
//
// The inputs that a function is timed on: valid, unremarkable, and large enough
// to keep its loops busy.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_ORDINARY_H
#define REWRITEBENCH_LIB_TRIAL_ORDINARY_H

#include "Reference.h"

namespace mlir::bench::trial {

struct OrdinaryTrial {
  /// The extents of each argument, or its value, as in "(256x256, 7)".
  std::string describe() const;

  Trial trial;
  /// What the reference makes of it.
  Outcome expected;
  /// Whether it has extents or loop bounds that we chose. The check tries
  /// smaller ones.
  bool hasDefaultExtents = false;
};

/// Fails, with the reason, if the reference is undefined on all that is tried.
Expected<OrdinaryTrial> findOrdinaryTrial(Reference &reference);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_ORDINARY_H

//===- Extents.h ------------------------------------------------*- C++ -*-===//
//
// How a function's dynamic extents depend on each other. This is only a guess,
// which makes valid trials likelier. The guards decide whether a trial is
// valid.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_EXTENTS_H
#define REWRITEBENCH_LIB_TRIAL_EXTENTS_H

#include "Array.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench::trial {

/// Extents that must be equal are one class.
struct Extents {
  static Extents of(FunctionOpInterface function);

  /// Sets, among an extent for each class, those that follow from others.
  void derive(MutableArrayRef<int64_t> extents) const;

  /// The dimensions of `formula` stand for the extents of `sources`.
  struct Rule {
    unsigned target;
    AffineExpr formula;
    SmallVector<unsigned> sources;
  };

  /// For each axis of each argument, the number of its class. An `index` that
  /// is used as an extent has one too.
  std::vector<SmallVector<unsigned>> classes;
  /// For each class, the extent that some type gives it.
  std::vector<std::optional<int64_t>> known;
  std::vector<Rule> rules;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_EXTENTS_H

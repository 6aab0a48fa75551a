//===- Extents.h ------------------------------------------------*- C++ -*-===//
//
// Which of a function's dynamic extents must be equal. This is a guess, which
// makes valid trials likelier; the guards have the last word.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_EXTENTS_H
#define REWRITEBENCH_LIB_TRIAL_EXTENTS_H

#include "Array.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench::trial {

struct Extents {
  static Extents of(FunctionOpInterface function);

  /// For each axis of each argument, the number of its class. An `index` that
  /// is used as an extent has one too.
  std::vector<SmallVector<unsigned>> classes;
  /// For each class, the extent that some type gives it.
  std::vector<std::optional<int64_t>> known;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_EXTENTS_H

//===- Given.h --------------------------------------------------*- C++ -*-===//
//
// What the user says of a function's arguments: --input, --dim and the
// attribute `uop.range`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_GIVEN_H
#define REWRITEBENCH_LIB_TRIAL_GIVEN_H

#include "Port.h"
#include "RewriteBench/Trial/TrialOptions.h"

namespace mlir::bench::trial {

struct Given {
  /// Fails if a file or an extent does not fit.
  static Expected<Given> of(FunctionOpInterface function, unsigned argument,
                            const Port &port, const TrialOptions &options);

  std::optional<Array> value;
  /// The port's shape, with what is given filled in.
  Shape shape;
  /// From the first up to, and not including, the second.
  std::optional<std::pair<double, double>> range;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_GIVEN_H

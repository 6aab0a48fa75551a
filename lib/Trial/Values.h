//===- Values.h -------------------------------------------------*- C++ -*-===//
//
// The numbers that trials are made of, from small ones to edge cases.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_VALUES_H
#define REWRITEBENCH_LIB_TRIAL_VALUES_H

#include "Port.h"
#include "Random.h"

namespace mlir::bench::trial {

enum class Style {
  /// Small and positive, so that it can divide, index, and have a logarithm.
  Plain,
  /// Small, and of either sign.
  Signed,
  /// Small whole numbers and halves, which add up exactly and tie often.
  Whole,
  /// Of any magnitude.
  Wide,
  /// Extremes, special values, and the neighbours of powers of two.
  Edge,
  /// The function's own constants, and their neighbours.
  Constant
};

/// The numbers that are written in a module.
struct Constants {
  static Constants of(Operation *module);

  std::vector<APInt> integers;
  std::vector<double> reals;
};

APInt drawValue(Style style, const Port &port, const Constants &constants,
                Random &random);

/// The values at which most rules break. The count is a prime, so that few
/// trials hold every pair of them.
constexpr uint64_t cornerCount = 11;
APInt cornerValue(Element element, uint64_t number);

/// Floats of either sign, and small positive integers.
void fillPlainly(Array &array, Random &random);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_VALUES_H

//===- Arm.h ----------------------------------------------------*- C++ -*-===//
//
// The two sides of a comparison.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_ARM_H
#define REWRITEBENCH_SUPPORT_ARM_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

enum class Arm { Baseline, Candidate };
constexpr auto enumNames(Arm) { return std::array{"baseline", "candidate"}; }
inline constexpr std::array bothArms{Arm::Baseline, Arm::Candidate};

/// One `T` for each arm.
template <typename T>
struct PerArm {
  T baseline{}, candidate{};

  T &operator[](Arm arm) { return arm == Arm::Baseline ? baseline : candidate; }
  const T &operator[](Arm arm) const {
    return arm == Arm::Baseline ? baseline : candidate;
  }

  static void fields(auto &self, auto field) {
    field("baseline", self.baseline);
    field("candidate", self.candidate);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_ARM_H

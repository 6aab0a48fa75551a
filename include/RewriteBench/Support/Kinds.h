//===- Kinds.h --------------------------------------------------*- C++ -*-===//
//
// The kinds of device and of precision, which both results and code name.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_KINDS_H
#define REWRITEBENCH_SUPPORT_KINDS_H

#include <array>

namespace mlir::bench {

enum class DeviceKind { Cpu, Cuda, Sim };
constexpr auto enumNames(DeviceKind) {
  return std::array{"cpu", "cuda", "sim"};
}

/// What the operands of convolutions and matmuls are rounded to. Sums, and all
/// other arithmetic, stay in f32.
enum class Precision { F32, TF32, F16, BF16 };
constexpr auto enumNames(Precision) {
  return std::array{"f32", "tf32", "f16", "bf16"};
}

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_KINDS_H

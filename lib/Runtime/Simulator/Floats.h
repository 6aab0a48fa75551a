//===- Floats.h -------------------------------------------------*- C++ -*-===//
//
// The floating-point formats, and the sums of tensor cores.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_FLOATS_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_FLOATS_H

#include "Symbols.h"
#include "llvm/ADT/FloatingPointMode.h"

namespace mlir::bench::sim {

/// The float in the low bits of `bits`. Of a tf32, the 13 lowest are ignored.
double decodeFloatBits(uint64_t bits, Type type);
/// Below 64 bits, any NaN becomes the canonical one, with all bits but the sign
/// set.
uint64_t encodeFloatBits(double value, Type type, llvm::RoundingMode rounding);
/// What `.ftz` makes of a value of `type`.
double flushSubnormal(double value, Type type);

/// a * b + c, rounded once and to nearest. Most of a simulation's time is here.
Lanes<float> fusedMultiplyAdd(const Lanes<float> &a, const Lanes<float> &b,
                              const Lanes<float> &c);

/// The factors of one `mma`: 16 rows of A or 8 columns of B, by 32 bytes of K.
template <size_t Count>
struct Factors {
  /// Sets the one or two factors in `word`, the `position`th of eight along K.
  void setWord(size_t line, size_t position, uint32_t word, Type type);

  /// Each is as [k][line]. A scale is the power of two of a factor's exponent.
  std::array<std::array<double, Count>, 16> values, scales;
};

using TileSums = std::array<std::array<float, 8>, 16>;

/// Adds the products of `a` and `b` to `sums` as the tensor cores of a GPU with
/// that compute capability do, according to Khattak and Mikaitis, "Accurate
/// Models of NVIDIA Tensor Cores" (arXiv:2512.07004). A group of products and
/// the running sum are aligned to their largest exponent, truncated, added, and
/// truncated to f32.
void multiplyTile(const Factors<16> &a, const Factors<8> &b, Type type,
                  unsigned capability, TileSums &sums);

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_FLOATS_H

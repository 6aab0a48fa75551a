//===- HostTensor.h ---------------------------------------------*- C++ -*-===//
//
// Dense row-major tensors in host memory.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_HOSTTENSOR_H
#define REWRITEBENCH_SUPPORT_HOSTTENSOR_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <string>
#include <vector>

namespace mlir::bench {

/// An `I1` takes one byte, which is 0 or 1.
enum class DType {
  F32,
  F16,
  BF16,
  I1,
  I32,
  I64,
  F64,
  I8,
  I16,
  UI8,
  UI16,
  UI32
};
constexpr auto enumNames(DType) {
  return std::array{"f32", "f16", "bf16", "i1",  "i32",  "i64",
                    "f64", "i8",  "i16",  "ui8", "ui16", "ui32"};
}

size_t byteWidth(DType dtype);
bool isFloat(DType dtype);
/// Half the distance from 1 to the next value, or 0 for an integer type.
double unitRoundoff(DType dtype);

/// Rounds to 10 bits of fraction, with ties away from zero.
float roundToTf32(float value);

/// The least and the greatest value of an integer type.
std::pair<int64_t, int64_t> limitsOf(DType dtype);

/// The value of an integer type that has the low bits of `bits`.
int64_t wrapTo(DType dtype, uint64_t bits);
/// The value of an integer type that is nearest to `value` toward zero. NaN is
/// 0.
int64_t saturateTo(DType dtype, double value);

/// The element type and shape of a tensor.
struct TensorSpec {
  DType dtype = DType::F32;
  SmallVector<int64_t, 4> shape;

  int64_t elements() const;
  size_t bytes() const { return elements() * byteWidth(dtype); }
  /// Whether no extent is negative and the size in bytes fits 63 bits.
  bool isRepresentable() const;
  /// For example "2x3xf32".
  std::string str() const;
  /// The coordinates of a row-major position, such as "[1, 0]".
  std::string formatIndex(int64_t position) const;

  bool operator==(const TensorSpec &) const = default;
};

/// A tensor in memory that someone else owns. It need not be aligned.
struct TensorRef {
  TensorSpec spec;
  const char *data = nullptr;

  StringRef bytes() const { return {data, spec.bytes()}; }
  StringRef elementBytes(int64_t position) const;
  /// The element at `position`, of any type.
  double real(int64_t position) const;
  /// The element at `position`, of an integer type.
  int64_t integer(int64_t position) const;
  /// The element at `position`, with enough digits to tell it from others.
  std::string formatElement(int64_t position) const;
};

struct HostTensor {
  explicit HostTensor(TensorSpec spec)
      : spec(std::move(spec)), data(this->spec.bytes()) {}
  explicit HostTensor(const TensorRef &source)
      : spec(source.spec), data(source.data, source.data + spec.bytes()) {}

  TensorRef ref() const { return {spec, data.data()}; }
  /// Rounds `value` to the nearest float, or down to an integer.
  void set(int64_t position, double value);
  /// Wraps `value` to fit an integer type.
  void setInteger(int64_t position, int64_t value);

  TensorSpec spec;
  std::vector<char> data;
};

/// A copy of `tensor` with elements of `dtype`, rounded as by `set`.
HostTensor convertTensor(const TensorRef &tensor, DType dtype);

/// Rounds each element of an f32 tensor.
void roundToTf32(HostTensor &tensor);

/// A copy whose axis i is axis `order[i]` of `tensor`.
HostTensor permuteTensor(const TensorRef &tensor, ArrayRef<int64_t> order);

/// A uniform distribution over [low, high).
struct Uniform {
  double low = -1, high = 1;
};

/// Random values that depend only on the arguments, on every platform.
HostTensor seededTensor(const TensorSpec &spec, Uniform range, uint64_t seed,
                        StringRef name);

/// The distribution of a seeded input: both signs, or both truth values.
Uniform defaultDistribution(DType dtype);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_HOSTTENSOR_H

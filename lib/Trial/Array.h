//===- Array.h --------------------------------------------------*- C++ -*-===//
//
// The values that go into a function and come out of it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_ARRAY_H
#define REWRITEBENCH_LIB_TRIAL_ARRAY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/BitVector.h"

#include <vector>

namespace mlir::bench::trial {

/// An integer of any width, or a float.
struct Element {
  unsigned bits = 0;
  const llvm::fltSemantics *semantics = nullptr;

  bool isFloat() const { return semantics; }
  /// The distance between two of them in memory, as LLVM lays them out.
  size_t bytes() const;
  /// The bits of the float that is nearest to `value`.
  APInt round(double value) const;
  double real(const APInt &value) const;
  /// With enough digits to tell it from its neighbours.
  std::string format(const APInt &value) const;

  bool operator==(const Element &) const = default;
};

using Shape = SmallVector<int64_t, 4>;

/// Dense and row-major. A scalar has an empty shape.
struct Array {
  Array() = default;
  Array(Element element, Shape shape);

  int64_t size() const { return undefined.size(); }
  APInt operator[](int64_t position) const;
  void set(int64_t position, const APInt &value);
  double real(int64_t position) const;

  Element element;
  Shape shape;
  std::vector<uint8_t> bytes;
  /// The elements that are poison, or were never initialised.
  llvm::BitVector undefined;
};

/// Something that a caller can see of a run, such as "result 0".
struct Observation {
  enum class Kind { Result, Argument, Global, Print, Call };
  Kind kind;
  std::string name;
  Array value;
  /// Which result or argument it is.
  unsigned number = 0;
};

/// Why a run did not end well.
struct Fault {
  enum class Kind { Undefined, UsesPoison, TooLong, TooLarge };
  Kind kind;
  /// Follows "it", as in "divides by zero".
  std::string text;
};

struct Outcome {
  std::optional<Fault> fault;
  /// What was printed and called, in order; then what was left at the end.
  std::vector<Observation> events, outputs;
  /// The work done: loop iterations and calls, plus an equivalent for memory
  /// copies.
  int64_t steps = 0;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_ARRAY_H

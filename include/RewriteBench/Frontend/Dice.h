//===- Dice.h ---------------------------------------------------*- C++ -*-===//
//
// Seeded choices for the fuzzers. They are the same with every C++ library.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_DICE_H
#define REWRITEBENCH_FRONTEND_DICE_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"

#include <numeric>
#include <random>

namespace mlir::bench {

class Dice {
public:
  explicit Dice(uint64_t seed) : engine(seed) {}

  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) {
    return low + int64_t(engine() % (high - low + 1));
  }
  bool oneIn(int64_t odds) { return between(1, odds) == 1; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return pickFrom(ArrayRef<T>(choices));
  }
  template <typename Range>
  auto pickFrom(const Range &choices) {
    return choices[between(0, int64_t(choices.size()) - 1)];
  }
  template <typename Range>
  void shuffle(Range &items) {
    llvm::shuffle(items.begin(), items.end(), engine);
  }
  SmallVector<int64_t> permutation(int64_t size);
  /// A shape of that rank, with that many elements.
  SmallVector<int64_t> factorize(int64_t elements, int64_t rank);

  /// A constant of a kind that rewrites get wrong: small, a power of two, an
  /// extreme of its type, or a special float. `type` is an integer, an index or
  /// a float, or a static vector or tensor of those.
  TypedAttr constant(Type type);

private:
  APInt integer(unsigned width);
  APFloat real(const llvm::fltSemantics &semantics);

  std::mt19937_64 engine;
};

/// An index counts as 64 bits.
unsigned bitWidthOf(Type scalar);

/// The constant of `type` that holds `number` everywhere, wrapped or rounded.
TypedAttr splatOf(Type type, double number);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_DICE_H

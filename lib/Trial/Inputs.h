//===- Inputs.h -------------------------------------------------*- C++ -*-===//
//
// Drawing the arguments of each trial.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_INPUTS_H
#define REWRITEBENCH_LIB_TRIAL_INPUTS_H

#include "Extents.h"
#include "Given.h"
#include "Values.h"

namespace mlir::bench::trial {

struct Trial {
  /// For all else that is made up, such as the answers of unknown functions.
  uint64_t seed = 0;
  std::vector<Array> arguments;
  /// A memref argument, and an earlier one that is the same buffer.
  std::optional<std::pair<unsigned, unsigned>> alias;
  /// The cells that a dynamic stride or offset skips.
  int64_t padding = 0;
  /// Whether every number in it is small and finite.
  bool isTame = true;

  int64_t elements() const;
};

class TrialSource {
public:
  /// `signature` is that of `function`.
  static Expected<TrialSource> create(FunctionOpInterface function,
                                      const Signature &signature, uint64_t seed,
                                      const TrialOptions &options);

  /// Trial `number` depends only on the seed and on `valid`. If few inputs suit
  /// the function, `valid` is a trial known to be valid, and the new one stays
  /// near it.
  Trial draw(int64_t number, const Trial *valid = nullptr) const;

  /// A trial with small values, with floats of the style `floats`. Each
  /// unconstrained extent is `extent`. `scalars` may give a value for each
  /// integer argument, which is used unless the user fixed that argument, or it
  /// is an extent.
  Trial drawOrdinary(int64_t extent, Style floats,
                     ArrayRef<std::optional<int64_t>> scalars) const;
  /// How many elements each argument of such a trial has.
  SmallVector<int64_t> countOrdinaryElements(int64_t extent) const;
  /// Whether `extent` matters to it.
  bool hasFreeExtents() const;

  /// Whether all trials have the same arguments.
  bool isFixed() const;

  /// Whether every trial is tame.
  bool staysTame = false;

private:
  Shape drawExtents(int64_t number, Random &random) const;
  Shape ordinaryExtents(int64_t extent) const;
  Shape shapeOf(unsigned argument, ArrayRef<int64_t> drawn,
                Random &random) const;
  void fill(unsigned argument, Style style, Trial &trial, Random &random) const;
  void relate(Trial &trial, Random &random) const;
  void confine(unsigned argument, Array &array, Random &random) const;
  void applyGiven(Trial &trial, Random &random) const;

  uint64_t seed = 0;
  std::vector<Port> ports;
  std::vector<Given> given;
  Extents extents;
  Constants constants;
  /// The function's constants that could be extents, in rising order.
  Shape sizes;
  SmallVector<std::pair<unsigned, unsigned>> aliases;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_INPUTS_H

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

  /// Trial `number` depends only on the seed, and on `valid`: a trial to stay
  /// near, for a function that few inputs suit.
  Trial draw(int64_t number, const Trial *valid = nullptr) const;

  /// Whether all trials have the same arguments.
  bool isFixed() const;

  /// Whether every trial is tame.
  bool staysTame = false;

private:
  Shape drawExtents(int64_t number, Random &random) const;
  Shape shapeOf(unsigned argument, ArrayRef<int64_t> drawn,
                Random &random) const;
  void fill(unsigned argument, Style style, Trial &trial, Random &random) const;
  void relate(Trial &trial, Random &random) const;
  void confine(unsigned argument, Array &array, Random &random) const;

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

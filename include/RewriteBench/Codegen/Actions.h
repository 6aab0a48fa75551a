//===- Actions.h ------------------------------------------------*- C++ -*-===//
//
// The steps from which plans are made. The default heuristic, the search and
// its cache all speak in these, and docs/tuning.md lists them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CODEGEN_ACTIONS_H
#define REWRITEBENCH_CODEGEN_ACTIONS_H

#include "RewriteBench/Codegen/Plan.h"

namespace mlir::bench {

struct Action {
  enum class Kind {
    Upcast,
    Unroll,
    Local,
    Group,
    Swap,
    Pad,
    Stage,
    TensorCore,
    Wgmma,
    Transpose,
    AsyncCopy,
    SplitReduce,
    Vector,
    PackA,
    PackB
  };

  /// As in "upcast:1:4", "local-top:0:16" or "stage:64x128x8:8x8".
  static Expected<Action> parse(StringRef text);
  std::string str() const;
  bool operator==(const Action &) const = default;

  /// Whether it chooses tiles, in place of any earlier action that did.
  bool choosesTiles() const {
    return kind >= Kind::Stage && kind <= Kind::Wgmma;
  }

  Kind kind;
  SmallVector<int64_t, 6> numbers;
  /// Whether a split takes the most significant digit of its axis.
  bool fromTop = false;
};

using Actions = std::vector<Action>;

/// Separated by commas.
Expected<Actions> parseActions(StringRef text);
std::string printActions(ArrayRef<Action> actions);

/// The plan that `actions` make for a group as the direct passes lower it, or
/// why one of them is illegal.
Expected<Plan> applyActions(const IndexKernel &kernel, ArrayRef<Action> actions,
                            const Target &target);

/// The actions behind `choosePlan`.
Actions chooseActions(const IndexKernel &kernel, const Target &target);

/// The rows and columns of sums that fill a CPU's vector registers, best first.
SmallVector<std::pair<int64_t, int64_t>> registerTilesOf(const Target &target);

/// Registers `uop-apply-actions`.
void registerCodegenPasses();

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_ACTIONS_H

//===- Outline.h ------------------------------------------------*- C++ -*-===//
//
// Copying one group out of a model, into a function of its own.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_OUTLINE_H
#define REWRITEBENCH_LIB_SCHEDULE_OUTLINE_H

#include "RewriteBench/Schedule/Schedule.h"
#include "Storage.h"

namespace mlir::bench {

struct OutlinedGroup {
  /// Has a name that may not be unique, and the layers of this one use.
  Group group;
  /// The model's values that the function loads, in its arguments' order.
  SmallVector<Value> inputs;
};

/// Outlines `root` and what it uses, back to the values that are `isStored`.
/// Groups that are structurally equal come out as the same text.
OutlinedGroup outlineGroup(Operation *root, function_ref<bool(Value)> isStored,
                           const StoragePlan &storage);

/// The layer that `loc` names, or else its file and line.
std::string layerOf(Location loc);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_OUTLINE_H

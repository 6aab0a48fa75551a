//===- Roles.h --------------------------------------------------*- C++ -*-===//
//
// The part that an op plays when a function on tensors is cut into kernels.
// This is judged from types, names and attributes, so that no dialect needs to
// be loaded.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_ROLES_H
#define REWRITEBENCH_LIB_SCHEDULE_ROLES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace mlir::bench {

enum class OpRole {
  /// A large constant, which kernels take as an argument.
  Weight,
  /// A small constant, a scalar op, or an op that only moves elements, such as
  /// a fill, a pad or a reshape. Each kernel that uses it has a copy.
  Auxiliary,
  /// A contraction or a reduction. A kernel has at most one.
  Anchor,
  /// Any other op without side effects. It joins a neighbour.
  Elementwise,
  /// An op with side effects, control flow or a call. It joins nothing.
  Apart
};

OpRole roleOf(Operation *op);

/// Whether `op` has a tensor among its operands or results.
bool isOnTensors(Operation *op);

/// The elements of a constant tensor, or else null.
ElementsAttr elementsOf(Operation *op);
/// Those elements as they are stored. Empty if they were elided or are sparse.
ArrayRef<char> bytesOf(ElementsAttr elements);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_ROLES_H

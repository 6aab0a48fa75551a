//===- ViewBuilders.h -------------------------------------------*- C++ -*-===//
//
// What a tensor op becomes when it is seen through views. Both arms use this.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_VIEWBUILDERS_H
#define REWRITEBENCH_DIALECT_VIEWBUILDERS_H

#include "RewriteBench/Dialect/UOps.h"

namespace mlir::uop {

/// Whether `buildViewed` can rebuild `op`.
bool isViewable(Operation *op);

/// The views through which `op` reads its tensor operands, when its result is
/// seen through `views`.
ViewStack getOperandViews(Operation *op, ArrayRef<View> views);

/// Takes `views` through `op`, and on through the movement ops that nothing
/// else uses. Returns the last of those, whose operand the views then address.
Operation *descendMovement(MovementOp op, ViewStack &views);

/// Builds the result of `op` as seen through `views`, from tensor operands that
/// are already seen through `getOperandViews`. An op that would not change is
/// not built again.
Value buildViewed(OpBuilder &builder, Operation *op, ArrayRef<View> views,
                  ValueRange operands);

} // namespace mlir::uop

#endif // REWRITEBENCH_DIALECT_VIEWBUILDERS_H

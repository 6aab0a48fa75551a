//===- Passes.cpp ---------------------------------------------------------===//
//
// The direct passes, and the first of their two steps.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Lowering/Passes.h"

#include "Rebuilder.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::uop {
#define GEN_PASS_DEF_VIEWSDIRECTPASS
#define GEN_PASS_DEF_INDEXPASS
#define GEN_PASS_REGISTRATION
#include "RewriteBench/Lowering/Passes.h.inc"
} // namespace mlir::uop

using namespace mlir;
using namespace mlir::uop;

LogicalResult uop::pushViews(StoreOp store) {
  OpBuilder builder(store);
  Rebuilder<ViewStack> rebuilder;
  FailureOr<Value> value = rebuilder.run(
      store, {View::contiguous(shapeOf(store.getValue()))},
      [](Operation *op, ViewStack &views) {
        if (auto movement = dyn_cast<MovementOp>(op))
          return descendMovement(movement, views);
        views = getOperandViews(op, views);
        return op;
      },
      [&](Operation *op, const ViewStack &views, const ViewStack &,
          ValueRange operands) {
        return buildViewed(builder, op, views, operands);
      });
  if (failed(value))
    return failure();
  store.getValueMutable().set(*value);
  rebuilder.eraseOriginals();
  return success();
}

LogicalResult uop::forEachStore(Operation *root,
                                function_ref<LogicalResult(StoreOp)> lower) {
  SmallVector<StoreOp, 1> stores;
  root->walk([&](StoreOp store) { stores.push_back(store); });
  return success(llvm::all_of(
      stores, [&](StoreOp store) { return succeeded(lower(store)); }));
}

namespace {
struct ViewsDirect : uop::impl::ViewsDirectPassBase<ViewsDirect> {
  void runOnOperation() override {
    if (failed(forEachStore(getOperation(), pushViews)))
      signalPassFailure();
  }
};

struct Index : uop::impl::IndexPassBase<Index> {
  void runOnOperation() override {
    if (failed(forEachStore(getOperation(), lowerToIndex)))
      signalPassFailure();
  }
};
} // namespace

void uop::registerDirectLowering() {
  registerLoweringPasses();
  PassPipelineRegistration<>("uop-lower-direct",
                             "Lower to the index form without rewrite rules",
                             [](OpPassManager &pm) {
                               pm.addPass(createViewsDirectPass());
                               pm.addPass(createIndexPass());
                             });
}

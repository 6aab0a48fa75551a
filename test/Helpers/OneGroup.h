//===- OneGroup.h -----------------------------------------------*- C++ -*-===//
//
// Kernels past the scheduler's limits, for tests and benchmarks.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TEST_HELPERS_ONEGROUP_H
#define REWRITEBENCH_TEST_HELPERS_ONEGROUP_H

#include "RewriteBench/Dialect/UOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// `model` as one group. The scheduler would cut it into bounded ones, which
/// would hide how a pass grows.
inline OwningOpRef<ModuleOp> asOneGroup(OwningOpRef<ModuleOp> model) {
  auto function = cast<func::FuncOp>(model->getBody()->front());
  Block &body = function.front();
  Value input = body.getArgument(0);
  Location loc = input.getLoc();
  ArrayRef<int64_t> shape = uop::shapeOf(input);
  auto buffer = MemRefType::get(shape, getElementTypeOrSelf(input));
  ArrayAttr views = uop::toAttr(loc.getContext(), uop::View::contiguous(shape));
  Value to = body.addArgument(buffer, loc),
        from = body.addArgument(buffer, loc);

  auto builder = OpBuilder::atBlockBegin(&body);
  input.replaceAllUsesWith(
      uop::LoadOp::create(builder, loc, input.getType(), from, views));
  Operation *end = body.getTerminator();
  builder.setInsertionPoint(end);
  uop::StoreOp::create(builder, loc, end->getOperand(0), to, views);
  end->eraseOperand(0);
  body.eraseArgument(0);
  function.removeArgAttrsAttr();
  function.setType(builder.getFunctionType(body.getArgumentTypes(), {}));
  return model;
}

} // namespace mlir::bench

#endif // REWRITEBENCH_TEST_HELPERS_ONEGROUP_H

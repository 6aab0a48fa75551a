#include "Flatten.h"

#include "RewriteBench/Support/Limits.h"
#include "RewriteBench/Support/Printable.h"
#include "Roles.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::bench;

/// The location of an op that is inlined at `call`. A name in a callee is
/// relative to its call's, as `max` is to `block_0/relu`.
static Location locationAt(std::optional<Location> call, Location own) {
  if (!call)
    return own;
  auto outer = (*call)->findInstanceOf<NameLoc>(),
       inner = own->findInstanceOf<NameLoc>();
  if (!outer || !inner)
    return CallSiteLoc::get(own, *call);
  return NameLoc::get(
      StringAttr::get(own.getContext(), outer.getName().getValue() + "/" +
                                            inner.getName().getValue()),
      inner.getChildLoc());
}

namespace {
struct Flattener {
  func::FuncOp calleeToInline(Operation &op) const;
  /// Appends all but the terminator. Fails once there are too many ops.
  LogicalResult append(func::FuncOp source, IRMapping &values,
                       std::optional<Location> call);

  SymbolTableCollection &symbols;
  OpBuilder builder;
  DenseSet<Operation *> &inlined;
  SmallVector<Operation *> callers;
  int64_t ops = 0;
};
} // namespace

func::FuncOp Flattener::calleeToInline(Operation &op) const {
  constexpr size_t mostDepth = 64;
  auto call = dyn_cast<func::CallOp>(op);
  if (!call || !isOnTensors(call) || callers.size() > mostDepth)
    return {};
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (!callee || !callee.getBody().hasOneBlock() ||
      llvm::is_contained(callers, callee))
    return {};
  return callee;
}

LogicalResult Flattener::append(func::FuncOp source, IRMapping &values,
                                std::optional<Location> call) {
  callers.push_back(source);
  auto copyOf = [](ValueRange originals, IRMapping &copies) {
    return llvm::map_to_vector(
        originals, [&](Value value) { return copies.lookup(value); });
  };
  for (Operation &op : llvm::drop_end(source.front())) {
    op.walk([&](Operation *) { ++ops; });
    if (callers.size() > 1 && ops > maxGraphOps)
      return failure();
    Location loc = locationAt(call, op.getLoc());
    func::FuncOp callee = calleeToInline(op);
    if (!callee) {
      builder.clone(op, values)->setLoc(loc);
      continue;
    }
    inlined.insert(callee);
    IRMapping inner;
    inner.map(callee.getArguments(), copyOf(op.getOperands(), values));
    if (failed(append(callee, inner, loc)))
      return failure();
    values.map(op.getResults(),
               copyOf(callee.front().back().getOperands(), inner));
  }
  callers.pop_back();
  return success();
}

Expected<FlatFunction> bench::flatten(func::FuncOp function,
                                      SymbolTableCollection &symbols) {
  FlatFunction flat{function.cloneWithoutRegions()};
  Block *body = flat.function->addEntryBlock();
  IRMapping values;
  values.map(function.getArguments(), body->getArguments());
  Flattener flattener{symbols, OpBuilder::atBlockEnd(body), flat.inlined};
  if (failed(flattener.append(function, values, std::nullopt)))
    return makeError("--outline: @{0} has more than {1} ops once its calls are "
                     "inlined",
                     printable(function.getName()), maxGraphOps);
  flattener.builder.clone(function.front().back(), values);
  return flat;
}

//===- Heuristic.cpp ------------------------------------------------------===//
//
// The actions that a kernel gets without a search.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Backend.h"
#include "Strides.h"

using namespace mlir;
using namespace mlir::bench;
using Kind = Action::Kind;

static Actions chooseStage(const IndexKernel &kernel, const Contraction &c,
                           const Backend &backend) {
  Actions actions;
  // K runs fastest along a long axis in which both operands are contiguous.
  uop::RangeOp last = c.k.ranges.back();
  for (uop::RangeOp range : ArrayRef(c.k.ranges).drop_back())
    if (actions.empty() && range.getExtent() >= 8 &&
        strideOf(kernel, c.a, range) == 1 && strideOf(kernel, c.b, range) == 1)
      actions.push_back(
          {Kind::Swap, {int64_t(range.getAxis()), int64_t(last.getAxis())}});
  llvm::append_range(actions, backend.chooseTiles(c));
  return actions;
}

Actions bench::chooseActions(const IndexKernel &kernel, const Target &target) {
  std::unique_ptr<Backend> backend = Backend::create(target);
  Actions actions;
  if (std::optional<Contraction> c = findContraction(kernel);
      c && !c->k.ranges.empty() && backend->isWorthStaging(*c))
    actions = chooseStage(kernel, *c, *backend);
  else
    actions = backend->chooseLoops(kernel);
  return errorToBool(applyActions(kernel, actions, target).takeError())
             ? Actions()
             : actions;
}

Plan bench::choosePlan(const IndexKernel &kernel, const Target &target) {
  return cantFail(applyActions(kernel, chooseActions(kernel, target), target));
}

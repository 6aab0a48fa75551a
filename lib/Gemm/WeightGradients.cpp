#include "RewriteBench/Gemm/WeightGradients.h"

#include "RewriteBench/Codegen/Plan.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Trace/Pipeline.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;

/// Whether `operand` loads something that `varies`, by the node's buffers.
static bool loadsAny(Value operand, const Node &node,
                     const std::vector<bool> &varies) {
  llvm::SetVector<Value> cone;
  cone.insert(operand);
  for (size_t next = 0; next < cone.size(); ++next) {
    if (Operation *op = cone[next].getDefiningOp())
      cone.insert_range(op->getOperands());
    else if (varies
                 [node.buffers[cast<BlockArgument>(cone[next]).getArgNumber()]])
      return true;
  }
  return false;
}

Expected<std::vector<GemmRow>> bench::deriveGemmRows(const Schedule &schedule) {
  // What depends on no input is a weight, even if a kernel computes it.
  std::vector<bool> varies;
  llvm::transform(
      schedule.buffers, std::back_inserter(varies),
      [](const Buffer &buffer) { return buffer.kind == Buffer::Kind::Input; });
  bool hasBatch = !varies.empty() && varies.front() &&
                  !schedule.buffers.front().spec.shape.empty();
  int64_t batch =
      hasBatch
          ? std::max<int64_t>(schedule.buffers.front().spec.shape.front(), 1)
          : 1;

  std::unique_ptr<MLIRContext> context = createContext();
  std::vector<GemmRow> rows;
  for (const Node &node : schedule.nodes) {
    if (node.kind != Node::Kind::Kernel)
      continue;
    varies[node.buffers.front()] = llvm::any_of(
        node.buffers, [&](size_t buffer) { return bool(varies[buffer]); });
    RB_TRY_ASSIGN(
        OwningOpRef<ModuleOp> group,
        parseModule(*context, schedule.groups[node.group].ir, "<group>"));
    RB_TRY(finishLowering(*group));
    RB_TRY_ASSIGN(IndexKernel kernel, IndexKernel::analyze(*group));
    std::optional<Contraction> c = findContraction(kernel);
    if (!c || loadsAny(c->a, node, varies) == loadsAny(c->b, node, varies))
      continue;
    if (loadsAny(c->a, node, varies))
      std::swap(c->m, c->n);
    int64_t outputs = c->batch.size() * c->m.size(), places = c->n.size(),
            samples = places % batch == 0 ? batch : 1;
    rows.push_back({{1, outputs, places, c->k.size()},
                    {samples, outputs, places / samples, c->k.size()},
                    node.layer});
  }
  return rows;
}

//===- Shrink.cpp ---------------------------------------------------------===//
//
// Edits the group as a model, and schedules that again, so that what comes out
// is always a group that some model yields.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Check/Blame.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Progress.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

using Edit = std::function<void(Block &)>;

static Value resultAt(Block &body, size_t position) {
  return std::next(body.begin(), int64_t(position))->getResult(0);
}

/// Changes every extent `from` to `to`. The verifier says if the ops allow it.
static void resize(Block &body, int64_t from, int64_t to) {
  auto resizeValue = [&](Value value) {
    SmallVector<int64_t> shape(uop::shapeOf(value));
    llvm::replace(shape, from, to);
    value.setType(cast<RankedTensorType>(value.getType()).clone(shape));
  };
  llvm::for_each(body.getArguments(), resizeValue);
  for (Operation &op : body.without_terminator()) {
    resizeValue(op.getResult(0));
    if (auto constant = dyn_cast<uop::ConstOp>(op))
      constant.setValueAttr(
          cast<DenseElementsAttr>(constant.getValue())
              .resizeSplat(cast<ShapedType>(constant.getType())));
  }
}

/// The edits that remove most come first.
static std::vector<Edit> listEdits(Block &body) {
  std::vector<Edit> edits;
  std::set<int64_t, std::greater<>> extents;
  for (Value input : body.getArguments())
    extents.insert(uop::shapeOf(input).begin(), uop::shapeOf(input).end());
  for (Operation &op : body.without_terminator())
    extents.insert(uop::shapeOf(op.getResult(0)).begin(),
                   uop::shapeOf(op.getResult(0)).end());
  for (int64_t from : extents)
    for (int64_t to : std::set<int64_t>{1, 2, 3, from / 2})
      if (to > 0 && to < from)
        edits.emplace_back([=](Block &block) { resize(block, from, to); });

  size_t ops = body.getOperations().size() - 1;
  for (size_t position = 0; position + 1 < ops; ++position)
    edits.emplace_back([=](Block &block) {
      block.getTerminator()->setOperand(0, resultAt(block, position));
    });
  for (size_t position = ops - 1; position-- > 0;)
    edits.emplace_back([=](Block &block) {
      Value value = resultAt(block, position);
      value.replaceAllUsesWith(
          block.addArgument(value.getType(), value.getLoc()));
    });
  return edits;
}

static std::vector<Group> applyEdit(ModuleOp model, const Edit &edit) {
  OwningOpRef<ModuleOp> copy = model.clone();
  auto function = cast<func::FuncOp>(copy->getBody()->front());
  Block &body = function.front();
  edit(body);
  function.setType(FunctionType::get(model.getContext(),
                                     body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
  DiagnosticCollector ignored(model.getContext());
  if (failed(verify(*copy)))
    return {};
  return expectedToOptional(scheduleModel(*copy)).value_or(Schedule()).groups;
}

Group bench::shrink(Group group, function_ref<bool(const Group &)> stillFails,
                    Seconds limit) {
  std::unique_ptr<MLIRContext> context = createContext();
  Stopwatch stopwatch;
  llvm::StringSet<> tried;
  tried.insert(group.key);
  auto findSmaller = [&]() -> std::optional<Group> {
    OwningOpRef<ModuleOp> model = cantFail(modelOfGroup(*context, group));
    for (const Edit &edit :
         listEdits(cast<func::FuncOp>(model->getBody()->front()).front())) {
      if (isCutShort())
        break;
      for (Group &smaller : applyEdit(*model, edit))
        if (stopwatch.seconds() < limit.count() &&
            tried.insert(smaller.key).second && stillFails(smaller))
          return std::move(smaller);
    }
    return std::nullopt;
  };
  while (std::optional<Group> smaller = findSmaller())
    group = std::move(*smaller);
  return group;
}

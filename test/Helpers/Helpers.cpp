#include "Helpers/Helpers.h"

#include "RewriteBench/Execute/Build.h"
#include "RewriteBench/Reference/Exact.h"
#include "RewriteBench/Rewrite/Passes.h"

using namespace mlir;
using namespace mlir::bench;

Lowered bench::lowerWith(MLIRContext &context, StringRef pipeline,
                         StringRef ir) {
  uop::registerPassesAndPipelines();
  return must(must(Pipeline::parse(context, pipeline))
                  .lower(*must(parseModule(context, ir, "test"))));
}

int64_t bench::evaluateIndex(Value value,
                             const DenseMap<Value, int64_t> &point) {
  if (point.contains(value))
    return point.at(value);
  if (std::optional<int64_t> constant = uop::getIntegerConstant(value))
    return value.getType().isInteger(1) ? -*constant : *constant;
  auto op = value.getDefiningOp<uop::AluOp>();
  SmallVector<Exact, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back({0, evaluateIndex(operand, point)});
  return applyAlu(op.getAluKind(), operands, DType::I64, DType::I64).integer;
}

void bench::forEachPoint(
    ArrayRef<Value> ranges,
    function_ref<void(const DenseMap<Value, int64_t> &)> visit) {
  DenseMap<Value, int64_t> point;
  for (Value range : ranges)
    point[range] = 0;
  auto advances = [&](Value range) {
    point[range] = (point[range] + 1) %
                   int64_t(range.getDefiningOp<uop::RangeOp>().getExtent());
    return point[range] != 0;
  };
  do
    visit(point);
  while (llvm::any_of(ranges, advances));
}

Expected<std::vector<HostTensor>>
bench::runSchedule(Device &device, const Target &target,
                   const Schedule &schedule, const ModelData &data,
                   StringRef pipeline, uint8_t poison) {
  std::unique_ptr<MLIRContext> context = createContext();
  RB_TRY_ASSIGN(ModelRunner runner,
                ModelRunner::create(device, schedule, data));
  RB_TRY(runner.run([&](const Node &node,
                        ArrayRef<DeviceTensor> tensors) -> Error {
    StringRef group = schedule.groups[node.group].ir;
    std::string kernel = lowerWith(*context, pipeline, group).indexIr;
    RB_TRY_ASSIGN(auto built,
                  buildGroups(GroupSource{group, {kernel}}, target, {}));
    const BuiltArm &arm = built.front().arms.front();
    if (!arm.binary)
      return makeError("{0}", arm.problem);
    RB_TRY_ASSIGN(std::unique_ptr<Program> program, device.load(*arm.binary));
    RB_TRY(device.fill(tensors.front().span, poison));
    return runGuarded(device, *program, tensors);
  }));
  return runner.readOutputs();
}

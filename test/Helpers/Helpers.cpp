#include "Helpers/Helpers.h"

#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Reference/Exact.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "RewriteBench/Support/Config.h"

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
                  buildGroups(GroupSource{group, {kernel}}, target,
                              {.cudaRoot = REWRITE_BENCH_CUDA_ROOT}));
    const BuiltArm &arm = built.front().arms.front();
    if (!arm.binary)
      return makeError("{0}", arm.problem);
    RB_TRY_ASSIGN(std::unique_ptr<Program> program, device.load(*arm.binary));
    RB_TRY(device.fill(tensors.front().span, poison));
    return runGuarded(device, *program, tensors);
  }));
  return runner.readOutputs();
}

BuiltGroup bench::buildArms(const Group &group, const Target &target,
                            const std::optional<std::string> &actions) {
  std::unique_ptr<MLIRContext> context = createContext();
  std::string direct =
                  lowerWith(*context, "uop-lower-direct", group.ir).indexIr,
              rewritten =
                  lowerWith(*context, "uop-graph-rewrite", group.ir).indexIr;
  CompileOptions options{.cudaRoot = REWRITE_BENCH_CUDA_ROOT};
  if (actions)
    options.actions[group.key] = *actions;
  return must(buildGroups(GroupSource{group.ir, {direct, rewritten}}, target,
                          options))
      .front();
}

Expected<CheckResult> bench::checkArms(Device &device, const Schedule &schedule,
                                       size_t index, const BuiltGroup &built) {
  NodeBuffers buffers =
      must(NodeBuffers::create(device, schedule, schedule.firstUse(index),
                               must(ModelData::open(schedule, {}))));
  GuardedSlot spare =
      must(GuardedSlot::create(device, buffers.tensors.front().spec.bytes()));
  SmallVector<DeviceTensor> tensors = buffers.tensors;
  for (auto [arm, result] : llvm::zip_equal(bothArms, built.arms)) {
    if (arm == Arm::Candidate)
      tensors.front() = spare.tensor(tensors.front().spec);
    RB_TRY(device.fill(tensors.front().span, poison[arm]));
    RB_TRY_ASSIGN(auto program, device.load(result.binary.value_or(Binary())));
    RB_TRY(runGuarded(device, *program, tensors));
  }
  std::unique_ptr<MLIRContext> context = createContext();
  return compareOnDevice(
      device, *must(parseModule(*context, schedule.groups[index].ir, "group")),
      buffers.tensors, tensors.front(), 0, {});
}

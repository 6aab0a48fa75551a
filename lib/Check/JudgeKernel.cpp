//===- JudgeKernel.cpp ----------------------------------------------------===//
//
// A uop kernel, interpreted, against the reference.
//
//===----------------------------------------------------------------------===//

#include "Judges.h"
#include "Points.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Reference/IndexInterpreter.h"
#include "RewriteBench/Reference/Interpreter.h"
#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Trace/Pipeline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <random>

using namespace mlir;
using namespace mlir::bench;

/// One value in `odds` is special, or none if that is 0.
static HostTensor seedInput(const TensorSpec &spec, uint64_t seed,
                            unsigned argument, unsigned odds) {
  // A large input repeats with a prime period, so that no stride lines up with
  // it.
  constexpr int64_t period = 65521;
  HostTensor pattern = seededTensor(
      {spec.dtype, {std::min(spec.elements(), period)}},
      defaultDistribution(spec.dtype), seed + odds, std::to_string(argument));
  constexpr std::array<double, 9> floats{0.0, -0.0,     0.0,       -0.0, 1,
                                         -1,  HUGE_VAL, -HUGE_VAL, NAN};
  constexpr std::array<double, 6> integers{0,    1,         -1,
                                           1000, INT32_MAX, INT32_MIN};
  ArrayRef<double> specials =
      isFloat(spec.dtype) ? ArrayRef<double>(floats) : integers;
  std::mt19937_64 engine(seed * 1000 + argument);
  for (int64_t i = 0; odds > 0 && i < pattern.spec.elements(); ++i)
    if (engine() % odds == 0)
      pattern.set(i, specials[engine() % specials.size()]);

  HostTensor input(spec);
  for (size_t at = 0; at < input.data.size(); at += pattern.data.size())
    std::copy_n(pattern.data.begin(),
                std::min(pattern.data.size(), input.data.size() - at),
                &input.data[at]);
  return input;
}

namespace {
struct Trial {
  /// Says what is wrong on one set of inputs, if anything is.
  Error run(unsigned odds);

  Block &graph;
  IndexInterpreter kernel;
  TensorSpec output;
  uint64_t seed;
  std::vector<int64_t> points;
  bool coversAllPoints;
  /// Whether the reference could say what some element must be.
  bool judged = false;
};
} // namespace

Error Trial::run(unsigned odds) {
  std::vector<HostTensor> storage;
  for (BlockArgument buffer : graph.getArguments().drop_front())
    storage.push_back(
        seedInput(specOf(buffer.getType()), seed, buffer.getArgNumber(), odds));
  auto inputs = llvm::map_to_vector(
      storage, [](const HostTensor &input) { return input.ref(); });

  std::vector<int64_t> positions;
  std::vector<Exact> values;
  for (int64_t point : points) {
    RB_TRY_ASSIGN(IndexInterpreter::Write write, kernel.run(inputs, point));
    if (write.position < 0 || write.position >= output.elements())
      return makeError("it writes element {0} of an output that has {1}",
                       write.position, output.elements());
    positions.push_back(write.position);
    values.push_back(write.value);
  }
  if (coversAllPoints &&
      int64_t(DenseSet<int64_t>(positions.begin(), positions.end()).size()) <
          output.elements())
    return makeError("it leaves some of its output unwritten");

  Interpreter reference;
  Value stored = reference.bindGroup(graph, inputs);
  for (auto [position, actual, expected] : llvm::zip_equal(
           positions, values, reference.evaluate(stored, positions))) {
    judged |= expected.isKnown();
    if (!expected.agreesWith(actual, output.dtype))
      return makeError("at {0} it gives {1}, and the reference {2}",
                       output.formatIndex(position), actual.str(output.dtype),
                       expected.str(output.dtype));
  }
  return Error::success();
}

static std::vector<int64_t> choosePoints(const IndexKernel &kernel,
                                         uint64_t seed,
                                         std::optional<int64_t> suspect) {
  constexpr int64_t termBudget = 1 << 15, fewestPoints = 12;
  int64_t budget = termBudget;
  for (uop::ReduceOverOp reduction : kernel.reductions)
    budget /= RangeSet::of(reduction).size();
  auto extents =
      llvm::map_to_vector(kernel.outputs.ranges, [](uop::RangeOp range) {
        return int64_t(range.getExtent());
      });
  std::vector<int64_t> points =
      samplePositions(extents, std::max(budget, fewestPoints), seed);
  if (suspect && *suspect < kernel.outputs.size() &&
      !llvm::is_contained(points, *suspect))
    points.push_back(*suspect);
  llvm::sort(points);
  return points;
}

CheckResult bench::judgeKernel(ModuleOp group, ModuleOp lowered, uint64_t seed,
                               std::optional<int64_t> suspect) {
  Block &graph = cast<func::FuncOp>(group.getBody()->front()).front();
  if (Error error = finishLowering(lowered))
    return {CheckStatus::Skipped, toString(std::move(error))};
  if (std::optional<std::string> fault =
          findInterfaceFault(lowered, graph.getArgumentTypes()))
    return {CheckStatus::Mismatch, fault};
  Expected<IndexKernel> kernel = IndexKernel::analyze(lowered);
  if (!kernel)
    return {CheckStatus::Skipped, toString(kernel.takeError())};

  TensorSpec output = specOf(graph.getArgument(0).getType());
  if (kernel->outputs.size() < output.elements())
    return {CheckStatus::Mismatch,
            formatStr("it writes at most {0} of its {1} outputs",
                      kernel->outputs.size(), output.elements())};
  std::vector<int64_t> points = choosePoints(*kernel, seed, suspect);
  bool isWhole = points.back() + 1 == int64_t(points.size());
  Trial trial{graph,  {kernel->store, kernel->outputs.ranges},
              output, seed,
              points, isWhole};
  for (unsigned odds : {0, 8, 2}) {
    if (Error error = trial.run(odds))
      return {CheckStatus::Mismatch, toString(std::move(error))};
    // In a large kernel, special values would reach every sum.
    if (!isWhole)
      break;
  }
  if (!trial.judged)
    return {CheckStatus::Inconclusive,
            "rounding could make any output correct"};
  return {.status = CheckStatus::Match,
          .elements = output.elements(),
          .referencePoints = points.size()};
}

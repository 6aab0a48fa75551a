#include "RewriteBench/Check/Compare.h"

#include "Points.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Backward.h"
#include "RewriteBench/Reference/Interpreter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/Parallel.h"

#include <deque>

using namespace mlir;
using namespace mlir::bench;

static Block &bodyOf(ModuleOp module) {
  return cast<func::FuncOp>(module.getBody()->front()).front();
}

static std::vector<Exact> evaluateInParallel(const Interpreter &reference,
                                             Value tensor,
                                             ArrayRef<int64_t> positions) {
  size_t chunk = std::clamp<size_t>(positions.size() / 16, 1, 1024);
  std::vector<Exact> results(positions.size());
  llvm::parallelFor(
      0, llvm::divideCeil(positions.size(), chunk), [&](size_t index) {
        llvm::copy(
            reference.evaluate(
                tensor, positions.drop_front(index * chunk).take_front(chunk)),
            &results[index * chunk]);
      });
  return results;
}

static std::vector<Exact> withTolerance(std::vector<Exact> values,
                                        const Tolerance &tolerance) {
  for (Exact &value : values)
    if (tolerance.isGiven() && value.isKnown() && std::isfinite(value.real))
      value.error = std::max(tolerance.around(value.real), 0x1p-1000);
  return values;
}

static std::string describeElement(const PerArm<TensorRef> &outputs, Arm arm,
                                   int64_t position) {
  StringRef bytes = outputs[arm].elementBytes(position);
  if (llvm::all_of(bytes,
                   [&](char byte) { return uint8_t(byte) == poison[arm]; }))
    return outputs[arm].formatElement(position) + " (never written)";
  return outputs[arm].formatElement(position);
}

/// Says how the arms miss `expected` at `position`, if either does.
static std::optional<std::string> findMiss(const Exact &expected,
                                           const PerArm<TensorRef> &outputs,
                                           int64_t position) {
  bool baselineOk = expected.admits(outputs.baseline, position);
  bool candidateOk = expected.admits(outputs.candidate, position);
  if (baselineOk && candidateOk)
    return std::nullopt;
  const TensorSpec &spec = outputs.baseline.spec;
  std::string reference = expected.str(spec.dtype);
  if (isFloat(spec.dtype))
    reference += formatStr(" within {0}", llvm::format("%.2g", expected.error));
  StringRef culprit = baselineOk ? "the candidate is" : "the baseline is";
  return formatStr(
      "{0} wrong at {1}: baseline {2}, candidate {3}, reference {4}",
      baselineOk || candidateOk ? culprit : "both arms are",
      spec.formatIndex(position),
      describeElement(outputs, Arm::Baseline, position),
      describeElement(outputs, Arm::Candidate, position), reference);
}

/// Judges both arms at ascending `positions`.
static CheckResult judgeAt(ArrayRef<Exact> expected,
                           const PerArm<TensorRef> &outputs,
                           ArrayRef<int64_t> positions) {
  CheckResult result{CheckStatus::Match};
  double maxError = 0;
  for (auto [value, position] : llvm::zip_equal(expected, positions)) {
    if (!result.reason) {
      result.reason = findMiss(value, outputs, position);
      result.firstBad = result.reason ? std::optional(position) : std::nullopt;
    }
    double exact = isFloat(outputs.baseline.spec.dtype) ? value.real
                                                        : double(value.integer);
    for (Arm arm : bothArms)
      if (double error = std::abs(outputs[arm].real(position) - exact);
          value.isKnown() && std::isfinite(error))
        maxError = std::max(maxError, error);
  }
  result.maxError = maxError;
  result.referencePoints = positions.size();
  if (result.reason)
    result.status = CheckStatus::Mismatch;
  return result;
}

static void markInconclusive(CheckResult &result, StringRef reason) {
  if (result.status != CheckStatus::Match)
    return;
  result.status = CheckStatus::Inconclusive;
  result.reason = reason;
}

Summation bench::summationOn(const Target &target) {
  return target.hasTensorCores() ? Summation::Truncating : Summation::Rounding;
}

CheckResult
bench::compareKernelOutputs(ModuleOp group, ArrayRef<TensorRef> inputs,
                            const PerArm<TensorRef> &outputs, uint64_t seed,
                            const Tolerance &tolerance, Summation summation) {
  Block &body = bodyOf(group);
  Interpreter reference;
  reference.sumProductsBy(summation);
  Value stored = reference.bindGroup(body, inputs);
  int64_t terms = 1;
  for (uop::ReduceOp reduce : body.getOps<uop::ReduceOp>())
    terms = reduce.getInput().getType().getNumElements() /
            reduce.getType().getNumElements();

  // The reference costs the same for each term, so long sums get fewer points.
  constexpr int64_t termBudget = 1 << 18, fewestPoints = 64,
                    mostPoints = 1 << 14;
  int64_t budget = std::clamp(termBudget / terms, fewestPoints, mostPoints);
  Differences differences = findDifferences(outputs, budget / 2);
  std::vector<int64_t> positions =
      samplePositions(uop::shapeOf(stored), budget, seed);
  llvm::append_range(positions, differences.suspects);
  llvm::sort(positions);
  positions.erase(llvm::unique(positions), positions.end());

  std::vector<Exact> expected = withTolerance(
      evaluateInParallel(reference, stored, positions), tolerance);
  CheckResult result = judgeAt(expected, outputs, positions);
  result.elements = outputs.baseline.spec.elements();
  result.differing = differences.count;
  // A group that reads nothing is right to be constant.
  if (!inputs.empty() && isDegenerate(outputs.baseline))
    markInconclusive(result, "the output is constant or has no finite value");
  if (llvm::none_of(expected,
                    [](const Exact &value) { return value.isKnown(); }))
    markInconclusive(result, "rounding could make any output correct");
  return result;
}

Expected<CheckResult> bench::compareOnDevice(Device &device, ModuleOp group,
                                             ArrayRef<DeviceTensor> tensors,
                                             const DeviceTensor &candidate,
                                             uint64_t seed,
                                             const Tolerance &tolerance) {
  std::deque<std::vector<char>> staging;
  SmallVector<TensorRef> contents;
  for (const DeviceTensor &tensor :
       llvm::concat<const DeviceTensor>(ArrayRef(candidate), tensors)) {
    RB_TRY_ASSIGN(const char *data,
                  device.read(tensor.span, staging.emplace_back()));
    contents.push_back({tensor.spec, data});
  }
  return compareKernelOutputs(group, ArrayRef(contents).drop_front(2),
                              {contents[1], contents[0]}, seed, tolerance,
                              summationOn(device.target()));
}

/// Whether each element of `b` is within `tolerance` of that of `a`.
static bool allClose(const TensorRef &a, const TensorRef &b,
                     const Tolerance &tolerance) {
  return llvm::all_of(llvm::seq(a.spec.elements()), [&](int64_t i) {
    return !std::isfinite(a.real(i)) ||
           std::abs(a.real(i) - b.real(i)) <= tolerance.around(a.real(i));
  });
}

/// The distance between the arms over the size of the baseline. Infinite if
/// they disagree on an integer, or on what is not finite.
static double relativeDistance(const TensorRef &a, const TensorRef &b) {
  if (!isFloat(a.spec.dtype))
    return a.bytes() == b.bytes() ? 0 : HUGE_VAL;
  double difference = 0, size = 0;
  for (int64_t i = 0, e = a.spec.elements(); i < e; ++i) {
    double x = a.real(i), y = b.real(i);
    if (std::isfinite(x) && std::isfinite(y)) {
      difference += (x - y) * (x - y);
      size += x * x;
    } else if (x != y && !(std::isnan(x) && std::isnan(y))) {
      return HUGE_VAL;
    }
  }
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

/// 1e-4 for f32, and a few roundings of the coarsest type in a 16-bit model.
static double modelTolerance(Block &body, Precision precision) {
  double tolerance = 1e-4;
  if (precision != Precision::F32)
    tolerance = 8 * unitRoundoff(precision == Precision::BF16 ? DType::BF16
                                                              : DType::F16);
  for (Operation &op : body.without_terminator())
    tolerance = std::max(
        tolerance, 8 * unitRoundoff(specOf(op.getResult(0).getType()).dtype));
  return tolerance;
}

/// Whether the model rounds floats to integers. A difference in the last place
/// can then become a whole step, and change the rounding of much that follows.
static bool quantizes(Block &body) {
  return llvm::any_of(body.getOps<uop::CastOp>(), [](uop::CastOp cast) {
    return cast.getInput().getDefiningOp<uop::FloorOp>() &&
           isa<IntegerType>(getElementTypeOrSelf(cast.getType()));
  });
}

static bool isSmall(Block &body) {
  constexpr double maxElements = 1 << 22;
  double elements = 0;
  for (Operation &op : body.without_terminator())
    if (!isa<uop::MovementOp>(op) ||
        llvm::any_of(op.getUsers(),
                     llvm::IsaPred<uop::ReduceOp, func::ReturnOp>))
      elements += double(specOf(op.getResult(0).getType()).elements());
  return elements <= maxElements;
}

static Expected<CheckResult>
compareUnscheduled(Block &body, const Schedule &schedule, const ModelData &data,
                   const PerArm<std::vector<HostTensor>> &outputs,
                   const Tolerance &tolerance, Summation summation) {
  Interpreter reference;
  reference.sumProductsBy(summation);
  // For each precision, in order.
  constexpr std::array types{DType::F32, DType::F32, DType::F16, DType::BF16};
  reference.round(schedule.roundedOperands, types[size_t(schedule.precision)]);
  std::deque<HostTensor> leaves;
  for (const Buffer &buffer : schedule.buffers) {
    if (buffer.kind == Buffer::Kind::Computed)
      continue;
    RB_TRY_ASSIGN(HostTensor contents, data.getOriginal(buffer));
    reference.bind(buffer.value,
                   leaves.emplace_back(std::move(contents)).ref());
  }
  reference.rememberReductions(body);

  int64_t points = 0;
  for (auto [index, value] :
       llvm::enumerate(body.getTerminator()->getOperands())) {
    PerArm<TensorRef> pair{outputs.baseline[index].ref(),
                           outputs.candidate[index].ref()};
    auto positions = llvm::to_vector(llvm::seq(pair.baseline.spec.elements()));
    std::vector<Exact> expected =
        evaluateInParallel(reference, value, positions);
    CheckResult result =
        judgeAt(withTolerance(std::move(expected), tolerance), pair, positions);
    if (result.reason)
      return CheckResult{
          CheckStatus::Mismatch,
          formatStr("in output {0}, {1}", index, *result.reason)};
    points += int64_t(positions.size());
  }
  return CheckResult{.status = CheckStatus::Match, .referencePoints = points};
}

Expected<CheckResult>
bench::compareModelOutputs(ModuleOp model, const Schedule &schedule,
                           const ModelData &data,
                           const PerArm<std::vector<HostTensor>> &outputs,
                           const Tolerance &tolerance, Summation summation) {
  Block &body = bodyOf(model);
  CheckResult result{CheckStatus::Match};
  if (isSmall(body)) {
    RB_TRY_ASSIGN(result, compareUnscheduled(body, schedule, data, outputs,
                                             tolerance, summation));
  }
  double worst = 0, limit = modelTolerance(body, schedule.precision);
  int64_t elements = 0;
  for (auto [index, baseline, candidate] :
       llvm::enumerate(outputs.baseline, outputs.candidate)) {
    double distance = relativeDistance(baseline.ref(), candidate.ref());
    worst = std::max(worst, distance);
    elements += baseline.spec.elements();
    bool agrees = tolerance.isGiven()
                      ? std::isfinite(distance) &&
                            allClose(baseline.ref(), candidate.ref(), tolerance)
                      : distance <= limit;
    if (!agrees && !result.reason) {
      result.status = CheckStatus::Mismatch;
      result.reason =
          formatStr("output {0} differs between the arms by {1:E1} in relative "
                    "L2, over {2}",
                    index, distance,
                    tolerance.isGiven() ? "--rtol and --atol"
                                        : formatStr("{0:E1}", limit));
      if (!tolerance.isGiven() && quantizes(body)) {
        result.status = CheckStatus::Inconclusive;
        *result.reason += ", which its rounding to integers could explain";
      } else if (!tolerance.isGiven() && std::isfinite(distance) &&
                 yieldsGradients(model)) {
        // Gradients jump where the input of a ReLU changes its sign, and some
        // are no more than what is left when terms cancel.
        result.status = CheckStatus::Inconclusive;
        *result.reason += ", which rounding could explain in a gradient";
      }
    }
  }
  result.elements = elements;
  if (std::isfinite(worst))
    result.maxError = worst;
  if (elements > 0 &&
      llvm::all_of(outputs.baseline, [](const HostTensor &output) {
        return isDegenerate(output.ref());
      }))
    markInconclusive(result, "every output is constant or has no finite value");
  return result;
}

//===- JudgeFunction.cpp --------------------------------------------------===//
//
// A function in other dialects, against itself before the pipeline.
//
//===----------------------------------------------------------------------===//

#include "Judges.h"
#include "RewriteBench/Run/FunctionRunner.h"
#include "RewriteBench/Support/HostTensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;

/// Nothing is known of how these functions round, so a float may be off by a
/// share of its own size and of its tensor's: 1e-4, or 8 roundings if more.
static std::optional<std::string> findMiss(const FunctionOutput &expected,
                                           const FunctionOutput &actual,
                                           const Tolerance &given,
                                           double &maxError) {
  long double squares = 0;
  for (long double value : expected.values)
    squares += std::isfinite(value) ? value * value : 0;
  long double typical =
      std::sqrt(squares / static_cast<long double>(expected.values.size()));
  double tolerance = expected.unitRoundoff == 0
                         ? 0
                         : std::max(1e-4, 8 * expected.unitRoundoff);
  for (auto [position, want, got] :
       llvm::enumerate(expected.values, actual.values)) {
    if (want == got || (std::isnan(want) && std::isnan(got)))
      continue;
    long double error = std::abs(want - got);
    long double limit = given.isGiven() && tolerance > 0
                            ? given.around(double(want))
                            : tolerance * (std::abs(want) + typical);
    if (!std::isfinite(error) || error > limit)
      return formatStr(
          "{0} at {1} is {2}, and without the pipeline {3}", expected.name,
          TensorSpec{DType::F32, expected.shape}.formatIndex(int64_t(position)),
          llvm::format("%.9Lg", got), llvm::format("%.9Lg", want));
    maxError = std::max(maxError, double(error));
  }
  return std::nullopt;
}

static bool isInformative(const FunctionOutput &output) {
  return llvm::any_of(output.values,
                      [](long double value) { return std::isfinite(value); }) &&
         (output.values.size() == 1 || !llvm::all_equal(output.values));
}

CheckResult bench::judgeFunction(ModuleOp original, ModuleOp lowered,
                                 uint64_t seed, const Tolerance &tolerance,
                                 function_ref<void(bool)> onLaunch) {
  auto function = cast<func::FuncOp>(original.getBody()->front());
  StringRef name = function.getName();
  FunctionType signature = function.getFunctionType();
  if (!lowered.lookupSymbol(name))
    return {CheckStatus::Mismatch, "the function is gone"};
  if (auto after = lowered.lookupSymbol<func::FuncOp>(name);
      after && after.getFunctionType() != signature) {
    // Bufferisation changes a signature for good reason; a new shape does not.
    auto sameKind = [](Type a, Type b) {
      return a.getTypeID() == b.getTypeID() ||
             (a.isIntOrIndexOrFloat() && b.isIntOrIndexOrFloat());
    };
    bool isWrong =
        after.getArgumentTypes() == signature.getInputs() &&
        llvm::equal(after.getResultTypes(), signature.getResults(), sameKind);
    return {isWrong ? CheckStatus::Mismatch : CheckStatus::Skipped,
            formatStr("its type changed from {0} to {1}", signature,
                      after.getFunctionType())};
  }

  auto expected = runFunction(original, name, seed, [&] { onLaunch(false); });
  if (!expected)
    return {CheckStatus::Skipped,
            "it cannot be run: " + toString(expected.takeError())};
  auto actual = runFunction(lowered, name, seed, [&] { onLaunch(true); });
  if (!actual)
    return {CheckStatus::Skipped, "it cannot be run after the pipeline: " +
                                      toString(actual.takeError())};

  CheckResult result{
      .status = CheckStatus::Match, .maxError = 0.0, .elements = 0};
  for (auto [want, got] : llvm::zip_equal(*expected, *actual)) {
    if (std::optional<std::string> miss =
            findMiss(want, got, tolerance, *result.maxError))
      return {CheckStatus::Mismatch, miss};
    *result.elements += int64_t(want.values.size());
  }
  if (llvm::none_of(*expected, isInformative))
    return {CheckStatus::Inconclusive,
            "it has no output that varies and is finite"};
  return result;
}

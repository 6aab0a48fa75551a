// Each function calls into one library, and returns 0 if all is well.
#include "RewriteBench/Check/Blame.h"
#include "RewriteBench/Check/Check.h"
#include "RewriteBench/Check/CheckResult.h"
#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Check/Gemm.h"
#include "RewriteBench/Check/Judge.h"
#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Codegen/Compile.h"
#include "RewriteBench/Codegen/IndexKernel.h"
#include "RewriteBench/Codegen/Plan.h"
#include "RewriteBench/Dialect/Bounds.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Dialect/UniqueOps.h"
#include "RewriteBench/Dialect/View.h"
#include "RewriteBench/Dialect/ViewBuilders.h"
#include "RewriteBench/Driver/Driver.h"
#include "RewriteBench/Execute/Build.h"
#include "RewriteBench/Execute/DeviceWorker.h"
#include "RewriteBench/Execute/FunctionRunner.h"
#include "RewriteBench/Execute/KernelTimes.h"
#include "RewriteBench/Execute/Ledger.h"
#include "RewriteBench/Execute/LoweringService.h"
#include "RewriteBench/Execute/LoweringWorker.h"
#include "RewriteBench/Execute/Memory.h"
#include "RewriteBench/Execute/ModelData.h"
#include "RewriteBench/Execute/ModelRunner.h"
#include "RewriteBench/Execute/Pipeline.h"
#include "RewriteBench/Execute/Proofs.h"
#include "RewriteBench/Execute/RuleChoice.h"
#include "RewriteBench/Execute/Steps.h"
#include "RewriteBench/Execute/WeightGradients.h"
#include "RewriteBench/Frontend/BlockSparse.h"
#include "RewriteBench/Frontend/Functions.h"
#include "RewriteBench/Frontend/GemmRows.h"
#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Frontend/Safetensors.h"
#include "RewriteBench/Frontend/Tensor.h"
#include "RewriteBench/Frontend/Windows.h"
#include "RewriteBench/Lowering/Passes.h"
#include "RewriteBench/Measure/Arm.h"
#include "RewriteBench/Measure/Sampler.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Measure/Timer.h"
#include "RewriteBench/Onnx/Data.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Reference/Exact.h"
#include "RewriteBench/Reference/IndexInterpreter.h"
#include "RewriteBench/Reference/Interpreter.h"
#include "RewriteBench/Reference/Prover.h"
#include "RewriteBench/Report/Analyze.h"
#include "RewriteBench/Report/Diff.h"
#include "RewriteBench/Report/GemmTable.h"
#include "RewriteBench/Report/KernelResult.h"
#include "RewriteBench/Report/Render.h"
#include "RewriteBench/Report/Report.h"
#include "RewriteBench/Report/Saved.h"
#include "RewriteBench/Report/Sweep.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "RewriteBench/Runtime/Binary.h"
#include "RewriteBench/Runtime/Clock.h"
#include "RewriteBench/Runtime/Device.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Support/Config.h"
#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/HostTensor.h"
#include "RewriteBench/Support/Json.h"
#include "RewriteBench/Support/Limits.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Support/Worker.h"
#include "RewriteBench/Tune/Search.h"
#include "RewriteBench/Tune/SearchSpace.h"
#include "RewriteBench/Tune/TuningCache.h"
#include "RewriteBench/Tune/WorkerTrials.h"

using namespace mlir;
using namespace mlir::bench;

template <typename T>
static T must(Expected<T> value) {
  return llvm::ExitOnError()(std::move(value));
}

static constexpr StringLiteral negation = R"(
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.neg %x : tensor<4xf32>
  return %0 : tensor<4xf32>
})";

extern "C" {
int useBase() { return formatStr("{0}", nameOf(Arm::Baseline)) != "baseline"; }

int useSupport() {
  return hashContents(must(readFile("report.json"))->getBuffer()).size() != 32;
}

int useDialect() {
  auto context = createContext();
  return printIR(*must(parseModule(*context, negation, "text"))).empty();
}

int useRuntime() {
  return must(openDevice(DeviceKind::Cpu))->info().kind != DeviceKind::Cpu;
}

int useMeasure() {
  Samples samples{{{{1, 1}, {1, 1}}, {{2, 2}, {2, 2}}}};
  return !samples.isWellFormed() || Distribution::of({1, 3}).mean != 2 ||
         judge(Estimate(workerRatios(samples)), 1, 0.02) != Verdict::Slower;
}

int useReference() {
  auto context = createContext();
  return Prover::appliesTo(*must(parseModule(*context, negation, "text")));
}

int useFrontend() {
  return must(parseGemmRows("2,3,4,,5,6,7,8")).front().perSample.b != 5 ||
         encodeNpy(HostTensor(TensorSpec{DType::F32, {2}}).ref()).empty();
}

int useModels() {
  auto context = createContext();
  return !findBuiltinModel("tiny")->build(*context, 1);
}

int useSchedule() {
  auto context = createContext();
  auto model = must(parseModule(*context, negation, "text"));
  return isForeign(*model) ||
         must(scheduleModel(*model, Precision::F32)).groups.size() != 1;
}

int useLowering() {
  uop::registerDirectLowering();
  return !PassInfo::lookup("uop-index");
}

int useOnnx() { return renderOnnxOpTable().empty(); }

int useRewrite() {
  auto context = createContext();
  return must(uop::collectRules(*context, {})).all().empty();
}

int useCodegen() { return must(parseActions("upcast:1:4")).size() != 1; }

int useExecute() {
  uop::registerPassesAndPipelines();
  auto context = createContext();
  auto model = must(parseModule(*context, negation, "text"));
  Schedule schedule = must(scheduleModel(*model));
  LoweringWorker worker{"rewrite-bench", {}, Seconds(60)};
  Lowered lowered =
      must(worker.lower("uop-graph-rewrite", schedule.groups.front(), true));
  return replaySteps(*lowered.steps).empty() || Proofs().total().proved != 0 ||
         RuleChoice{{}, {"neg-neg"}}.applyTo("uop-simplify") !=
             "uop-simplify{disable=neg-neg}" ||
         !must(deriveGemmRows(schedule)).empty() ||
         MemoryPlan(schedule).totalBytes() == 0 ||
         renderOnnxOpTable().empty() ||
         must(probeDevice("rewrite-bench", DeviceKind::Cpu)).note;
}

int useCheck() {
  auto context = createContext();
  auto model = buildGemm(*context, {1, 2, 3, 4});
  Group group = must(scheduleModel(*model)).groups.front();
  LoweringWorker worker{"rewrite-bench", {}, Seconds(60)};
  Judge judge{worker, 0, Seconds(60)};
  return judge(group, group.ir).status != CheckStatus::Match ||
         bisect(judge, worker, "uop-graph-rewrite", group, std::nullopt);
}

int useTune() {
  return must(must(TuningCache::openToRead("tuning.sqlite")).list()).size() !=
         1;
}

int useReport() {
  Report report = must(readReport("report.json"));
  analyze(report);
  TuningCache cache = must(TuningCache::openToRead("tuning.sqlite"));
  return !report.kernels.front().arms.candidate.lowerNs ||
         renderCounts(report).empty() || renderJson(report).empty() ||
         must(diffReports({"a", report}, {"b", report}, {})).kernels.empty() ||
         renderTuningCache(must(cache.list()), false).empty() ||
         renderGemmHeading("").empty() || renderCsv(SweepResult()).empty();
}

int useDriver() { return runDriver({"models"}, Environment()); }
}

//===- Emit.cpp -----------------------------------------------------------===//
//
// `--emit`: printing one stage of the flow, and measuring nothing.
//
//===----------------------------------------------------------------------===//

#include "Emit.h"
#include "Arms.h"
#include "Reader.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Timeouts.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct EmitRequest {
  /// Each kernel in graph form, and in index form.
  std::vector<std::string> groups, kernels;
  Target target;
  CompileOptions options;
  std::vector<std::string> names;

  static void fields(auto &self, auto field) {
    field("groups", self.groups);
    field("kernels", self.kernels);
    field("names", self.names);
    field("target", self.target);
    field("cache_dir", self.options.cacheDir);
    field("cuda_root", self.options.cudaRoot);
    field("actions", self.options.actions);
    field("stop_at_llvm", self.options.stopAtLlvm);
  }
};

struct EmittedCode {
  /// Or else why there is none.
  std::optional<std::string> text;
  std::string problem;

  static void fields(auto &self, auto field) {
    field("text", self.text);
    field("problem", self.problem);
  }
};
} // namespace mlir::bench

static Expected<std::vector<EmittedCode>>
emitInWorker(const EmitRequest &request) {
  std::vector<GroupSource> sources;
  for (auto [group, kernel, name] :
       llvm::zip_equal(request.groups, request.kernels, request.names))
    sources.push_back({group, {kernel}, name});
  RB_TRY_ASSIGN(std::vector<BuiltGroup> built,
                buildGroups(sources, request.target, request.options));
  std::vector<EmittedCode> code;
  for (const BuiltGroup &group : built) {
    const BuiltArm &arm = group.arms.front();
    code.push_back(
        {arm.binary ? std::optional(arm.binary->image) : std::nullopt,
         arm.problem});
  }
  return code;
}

void bench::serveEmit(WorkerServer &server) {
  server.on<EmitRequest>("emit", emitInWorker);
}

/// Replaces each index form in `texts` with its code.
static Error generateCode(const Workload &workload,
                          ArrayRef<const Group *> groups,
                          MutableArrayRef<std::string> texts,
                          const EmitOptions &emit) {
  const Setup &setup = workload.options.setup;
  EmitRequest request{.kernels = texts.vec(),
                      .options = compileOptionsOf(setup)};
  for (const Group *group : groups) {
    request.groups.push_back(group->ir);
    request.names.push_back(group->name);
  }
  for (const LoadedModel &model : workload.models)
    request.options.actions.insert(model.actions.begin(), model.actions.end());
  request.options.stopAtLlvm = emit.stage == EmitStage::Llvm;
  request.target =
      request.options.stopAtLlvm
          ? Target::host(DeviceKind::Cpu)
          : Target::cuda(emit.capability / 10, emit.capability % 10);

  std::unique_ptr<Worker> worker;
  auto code = retryIfKilled([&]() -> Expected<std::vector<EmittedCode>> {
    RB_TRY_ASSIGN(worker, Worker::start(setup.program));
    return worker->call<std::vector<EmittedCode>>(
        "emit", request, Seconds(setup.kernelTimeoutSeconds));
  });
  if (!code)
    return !worker || worker->isAlive()
               ? code.takeError()
               : withContext("generating code",
                             underKernelTimeout(code.takeError()));
  for (auto [group, result, text] : llvm::zip_equal(groups, *code, texts)) {
    if (!result.text)
      return makeError(FailureKind::Uncompilable, "{0} cannot be compiled: {1}",
                       group->name, result.problem);
    text = *result.text;
  }
  return Error::success();
}

static Expected<std::string> printGraphs(const Workload &workload) {
  std::vector<std::string> parts;
  for (const LoadedModel &model : workload.models) {
    RB_TRY_ASSIGN(std::string graph, printGraph(model, workload.options));
    parts.push_back(graph + "\n");
  }
  return llvm::join(parts, "// -----\n");
}

static std::string joinParts(ArrayRef<const Group *> groups,
                             ArrayRef<std::string> texts, StringRef comment) {
  std::string joined;
  llvm::raw_string_ostream os(joined);

  for (auto [group, text] : llvm::zip_equal(groups, texts)) {
    if (!joined.empty())
      os << comment << " -----\n";
    os << comment << ' ';
    llvm::printEscapedString(formatStr("{0} count={1} layer={2}", group->name,
                                       group->count(), group->layers.front()),
                             os);
    os << '\n' << StringRef(text).rtrim() << '\n';
  }
  return joined;
}

Expected<std::string> bench::emitStage(const Workload &workload,
                                       const ArmOptions &options,
                                       const EmitOptions &emit) {
  if (emit.stage == EmitStage::Graph)
    return printGraphs(workload);
  bool isCode = emit.stage == EmitStage::Llvm || emit.stage == EmitStage::Ptx;
  if (isCode)
    RB_TRY(workload.family().require(KernelFamily::Feature::Code));
  RB_TRY_ASSIGN(std::vector<size_t> selected, workload.select());
  auto groups = llvm::map_to_vector(
      selected, [&](size_t index) { return &workload.groups[index]; });
  auto texts =
      llvm::map_to_vector(groups, [](const Group *group) { return group->ir; });

  if (emit.stage != EmitStage::Groups) {
    Arm arm =
        emit.stage == EmitStage::Baseline ? Arm::Baseline : Arm::Candidate;
    RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                          withSavedPipelines(options, workload),
                                          /*cold=*/false, workload.constants));
    for (auto [group, text] : llvm::zip_equal(groups, texts)) {
      Lowered lowered;
      RB_TRY(withContext(
          group->name,
          arms.lower(isCode ? emit.arm : arm, *group).moveInto(lowered)));
      text = isCode ? lowered.indexIr : lowered.ir;
    }
  }
  if (isCode)
    RB_TRY(generateCode(workload, groups, texts, emit));
  return expandConstants(
      joinParts(groups, texts, emit.stage == EmitStage::Llvm ? ";" : "//"),
      workload.constants);
}

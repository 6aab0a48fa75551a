#include "Emit.h"

#include "Commands.h"
#include "RewriteBench/Execute/Build.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

void EmitOptions::declare(CommandLine &line) {
  line.section("Printing a stage");
  line.choice("emit", "print this stage, and measure nothing",
              {"graph", "groups", "baseline", "candidate", "llvm", "ptx"},
              [this](StringRef name) { stage = name; });
  declareArm(line, "whose llvm or ptx to print (candidate)", arm);
  line.choice("gpu-arch", "the GPU that ptx is for (sm_80)",
              {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"},
              [this](StringRef name) {
                llvm::to_integer(name.drop_front(3), capability);
              });
}

/// Layers are locations, so these are printed too.
static Expected<std::string> printGraphs(ArrayRef<LoadedModel> models) {
  std::vector<std::string> parts;
  for (const LoadedModel &model : models) {
    if (!model.module)
      return makeError(
          "a report keeps kernels, not a graph; try --emit groups");
    llvm::raw_string_ostream os(parts.emplace_back());
    model.module.get().print(
        os, OpPrintingFlags().enableDebugInfo().useLocalScope());
    os << '\n';
  }
  return llvm::join(parts, "// -----\n");
}

/// Replaces each index form in `texts` with its code.
static Error generateCode(ArrayRef<const Group *> groups,
                          MutableArrayRef<std::string> texts,
                          const EmitOptions &emit, CompileOptions options) {
  std::vector<GroupSource> sources;
  for (auto [group, text] : llvm::zip_equal(groups, texts))
    sources.push_back({group->ir, {text}});
  options.stopAtLlvm = emit.stage == "llvm";
  Target target = options.stopAtLlvm ? Target::host(DeviceKind::Cpu)
                                     : Target::cuda(emit.capability / 10,
                                                    emit.capability % 10);
  RB_TRY_ASSIGN(std::vector<BuiltGroup> built,
                buildGroups(sources, target, options));
  for (auto [group, result, text] : llvm::zip_equal(groups, built, texts)) {
    const BuiltArm &arm = result.arms.front();
    if (!arm.binary)
      return makeError("{0} cannot be compiled: {1}", group->name, arm.problem);
    text = arm.binary->image;
  }
  return Error::success();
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

Expected<ExitCode> bench::emitStage(const Workload &workload,
                                    const EmitOptions &emit,
                                    const SessionOptions &options) {
  if (emit.stage == "graph") {
    RB_TRY_ASSIGN(std::string text, printGraphs(workload.models));
    RB_TRY(writeFile("-", text));
    return ExitCode::Success;
  }
  bool isCode = emit.stage == "llvm" || emit.stage == "ptx";
  if (isCode && workload.isForeign())
    return makeError("--emit {0} takes a model in the uop dialect",
                     *emit.stage);
  RB_TRY_ASSIGN(std::vector<size_t> selected,
                workload.select(options.recorded.kernelGlobs));
  auto groups = llvm::map_to_vector(
      selected, [&](size_t index) { return &workload.groups[index]; });
  auto texts =
      llvm::map_to_vector(groups, [](const Group *group) { return group->ir; });

  if (emit.stage != "groups") {
    Arm arm = parseEnum<Arm>(*emit.stage).value_or(emit.arm);
    LoweringWorker worker = options.createWorker(options.program);
    RB_TRY_ASSIGN(ChosenPipelines pipelines,
                  options.choosePipelines(worker, workload.isForeign()));
    for (auto [group, text] : llvm::zip_equal(groups, texts)) {
      Expected<Lowered> lowered = worker.lower(pipelines.text[arm], *group);
      if (!lowered)
        return failLowering(*group, arm, lowered.takeError());
      text = isCode ? lowered->indexIr : lowered->ir;
    }
  }
  CompileOptions compile = options.compile;
  for (const LoadedModel &model : workload.models)
    compile.actions.insert(model.actions.begin(), model.actions.end());
  if (isCode)
    RB_TRY(generateCode(groups, texts, emit, compile));
  RB_TRY(writeFile(
      "-", joinParts(groups, texts, emit.stage == "llvm" ? ";" : "//")));
  return ExitCode::Success;
}

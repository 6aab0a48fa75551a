//===- RunCommand.cpp -----------------------------------------------------===//
//
// `rewrite-bench run`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "LoadedModel.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench run MODEL --input NAME=FILE.npy --output-dir DIR [options]

Runs the model once with one arm's kernels, and writes its outputs in order as
output_0.npy, output_1.npy, ...)";

static Error requireEveryInput(const LoadedModel &model) {
  for (const Buffer &buffer : model.schedule.buffers)
    if (buffer.kind == Buffer::Kind::Input &&
        !model.data.inputs.contains(buffer.name))
      return makeError("the input '{0}' ({1}) needs --input {0}=FILE.npy",
                       buffer.name, buffer.spec.str());
  return Error::success();
}

static Expected<std::vector<std::string>> prepareOutputs(StringRef folder,
                                                         size_t count) {
  RB_TRY(createFolder(folder));
  std::vector<std::string> paths;
  for (size_t index = 0; index < count; ++index) {
    SmallString<128> path = folder;
    llvm::sys::path::append(path, formatStr("output_{0}.npy", index));
    RB_TRY(checkWritable(paths.emplace_back(path)));
  }
  return paths;
}

Expected<ExitCode> bench::runCommand(ArrayRef<std::string> arguments,
                                     const Environment &environment) {
  CommandLine line(
      usage.str(),
      "rewrite-bench run resnet50 --batch 1 --weights model.safetensors \\\n"
      "    --input image=cat.npy --output-dir out");
  SessionOptions options(environment);
  std::string folder;
  Arm arm = Arm::Candidate;
  line.section("Running");
  line.text("output-dir", "DIR",
            "where the outputs go; it is created if need be", folder);
  declareArm(line, "whose kernels to run (candidate)", arm);
  options.declare(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  if (folder.empty())
    return makeError("run needs --output-dir DIR");

  RB_TRY_ASSIGN(LoadedModel model, loadModel(names->front(), options));
  if (model.isForeign)
    return makeError("run takes a model in the uop dialect");
  if (!model.module)
    return makeError("a report keeps kernels, not a model that can be run");
  RB_TRY(requireEveryInput(model));
  model.data.keepsPlaceholders = true;
  LoweringWorker worker = options.createWorker(options.program);
  RB_TRY_ASSIGN(ChosenPipelines pipelines,
                options.choosePipelines(worker, model.isForeign));
  auto canRun = [&](const DeviceInfo &device) {
    return model.checkRunsOn(
        device, options,
        llvm::to_vector(llvm::seq(model.schedule.groups.size())),
        MemoryPlan(model.schedule).totalBytes());
  };
  RB_TRY_ASSIGN(DeviceChoice device,
                options.prepareDevice(options.device, canRun));
  RunJob job{model.jobOn(device.info.kind, options)};
  RB_TRY_ASSIGN(job.outputPaths,
                prepareOutputs(folder, model.schedule.outputs.size()));

  for (const Group &group : model.schedule.groups) {
    Expected<Lowered> lowered = worker.lower(pipelines.text[arm], group);
    if (!lowered)
      return failLowering(group, arm, lowered.takeError());
    job.kernels.push_back(lowered->indexIr);
  }
  worker.stop();
  RB_TRY_ASSIGN(auto fault, runModel(options.program, job,
                                     Seconds(options.kernelTimeoutSeconds)));
  if (fault)
    return fail(makeError("{0}", *fault), ExitCode::Mismatch);

  std::string text =
      formatStr("ran the {0}'s kernels on {1} ({2})\n", nameOf(arm),
                nameOf(device.info.kind), device.info.name);
  for (auto [path, output] :
       llvm::zip_equal(job.outputPaths, model.schedule.outputs))
    text += formatStr("{0}: {1}\n", path, output.spec.str());
  RB_TRY(writeFile("-", text));
  return ExitCode::Success;
}

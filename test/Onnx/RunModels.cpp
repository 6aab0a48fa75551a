//===- RunModels.cpp ------------------------------------------------------===//
//
// Runs many ONNX models in both arms, as `rewrite-bench run` would, but in one
// process that compiles each distinct kernel once.
//
// Each line of standard input has a model's path and then NAME=FILE for each
// input, with tabs between them. The outputs go to MODEL.ARM.INDEX.npy, or else
// the reason for a refusal goes to MODEL.refused.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <iostream>

using namespace mlir;
using namespace mlir::bench;

namespace {
class BatchRunner {
public:
  Error run(const std::string &path, const OnnxOptions &options);

private:
  Expected<Program *> programOf(const Group &group, size_t arm);

  std::unique_ptr<MLIRContext> context = createContext();
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Cpu, 1));
  /// The two arms of each kernel, by its key.
  llvm::StringMap<SmallVector<std::unique_ptr<Program>, 2>> programs;
};
} // namespace

Expected<Program *> BatchRunner::programOf(const Group &group, size_t arm) {
  auto [entry, isNew] = programs.try_emplace(group.key);
  if (isNew) {
    for (const BuiltArm &built : buildArms(group, device->target()).arms) {
      if (!built.binary)
        return makeError("{0}", built.problem);
      RB_TRY_ASSIGN(entry->second.emplace_back(), device->load(*built.binary));
    }
  }
  return entry->second[arm].get();
}

Error BatchRunner::run(const std::string &path, const OnnxOptions &options) {
  auto refuse = [&](Error reason) {
    return writeFile(path + ".refused", toString(std::move(reason)));
  };
  Expected<ImportedModel> model = importOnnx(*context, path, options);
  if (!model)
    return refuse(model.takeError());
  RB_TRY_ASSIGN(Schedule schedule, scheduleModel(*model->module));
  Expected<ModelData> data = ModelData::open(
      schedule,
      {.inputs = options.inputs, .onnx = path, .keepsPlaceholders = true});
  if (!data)
    return refuse(data.takeError());
  for (size_t arm : {0, 1}) {
    RB_TRY_ASSIGN(ModelRunner runner,
                  ModelRunner::create(*device, schedule, *data));
    RB_TRY(runner.run(
        [&](const Node &node, ArrayRef<DeviceTensor> tensors) -> Error {
          RB_TRY_ASSIGN(Program * program,
                        programOf(schedule.groups[node.group], arm));
          RB_TRY(device->fill(tensors.front().span, 0xA5));
          return runGuarded(*device, *program, tensors);
        }));
    RB_TRY_ASSIGN(std::vector<HostTensor> outputs, runner.readOutputs());
    for (auto [index, output] : llvm::enumerate(outputs))
      RB_TRY(writeFile(formatStr("{0}.{1}.{2}.npy", path, arm, index),
                       encodeNpy(output.ref())));
  }
  return Error::success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  BatchRunner runner;
  for (std::string line; std::getline(std::cin, line);) {
    SmallVector<StringRef> fields;
    StringRef(line).split(fields, '\t');
    OnnxOptions options;
    for (StringRef field : llvm::drop_begin(fields))
      options.inputs.emplace(field.split('='));
    std::string path = fields.front().str();
    llvm::PrettyStackTraceString where(path.c_str());
    llvm::ExitOnError(path + ": ")(runner.run(path, options));
  }
}

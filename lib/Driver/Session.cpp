#include "Session.h"

using namespace mlir;
using namespace mlir::bench;
using Sign = CommandLine::Sign;

SessionOptions::SessionOptions(const Environment &environment)
    : program(environment.program),
      compile{environment.cacheDir, environment.cudaRoot} {}

void SessionOptions::declare(CommandLine &line) {
  // Larger batches would overflow the built-in models' shapes.
  constexpr uint64_t maxBatch = 1 << 24;
  line.section("Model");
  line.integer("batch", "batch size of a built-in model", recorded.batch, 1,
               maxBatch);
  line.text("weights", "FILE",
            "a safetensors file; weights are seeded without one",
            recorded.weights);
  line.list("input", "NAME=FILE", "a .npy file for one of the model's inputs",
            inputs);
  line.integer("seed", "seed for inputs, weights and the order of samples (0)",
               seed, 0, llvm::maxUIntN(64));

  line.section("Pipelines");
  line.text("baseline", "PASSES",
            "passes inside builtin.module(...) (uop-lower-direct)",
            pipelines.baseline);
  line.text("candidate", "PASSES", "likewise (uop-graph-rewrite)",
            pipelines.candidate);
  line.choice("stage", "where the default pipelines stop (all)",
              {"views", "all"},
              [this](StringRef stage) { recorded.stage = stage; });
  line.list("load-pass-plugin", "FILE", "as in mlir-opt", recorded.passPlugins);
  line.list("load-dialect-plugin", "FILE", "as in mlir-opt",
            recorded.dialectPlugins);
  line.number("timeout", "SECONDS",
              "limit for one pipeline run on one kernel (10)",
              recorded.timeoutSeconds, Sign::Positive);

  line.section("Device");
  line.choice("device", "auto takes CUDA if it works, else the CPU (auto)",
              {"auto", "cuda", "cpu", "sim"},
              [this](StringRef name) { device = parseEnum<DeviceKind>(name); });
  line.number("kernel-timeout", "SECONDS",
              "limit for one step on the device, such as a launch (600)",
              kernelTimeoutSeconds, Sign::Positive);
  line.text("cache-dir", "DIR",
            "where compiled kernels are kept ($XDG_CACHE_HOME/rewrite-bench)",
            compile.cacheDir);
}

StringRef bench::defaultPipeline(Arm arm, StringRef stage) {
  constexpr PerArm<const char *> whole{"uop-lower-direct", "uop-graph-rewrite"};
  constexpr PerArm<const char *> views{"uop-views-direct", "uop-views-rewrite"};
  return (stage == "views" ? views : whole)[arm];
}

std::string SessionOptions::pipeline(Arm arm) const {
  return pipelines[arm].value_or(defaultPipeline(arm, recorded.stage).str());
}

LoweringWorker SessionOptions::createWorker(StringRef workerProgram) const {
  return {workerProgram.str(),
          {recorded.passPlugins, recorded.dialectPlugins, recorded.cold},
          Seconds(recorded.timeoutSeconds)};
}

Error bench::validatePipeline(LoweringWorker &worker, Arm arm,
                              StringRef pipeline) {
  return withContext(
      formatStr("cannot parse --{0} '{1}'", nameOf(arm), pipeline),
      worker.validate(pipeline));
}

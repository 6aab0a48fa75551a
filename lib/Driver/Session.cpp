#include "Session.h"

#include "Commands.h"

using namespace mlir;
using namespace mlir::bench;
using Sign = CommandLine::Sign;

SessionOptions::SessionOptions(const Environment &environment)
    : program(environment.program),
      compile{environment.cacheDir, environment.cudaRoot} {}

Error SessionOptions::setDimension(StringRef name, StringRef extent) {
  int64_t number = 0;
  if (name.empty() || extent.getAsInteger(10, number) || number < 0)
    return makeError("expected NAME=N, with a whole number");
  if (!recorded.dimensions)
    recorded.dimensions.emplace();
  (*recorded.dimensions)[name.str()] = number;
  return Error::success();
}

void SessionOptions::declare(CommandLine &line) {
  // Larger batches would overflow the built-in models' shapes.
  constexpr uint64_t maxBatch = 1 << 24;
  line.section("Model");
  line.integer("batch", "batch size of a built-in or ONNX model",
               recorded.batch, 1, maxBatch);
  line.value("dim", "NAME=N", "the extent of a named dimension",
             [this](StringRef given) {
               auto [name, extent] = given.rsplit('=');
               return setDimension(name, extent);
             });
  line.text("weights", "FILE",
            "a safetensors file; weights are seeded without one",
            recorded.weights);
  line.list("input", "NAME=FILE",
            "a .npy or ONNX .pb file for one of the model's inputs", inputs);
  line.integer("seed", "seed for inputs, weights and the order of samples (0)",
               seed, 0, llvm::maxUIntN(64));

  line.choice("precision", "what the operands of products are rounded to (f32)",
              {"f32", "tf32", "f16", "bf16"}, [this](StringRef name) {
                recorded.precision = parseEnum<Precision>(name);
              });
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

  line.integer("memory-limit",
               "MiB of data that a pipeline's process may hold (4096)",
               memoryLimitMiB, 256, 1 << 30);
  line.text("reproducer-dir", "DIR",
            "where tests for broken kernels go (the cache's reproducers/)",
            reproducerDir);

  line.section("Rules of the candidate");
  line.list(
      "rules", "FILE",
      "add the rules of a .pdll file, or of a .mlir file in the pdl dialect",
      ruleFiles);
  line.list("disable-rule", "GLOB", "leave out these rules", disabledRules);
  line.list("enable-rule", "GLOB", "run these, even if disabled or opt-in",
            enabledRules);
  line.text("try-rule", "NAME|FILE",
            "compare the candidate without and with it", triedRule);

  line.section("Device");
  line.choice("device",
              "auto takes CUDA if it can run the model, else the CPU (auto)",
              {"auto", "cuda", "cpu", "sim"},
              [this](StringRef name) { device = parseEnum<DeviceKind>(name); });
  line.number("kernel-timeout", "SECONDS",
              "limit for one step on the device, such as a launch (600)",
              kernelTimeoutSeconds, Sign::Positive);
  line.text("cache-dir", "DIR",
            "where compiled kernels are kept ($XDG_CACHE_HOME/rewrite-bench)",
            compile.cacheDir);
  line.flag("tuned", "compile both arms with the actions that tune found",
            [this] { recorded.tuned = true; });
  declareTuningCache(line);
  line.number("rtol", "X",
              "with --atol, replaces the derived tolerance of the check",
              recorded.tolerance.rtol, Sign::NonNegative);
  line.number("atol", "X", "a float may be off by atol + rtol * |reference|",
              recorded.tolerance.atol, Sign::NonNegative);
}

void SessionOptions::declareTuningCache(CommandLine &line) {
  line.text("tuning-cache", "FILE",
            "where tuning results are kept (the cache's tuning.sqlite)",
            tuningCache);
}

Expected<TuningCache> SessionOptions::openTuningCache() const {
  if (!tuningCache && compile.cacheDir.empty())
    return makeError("there is no cache folder; give --tuning-cache FILE");
  return TuningCache::open(tuningCachePath(),
                           [](StringRef message) { warn(message); });
}

void SessionOptions::declareTimer(CommandLine &line) {
  line.section("Timing kernels");
  line.integer("warmup",
               formatStr("launches before the timed ones ({0})", timer.warmup),
               timer.warmup, 0, maxLaunches);
  line.integer("reps", formatStr("timed launches ({0})", timer.number),
               timer.number, 1, maxLaunches);
  line.flag("no-clear-l2",
            "on a GPU, do not evict the caches before each launch",
            keepsCaches);
  line.flag("clear-l2", "evict them on the CPU too", clearsCaches);
}

TimerOptions SessionOptions::timerFor(DeviceKind kind) const {
  TimerOptions result = timer;
  result.clearsCaches =
      !keepsCaches && (clearsCaches || kind == DeviceKind::Cuda);
  return result;
}

LoweringWorker SessionOptions::createWorker(StringRef workerProgram) const {
  return {workerProgram.str(),
          {recorded.passPlugins, recorded.dialectPlugins, recorded.cold,
           memoryLimitMiB << 20},
          Seconds(recorded.timeoutSeconds)};
}

std::string bench::describeFailure(Arm arm, Error error) {
  std::string what = toString(std::move(error));
  return formatStr("the {0}{1} {2}", nameOf(arm),
                   StringRef(what).starts_with("in pass") ? "," : "", what);
}

ExitCode bench::failLowering(const Group &group, Arm arm, Error error) {
  return fail(
      makeError("{0}: {1}", group.name, describeFailure(arm, std::move(error))),
      ExitCode::PipelineFailed);
}

void bench::declareShard(CommandLine &line, std::optional<Shard> &result) {
  line.value("shard", "I/N", "only this part of the kernels, counted from 1",
             [&result](StringRef text) -> Error {
               auto [index, count] = text.split('/');
               Shard &shard = result.emplace();
               if (index.getAsInteger(10, shard.index) ||
                   count.getAsInteger(10, shard.count) || shard.index < 1 ||
                   shard.index > shard.count)
                 return makeError("expected I/N, with I from 1 to N");
               return Error::success();
             });
}

void bench::declareArm(CommandLine &line, StringRef help, Arm &arm) {
  line.choice("arm", help, {"baseline", "candidate"}, [&arm](StringRef name) {
    arm = parseEnum<Arm>(name).value_or(arm);
  });
}

Expected<DeviceChoice>
SessionOptions::prepareDevice(std::optional<DeviceKind> kind,
                              DeviceTest canRun) const {
  RB_TRY_ASSIGN(DeviceChoice choice, probeDevice(program, kind, canRun));
  if (Error error = checkCompileCache(compile))
    warn("compiled kernels will not be kept: " + toString(std::move(error)));
  return choice;
}

#include "Flags.h"

#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Runtime/Device.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static void declareModel(CommandLine &line, LoadOptions &loading) {
  // Larger batches would overflow the built-in models' shapes.
  constexpr uint64_t maxBatch = 1 << 24;
  line.section("Model");
  line.integer("batch", "batch size of a built-in or ONNX model", loading.batch,
               1, maxBatch);
  line.value("dim", "NAME=N", "the extent of a named dimension",
             [&loading](StringRef given) -> Error {
               auto [name, extent] = given.rsplit('=');
               int64_t &number = loading.dimensions[name.str()];
               if (name.empty() || extent.getAsInteger(10, number) ||
                   number < 0)
                 return makeError("expected NAME=N, with a whole number");
               return Error::success();
             });
  line.text("weights", "FILE",
            "a safetensors file, an index of shards or their folder (seeded)",
            loading.weights);
  line.value("input", "NAME=FILE",
             "a .npy or ONNX .pb file for one of the model's inputs",
             [&loading](StringRef given) -> Error {
               auto [name, path] = given.split('=');
               if (path.empty())
                 return makeError("expected NAME=FILE.npy");
               if (!loading.inputs.try_emplace(name.str(), path.str()).second)
                 return makeError("--input {0} is given more than once", name);
               return Error::success();
             });
  line.integer("seed", "seed for inputs, weights and the order of samples (0)",
               loading.seed, 0, llvm::maxUIntN(64));
  line.flag("backward", "compute the gradient of a loss for every weight",
            loading.backward);

  line.choice("precision", "what the operands of products are rounded to (f32)",
              {"f32", "tf32", "f16", "bf16"}, [&loading](StringRef name) {
                loading.precision = parseEnum<Precision>(name);
              });
}

static void declarePipelines(CommandLine &line, Setup &setup,
                             ArmOptions &arms) {
  line.section("Pipelines");
  line.text("baseline", "PASSES",
            "passes inside builtin.module(...) (uop-lower-direct)",
            arms.baseline);
  line.text("candidate", "PASSES", "likewise (uop-graph-rewrite)",
            arms.candidate);
  line.text("pass-pipeline", "PASSES", "--candidate, as mlir-opt spells it",
            arms.candidate);
  line.choice("stage", "where the default pipelines stop (all)",
              {"views", "all"},
              [&arms](StringRef stage) { arms.stage = stage; });
  line.list("load-pass-plugin", "FILE", "as in mlir-opt", setup.passPlugins);
  line.list("load-dialect-plugin", "FILE", "as in mlir-opt",
            setup.dialectPlugins);
  line.flag("allow-unregistered-dialect", "as in mlir-opt",
            setup.allowsUnregisteredDialects);
  line.number("timeout", "SECONDS",
              "limit for one pipeline run on one kernel (10)",
              setup.timeoutSeconds, Sign::Positive);

  line.integer("memory-limit",
               "MiB of data that a pipeline's process may hold (4096)",
               setup.memoryLimitMiB, 256, 1 << 30);
  line.text("reproducer-dir", "DIR",
            "where tests for broken kernels go (the cache's reproducers/)",
            setup.reproducerDir);
  line.flag("no-blame", "do not bisect or shrink them, and write no test",
            setup.blames, /*whenGiven=*/false);

  line.section("Compilers");
  line.text("opt", "PROGRAM", "an *-opt program that runs both pipelines",
            setup.opt);
  line.text("baseline-opt", "PROGRAM",
            "the baseline's own; both arms then run --candidate by default",
            setup.armOpts.baseline);
  line.text("candidate-opt", "PROGRAM", "the candidate's own",
            setup.armOpts.candidate);
  line.list("opt-arg", "ARGUMENT", "one more argument for those programs",
            setup.optArguments);
  line.takesAnyWord("opt-arg");
  line.list("baseline-plugin", "FILE",
            "a pass or dialect plugin for that arm alone, likewise",
            setup.armPlugins.baseline);
  line.list("candidate-plugin", "FILE", "one for the candidate alone",
            setup.armPlugins.candidate);

  line.section("Rules of the candidate");
  line.list(
      "rules", "FILE",
      "add the rules of a .pdll file, or of a .mlir file in the pdl dialect",
      arms.ruleFiles);
  line.list("-I", "DIR", "where PDLL files look for what they include",
            setup.includeDirs);
  line.list("disable-rule", "GLOB", "leave out these rules",
            arms.disabledRules);
  line.list("enable-rule", "GLOB", "run these, even if disabled or opt-in",
            arms.enabledRules);
  line.text("try-rule", "NAME|FILE",
            "compare the candidate without and with it", arms.triedRule);
}

static void declareDevice(CommandLine &line, LoadOptions &loading,
                          Tolerance &tolerance) {
  Setup &setup = loading.setup;
  line.section("Device");
  line.choice(
      "device", "auto takes CUDA if it can run the model, else the CPU (auto)",
      {"auto", "cuda", "cpu", "sim"},
      [&setup](StringRef name) { setup.device = parseEnum<DeviceKind>(name); });
  line.integer("threads", "threads for kernels on the CPU (one for each core)",
               setup.threads, 1, maxCpuThreads);
  line.number("kernel-timeout", "SECONDS",
              "limit for one step on the device, such as a launch (600)",
              setup.kernelTimeoutSeconds, Sign::Positive);
  line.text("cache-dir", "DIR",
            "where compiled kernels are kept ($XDG_CACHE_HOME/rewrite-bench)",
            setup.cacheDir);
  line.flag("tuned", "compile both arms with the actions that tune found",
            loading.tuned);
  declareTuningCache(line, setup);
  line.number("rtol", "X",
              "with --atol, replaces the derived tolerance of the check",
              tolerance.rtol, Sign::NonNegative);
  line.number("atol", "X", "a float may be off by atol + rtol * |reference|",
              tolerance.atol, Sign::NonNegative);

  line.section("Functions in other dialects");
  line.flag("outline",
            "cut functions on tensors into kernels, and count equal ones",
            loading.outlines);
  line.integer("trials", "input sets for each function (up to 1024, by cost)",
               loading.trials, 1, 1 << 30);
  line.text("lower-with", "PASSES",
            "run on the original and on each output, before they are checked",
            loading.lowerWith);
  line.value("shared-libs", "FILE",
             "as in mlir-runner: libraries for callees with no body",
             [&loading](StringRef given) {
               for (StringRef path : llvm::split(given, ','))
                 loading.sharedLibraries.push_back(path.str());
               return Error::success();
             });
}

void bench::declareCommon(CommandLine &line, LoadOptions &loading,
                          CompareOptions &comparing) {
  declareModel(line, loading);
  declarePipelines(line, loading.setup, comparing.arms);
  declareDevice(line, loading, comparing.tolerance);
}

void bench::declareTuningCache(CommandLine &line, Setup &setup) {
  line.text("tuning-cache", "FILE",
            "where tuning results are kept (the cache's tuning.sqlite)",
            setup.tuningCache);
}

void bench::declareTimer(CommandLine &line, LaunchOptions &launches) {
  TimerOptions &timer = launches.timer;
  line.section("Timing kernels");
  line.integer("warmup",
               formatStr("launches before the timed ones ({0})", timer.warmup),
               timer.warmup, 0, maxLaunches);
  line.integer("reps", formatStr("timed launches ({0})", timer.number),
               timer.number, 1, maxLaunches);
  line.flag("no-clear-l2",
            "on a GPU, do not evict the caches before each launch",
            [&launches] { launches.clearsCaches = false; });
  line.flag("clear-l2", "evict them on the CPU too", [&launches] {
    launches.clearsCaches = launches.clearsCaches.value_or(true);
  });
}

void bench::declareTimeKernels(CommandLine &line, CompareOptions &comparing) {
  declareTimer(line, comparing.launches);
  line.flag("time-kernels", "also time both arms' kernels on the device",
            comparing.timesKernels);
}

void bench::declareProve(CommandLine &line, CompareOptions &comparing) {
  line.flag("prove", "have Z3 prove each integer rewrite of the candidate",
            comparing.proves);
  line.number("prove-timeout", "SECONDS",
              "a proof that takes longer is unknown (5)",
              comparing.proveSeconds, Sign::Positive);
}

void bench::declareMeters(CommandLine &line, CompareOptions &comparing) {
  line.value("measure", "instructions,memory",
             "also count a run's instructions, or its heap's peak, or both",
             [&comparing](StringRef given) -> Error {
               for (StringRef name : llvm::split(given, ',')) {
                 if (name != "instructions" && name != "memory")
                   return makeError("expected instructions, memory, or both "
                                    "with a comma");
                 (name == "memory" ? comparing.measuresMemory
                                   : comparing.measuresInstructions) = true;
               }
               return Error::success();
             });
  line.choice(
      "instruction-counter", "what counts them (the first that works here)",
      {"hardware", "callgrind"},
      [&comparing](StringRef name) { comparing.instructionCounter = name; });
}

static Error limitGrowth(StringRef metric, StringRef percent, Gates &gates) {
  if (!gates.maxGrowthPercent)
    gates.maxGrowthPercent.emplace();
  return CommandLine::parseNumber(percent, Sign::NonNegative)
      .moveInto((*gates.maxGrowthPercent)[metric.str()]);
}

void bench::declareGates(CommandLine &line, Gates &gates) {
  line.section("Gates");
  line.number("max-slowdown", "PERCENT",
              "exit 4 if any kernel is surely slower than this",
              gates.maxSlowdownPercent, Sign::NonNegative);
  line.number("max-total-slowdown", "PERCENT",
              "likewise for the count-weighted total",
              gates.maxTotalSlowdownPercent, Sign::NonNegative);
  line.value("max-instruction-growth", "PERCENT",
             "exit 4 if any kernel's instructions grow by more than this",
             [&gates](StringRef given) {
               return limitGrowth(instructionsMetric.name, given, gates);
             });
  line.value("max-memory-growth", "PERCENT", "likewise for its heap's peak",
             [&gates](StringRef given) {
               return limitGrowth(peakBytesMetric.name, given, gates);
             });
  line.integer("max-ops",
               "exit 4 if the candidate leaves a kernel with more ops",
               gates.maxOps, 0);
  line.integer("max-rewrites", "exit 4 if it makes more rewrites in a kernel",
               gates.maxRewrites, 0);
  line.flag("require-check", "exit 1 if a check is skipped or inconclusive",
            gates.requireCheck);
  line.flag("require-same-ir", "exit 1 if any kernel's IR moved, and show how",
            [&gates] { gates.requireSameIr = true; });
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

void bench::declareTags(CommandLine &line, CompareOptions &comparing) {
  line.text("commit", "TEXT", "record the commit that was measured",
            comparing.commit);
  line.integer("order", "record that commit's place in its history, for LNT",
               comparing.order, 0);
  line.text("label", "TEXT", "record a label", comparing.label);
  line.takesFreeText("label");
  line.text("machine", "NAME", "record this in place of the host's name",
            comparing.machine);
}

void bench::declareMeasuring(CommandLine &line, LoadOptions &loading,
                             CompareOptions &comparing) {
  line.section("Measuring");
  line.list("kernel", "GLOB",
            "only kernels with this name or layer, on seeded inputs",
            loading.kernelGlobs);
  declareShard(line, comparing.shard);
  line.text("against", "OLD_BINARY",
            "the baseline is the candidate pipeline in that build",
            comparing.arms.against);
  line.number("sampling-time", "SECONDS", "time to spend on samples (10)",
              comparing.samplingSeconds, Sign::Positive);
  line.number("min-effect", "PERCENT",
              "least change that counts as slower or faster (2)",
              comparing.minEffectPercent, Sign::NonNegative);
  declareMeters(line, comparing);
  line.flag("cold", "give each sample a fresh MLIR context", comparing.cold);
  line.flag("no-verify", "time only, and run no kernel", comparing.verify,
            /*whenGiven=*/false);
  declareProve(line, comparing);
  line.flag("counts", "time nothing, and print exact figures for FileCheck",
            comparing.countsOnly);
  declareTags(line, comparing);
}

static Error setMaxGrowth(StringRef given, Gates &gates) {
  auto [metric, percent] = given.rsplit('=');
  if (percent.empty())
    return makeError("expected METRIC=PERCENT");
  return limitGrowth(metric, percent, gates);
}

void bench::declareAllGates(CommandLine &line, Gates &gates) {
  declareGates(line, gates);
  line.value(
      "max-growth", "METRIC=PERCENT",
      "exit 4 if a kernel's time, run, ops or rewrites is this far above "
      "the baseline's",
      [&gates](StringRef given) { return setMaxGrowth(given, gates); });
}

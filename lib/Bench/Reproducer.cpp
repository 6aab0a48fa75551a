#include "Reproducer.h"
#include "LoadedModel.h"
#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Support/Files.h"
#include "Shell.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <charconv>

using namespace mlir;
using namespace mlir::bench;

/// Among a command's words, the test itself.
static constexpr StringLiteral ownFile = "-";

struct ReproducerWriter::Test {
  std::string spell(const Setup &setup) const;

  StringRef purpose;
  /// The arguments of each run of the program.
  std::vector<Words> runs;
  std::string ir;
};

std::string ReproducerWriter::Test::spell(const Setup &setup) const {
  std::string text = formatStr("// This test fails until {0}.\n", purpose);
  for (const Words &run : runs) {
    // A program that links its own dialects must be the one to run the test.
    text += "// RUN: " +
            spellForLit(llvm::sys::path::filename(setup.program).str());
    for (const std::string &word : run)
      text += " " + (word == ownFile ? "%s" : spellForLit(word));
    text += "\n";
  }
  return text + "// END.\n" + hideDirectives(ir) + "\n";
}

//===----------------------------------------------------------------------===//
// Flags
//===----------------------------------------------------------------------===//

static void addFlag(Words &words, StringRef name, const Twine &value) {
  words.insert(words.end(), {("--" + name).str(), value.str()});
}

/// In the fewest digits that give the same number.
static void addNumber(Words &words, StringRef name, double value) {
  std::array<char, 32> text{};
  std::to_chars(text.data(), text.data() + text.size() - 1, value);
  addFlag(words, name, text.data());
}

static void addArmFlags(Words &words, const Setup &setup, const Arms &arms) {
  for (Arm arm : bothArms) {
    if (arm == Arm::Baseline && arms.against)
      addFlag(words, "against", anchorPath(*arms.against));
    else
      addFlag(words, nameOf(arm), anchorPathsIn(arms.pipelines[arm]));
  }
  for (Arm arm : bothArms) {
    if (std::optional<std::string> program = setup.optOf(arm))
      addFlag(words, nameOf(arm).str() + "-opt",
              StringRef(*program).contains('/') ? anchorPath(*program)
                                                : *program);
    for (const std::string &path : setup.armPlugins[arm])
      addFlag(words, nameOf(arm).str() + "-plugin", anchorPath(path));
  }
  for (const std::string &argument : setup.optArguments)
    words.push_back("--opt-arg=" + argument);
  for (const std::string &path : setup.passPlugins)
    addFlag(words, "load-pass-plugin", anchorPath(path));
  for (const std::string &path : setup.dialectPlugins)
    addFlag(words, "load-dialect-plugin", anchorPath(path));
  for (const std::string &path : setup.includeDirs)
    words.insert(words.end(), {"-I", anchorPath(path)});
  if (setup.allowsUnregisteredDialects)
    words.emplace_back("--allow-unregistered-dialect");
}

static void addLimitFlags(Words &words, const Setup &setup) {
  const Setup usual;
  if (setup.timeoutSeconds != usual.timeoutSeconds)
    addNumber(words, "timeout", setup.timeoutSeconds);
  if (setup.kernelTimeoutSeconds != usual.kernelTimeoutSeconds)
    addNumber(words, "kernel-timeout", setup.kernelTimeoutSeconds);
  if (setup.memoryLimitMiB != usual.memoryLimitMiB)
    addFlag(words, "memory-limit", Twine(setup.memoryLimitMiB));
}

/// What `fuzz` takes too.
static void addCommonFlags(Words &words, const LoadOptions &loading,
                           const CompareOptions &options, const Arms &arms) {
  if (loading.precision)
    addFlag(words, "precision", nameOf(*loading.precision));
  addFlag(words, "seed", Twine(loading.seed));
  addArmFlags(words, loading.setup, arms);
  addLimitFlags(words, loading.setup);
  if (loading.trials)
    addFlag(words, "trials", Twine(*loading.trials));
  if (loading.lowerWith)
    addFlag(words, "lower-with", anchorPathsIn(*loading.lowerWith));
  for (const std::string &path : loading.sharedLibraries)
    addFlag(words, "shared-libs", anchorPath(path));
  if (options.tolerance.rtol)
    addNumber(words, "rtol", *options.tolerance.rtol);
  if (options.tolerance.atol)
    addNumber(words, "atol", *options.tolerance.atol);
  if (options.proves) {
    words.emplace_back("--prove");
    addNumber(words, "prove-timeout", options.proveSeconds);
  }
}

/// The run that checks `model` as `kernel` was checked.
static Words checkingRun(StringRef model, const KernelResult &kernel,
                         std::optional<DeviceKind> device,
                         const LoadOptions &loading,
                         const CompareOptions &options, const Arms &arms) {
  bool failedWhileTimed =
      options.timesKernels && kernel.failure && !kernel.error;
  Words words{model.str(), failedWhileTimed ? "--time-kernels" : "--counts"};
  if (device)
    addFlag(words, "device", nameOf(*device));
  addCommonFlags(words, loading, options, arms);
  if (!options.verify)
    words.emplace_back("--no-verify");
  if (loading.tuned) {
    words.emplace_back("--tuned");
    addFlag(words, "tuning-cache", anchorPath(loading.setup.tuningCachePath()));
  }
  return words;
}

/// A name that the test's input lacks would be an error.
static void addInputFlags(Words &words, const LoadOptions &loading,
                          const InputNames &names) {
  for (const auto &[name, extent] : loading.dimensions)
    if (llvm::is_contained(names.dimensions, name))
      addFlag(words, "dim", name + "=" + Twine(extent));
  for (const auto &[name, path] : loading.inputs)
    if (llvm::is_contained(names.inputs, name))
      addFlag(words, "input", name + "=" + anchorPath(path));
}

//===----------------------------------------------------------------------===//
// Tests
//===----------------------------------------------------------------------===//

Expected<ReproducerWriter::Test>
ReproducerWriter::testOfKernel(const KernelResult &kernel,
                               const Group &group) const {
  const LoadOptions &loading = workload.options;
  RB_TRY_ASSIGN(KernelFamily::Reproduction input,
                workload.family().reproduce(group));
  Test test{"the pipeline lowers this kernel correctly",
            {},
            expandConstants(input.ir, workload.constants)};
  // `fuzz` takes no --against.
  if (input.isFuzzed && !arms.against)
    addCommonFlags(test.runs.emplace_back(Words{"fuzz", ownFile.str()}),
                   loading, options, arms);
  test.runs.push_back(checkingRun(ownFile, kernel, loading.setup.device,
                                  loading, options, arms));
  if (workload.family().runsAlone() &&
      !(loading.inputs.empty() && loading.dimensions.empty())) {
    RB_TRY_ASSIGN(InputNames names, arms.judge().checkInputs(group));
    addInputFlags(test.runs.back(), loading, names);
  }
  return test;
}

std::optional<ReproducerWriter::Test>
ReproducerWriter::testOfModel(const KernelResult &kernel,
                              const LoadedModel &model,
                              std::optional<DeviceKind> device) const {
  // Only built-in and ONNX models take a batch, and those go by their names.
  std::string name = ownFile.str(), ir;
  if (model.takesBatch)
    name = model.data.onnx
               ? anchorPath(*model.data.onnx)
               : StringRef(model.name).split(backwardSuffix).first.str();
  else if (model.module || model.printed)
    ir = model.module ? printIR(*model.module) : *model.printed;
  else
    return std::nullopt;
  Words run =
      checkingRun(name, kernel, device, workload.options, options, arms);
  if (model.takesBatch && model.batch)
    addFlag(run, "batch", Twine(*model.batch));
  if (model.takesBatch && workload.options.backward)
    run.emplace_back("--backward");
  if (model.data.weights)
    addFlag(run, "weights", anchorPath(*model.data.weights));
  addInputFlags(run, workload.options, {model.inputs, model.dimensions});
  return Test{"the whole model gives the right outputs", {run}, ir};
}

bool ReproducerWriter::fails(const Test &test, const KernelResult &kernel) {
  const Setup &setup = workload.options.setup;
  ExitCode expected =
      kernel.error ? ExitCode::PipelineFailed : ExitCode::Mismatch;
  std::string text = test.spell(setup);
  auto [entry, isNew] =
      outcomes.try_emplace(hashContents(text) + std::to_string(int(expected)));
  if (!isNew)
    return entry->second;
  return entry->second = llvm::any_of(test.runs, [&](const Words &run) {
           Words words{setup.program};
           llvm::append_range(words, run);
           words.emplace_back("--no-blame");
           addFlag(words, "cache-dir", setup.cacheDir);
           std::optional<CommandOutcome> outcome =
               expectedToOptional(runCommandOn(words, text));
           return outcome && outcome->exitCode == int(expected);
         });
}

static Error checkHasFolder(const Setup &setup) {
  if (!setup.reproducerDir && setup.cacheDir.empty())
    return makeError("there is no cache folder; give --reproducer-dir DIR");
  return Error::success();
}

Expected<std::string> bench::saveReproducer(const Setup &setup,
                                            StringRef subject, StringRef text) {
  RB_TRY(checkHasFolder(setup));
  std::string name,
      folder = setup.reproducerDir.value_or(setup.cacheDir + "/reproducers");
  for (char c : subject.take_front(100))
    name += llvm::isAlnum(c) ? c : '_';
  std::string stem = formatStr("{0}/{1}-{2}", folder, name,
                               hashContents(text).substr(0, 8)),
              path = stem + ".mlir";
  // An earlier test may have been edited since, and may be this run's input.
  for (int ordinal = 2;
       expectedToOptional(readText(path)).value_or(text.str()) != text;
       ++ordinal)
    path = formatStr("{0}-{1}.mlir", stem, ordinal);
  RB_TRY(createFolder(folder));
  RB_TRY(writeFile(path, text));
  return path;
}

Error ReproducerWriter::save(const Test &test, KernelResult &kernel) {
  const Setup &setup = workload.options.setup;
  RB_TRY_ASSIGN(kernel.reproducer,
                saveReproducer(setup, kernel.name, test.spell(setup)));
  kernel.reproducerFails = fails(test, kernel);
  return Error::success();
}

Error ReproducerWriter::writeForKernel(KernelResult &kernel,
                                       const Group &smallest,
                                       const Group &whole) {
  RB_TRY(checkHasFolder(workload.options.setup));
  RB_TRY_ASSIGN(Test best, testOfKernel(kernel, smallest));
  if (fails(best, kernel))
    return save(best, kernel);
  RB_TRY_ASSIGN(best, testOfKernel(kernel, whole));
  if (fails(best, kernel))
    return save(best, kernel);
  for (const LoadedModel &model : workload.models) {
    if (!model.schedule.isWholeModel() ||
        llvm::none_of(model.schedule.groups, [&](const Group &group) {
          return group.key == whole.key;
        }))
      continue;
    std::optional<Test> test =
        testOfModel(kernel, model, workload.options.setup.device);
    if (test && fails(*test, kernel))
      return save(*test, kernel);
  }
  return save(best, kernel);
}

Error ReproducerWriter::writeForModel(KernelResult &result, DeviceKind device) {
  RB_TRY(checkHasFolder(workload.options.setup));
  std::optional<Test> test =
      testOfModel(result, workload.models.front(), device);
  return test ? save(*test, result)
              : makeError("a report holds kernels, and no model");
}

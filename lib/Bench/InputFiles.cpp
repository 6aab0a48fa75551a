#include "RewriteBench/Bench/InputFiles.h"

#include "RewriteBench/Frontend/CheckpointFiles.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Onnx/ExternalData.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Paths.h"
#include "Split.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::bench;

/// Only a pass knows which of its options are files, so any word may be one.
void InputFiles::addNamedIn(StringRef arguments) {
  SmallVector<StringRef> words;
  llvm::SplitString(arguments, words, "{}=, \t\r\n\"'");
  for (StringRef word : words)
    if (word.find_first_of("./") != StringRef::npos &&
        llvm::sys::fs::is_regular_file(word))
      add(word);
}

void InputFiles::add(ArrayRef<std::string> models, const LoadOptions &loading,
                     const ArmOptions &arms) {
  const Setup &setup = loading.setup;
  for (const std::string &model : models)
    if (!findBuiltinModel(model))
      add(model);
  if (loading.weights)
    checkpoints.insert(*loading.weights);
  for (const std::string &path : llvm::make_second_range(loading.inputs))
    add(path);
  for (const std::vector<std::string> *list :
       {&arms.ruleFiles, &setup.passPlugins, &setup.dialectPlugins,
        &setup.armPlugins.baseline, &setup.armPlugins.candidate,
        &loading.sharedLibraries})
    paths.insert(list->begin(), list->end());
  if (arms.triedRule && arms.triedRule->find_first_of("./") != StringRef::npos)
    add(*arms.triedRule);
  for (const std::optional<std::string> &program :
       {std::optional(setup.program), setup.opt, setup.armOpts.baseline,
        setup.armOpts.candidate, arms.against})
    if (program && !program->empty())
      if (llvm::ErrorOr<std::string> path =
              llvm::sys::findProgramByName(*program))
        add(*path);
  for (const std::optional<std::string> &pipeline :
       {arms.baseline, arms.candidate, loading.lowerWith})
    addNamedIn(pipeline.value_or(""));
  for (const std::string &argument : setup.optArguments)
    addNamedIn(argument);
  tuningCaches.insert(setup.tuningCachePath());
}

// An input that cannot be read is reported when the command gets to it.
std::set<std::string> InputFiles::expand() const {
  std::set<std::string> files;
  for (const std::string &path : paths) {
    files.insert(path == "-" ? "/dev/stdin" : path);
    if (llvm::sys::fs::is_regular_file(path))
      files.merge(listExternalData(path));
    else if (llvm::sys::fs::is_directory(path))
      if (auto listed = expectedToOptional(listFolder(path, {".mlir", ".fir"})))
        files.insert(listed->begin(), listed->end());
  }
  for (const std::string &path : checkpoints) {
    files.insert(path);
    if (auto found = expectedToOptional(findCheckpointFiles(path))) {
      files.insert(found->shards.begin(), found->shards.end());
      files.insert(found->descriptions.begin(), found->descriptions.end());
    }
  }
  return files;
}

/// Equal for two paths that lead to one file, whether or not that exists.
static std::string identifyFile(StringRef path) {
  std::string reached = resolvePath(path == "-" ? "/dev/stdout" : path);
  llvm::sys::fs::UniqueID id{};
  return llvm::sys::fs::getUniqueID(reached, id)
             ? reached
             : formatStr("{0}:{1}", id.getDevice(), id.getFile());
}

/// No output has one of these suffixes. This protects what rule files include,
/// and the first model in `--json *.mlir`.
static bool hasSuffixOfInput(StringRef path) {
  return llvm::is_contained({".mlir", ".mlirbc", ".fir", ".onnx",
                             ".safetensors", ".pdll", ".td", ".so"},
                            llvm::sys::path::extension(path).lower());
}

Error InputFiles::checkKeptBy(ArrayRef<std::string> outputs) const {
  // Only a file that exists can be lost, and mostly there is none.
  std::map<std::string, StringRef> replaced;
  for (const std::string &output : outputs)
    if (output != "-" && llvm::sys::fs::is_regular_file(output))
      replaced.emplace(identifyFile(output), output);
  if (replaced.empty())
    return Error::success();
  for (const std::string &input : expand())
    if (auto found = replaced.find(identifyFile(input));
        found != replaced.end())
      return makeError("cannot write '{0}': it would replace the input '{1}'",
                       found->second, input);
  for (StringRef output : llvm::make_second_range(replaced))
    if (hasSuffixOfInput(output) || hasSuffixOfInput(resolvePath(output)))
      return makeError("cannot write '{0}': it would replace a file that is "
                       "named like an input; remove that first if you mean to",
                       output);
  return Error::success();
}

Error InputFiles::checkOutputs(ArrayRef<std::string> outputs) const {
  std::vector<std::string> written(tuningCaches.begin(), tuningCaches.end());
  llvm::append_range(written, outputs);
  RB_TRY(checkKeptBy(written));

  std::map<std::string, StringRef> taken;
  for (const std::string &cache : tuningCaches)
    taken.emplace(identifyFile(cache), cache);
  std::string discarded = identifyFile("/dev/null");
  for (const std::string &output : outputs) {
    RB_TRY(checkWritable(output));
    auto [entry, isNew] = taken.emplace(identifyFile(output), output);
    const auto &[file, earlier] = *entry;
    if (isNew || file == discarded)
      continue;
    // After `2>&1`, what is written to one descriptor follows the other's.
    std::optional<int> first = descriptorOf(earlier),
                       second = descriptorOf(output);
    if (!first || !second || first == second)
      return makeError("cannot write '{0}': {1} '{2}' is the same file", output,
                       tuningCaches.contains(earlier.str()) ? "the tuning cache"
                                                            : "the output",
                       earlier);
  }
  return Error::success();
}

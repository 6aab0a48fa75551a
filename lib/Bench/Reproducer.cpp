#include "Reproducer.h"
#include "KernelFamily.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

/// One word for lit's shell, whatever is in it.
static std::string quote(StringRef word) {
  std::string quoted = "'";
  for (char c : word) {
    if (c == '\'')
      quoted += "'\"'\"'";
    else
      quoted.append(c == '%' ? 2 : 1, llvm::isSpace(c) ? ' ' : c);
  }
  return quoted + "'";
}

/// A program that links its own dialects must be the one to run the test.
static std::string programName(const Setup &setup) {
  StringRef name = llvm::sys::path::filename(setup.program);
  bool isPlain = llvm::all_of(
      name, [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; });
  return isPlain ? name.str() : quote(name);
}

/// The options that a reproducer needs to lower as this run did.
static std::string commonFlags(const LoadOptions &options, const Arms &arms) {
  std::string flags = formatStr("--seed {0}", options.seed);
  auto addPath = [&](StringRef option, StringRef given) {
    SmallString<128> path = given;
    if (llvm::sys::fs::exists(path))
      std::ignore = llvm::sys::fs::make_absolute(path);
    flags += formatStr(" {0} {1}", option, quote(path));
  };
  for (Arm arm : bothArms) {
    const std::string &pipeline = arms.pipelines[arm];
    if (arm == Arm::Baseline && arms.against)
      addPath("--against", *arms.against);
    else // An option cannot be given as empty after an equals sign.
      flags += formatStr(" --{0}{1}{2}", nameOf(arm),
                         pipeline.empty() ? " " : "=", quote(pipeline));
  }
  for (const std::string &path : options.setup.passPlugins)
    addPath("--load-pass-plugin", path);
  for (const std::string &path : options.setup.dialectPlugins)
    addPath("--load-dialect-plugin", path);
  for (const std::string &path : options.setup.includeDirs)
    addPath("-I", path);
  if (options.setup.allowsUnregisteredDialects)
    flags += " --allow-unregistered-dialect";
  return flags;
}

/// `ir` as the last part of a test. lit takes "RUN:" or "XFAIL:" for a
/// directive anywhere before "END.", even within a name.
static std::string afterDirectives(StringRef ir) {
  return "// END.\n" + ir.str();
}

static Expected<std::string> saveTest(const Setup &setup, StringRef subject,
                                      StringRef text) {
  if (!setup.reproducerDir && setup.cacheDir.empty())
    return makeError("there is no cache folder; give --reproducer-dir DIR");
  std::string folder =
                  setup.reproducerDir.value_or(setup.cacheDir + "/reproducers"),
              name;
  for (char c : subject.take_front(100))
    name += llvm::isAlnum(c) ? c : '_';
  std::string path = formatStr("{0}/{1}-{2}.mlir", folder, name,
                               hashContents(text).substr(0, 8));
  RB_TRY(createFolder(folder));
  RB_TRY(writeFile(path, text));
  return path;
}

Expected<std::string> bench::writeKernelReproducer(const Workload &workload,
                                                   const Arms &arms,
                                                   const KernelResult &kernel,
                                                   const Group &group) {
  const Setup &setup = workload.options.setup;
  std::string flags = commonFlags(workload.options, arms);
  if (kernel.proofs)
    flags += " --prove";
  if (kernel.error)
    flags += formatStr(" --timeout {0} --memory-limit {1}",
                       llvm::format("%g", setup.timeoutSeconds),
                       setup.memoryLimitMiB);
  RB_TRY_ASSIGN(KernelFamily::Reproduction input,
                workload.family().reproduce(group));
  std::string text =
      "// This test fails until the pipeline lowers this kernel correctly.\n";
  // `fuzz` takes no --against.
  if (input.isFuzzed && !arms.against)
    text += formatStr("// RUN: {0} fuzz %s {1}\n", programName(setup), flags);
  text +=
      formatStr("// RUN: {0} %s --counts {1}\n{2}\n", programName(setup), flags,
                afterDirectives(expandConstants(input.ir, workload.constants)));
  return saveTest(setup, kernel.name, text);
}

Expected<std::string>
bench::writeModelReproducer(const Workload &workload, const Arms &arms,
                            StringRef name, ModuleOp model, DeviceKind device) {
  const LoadOptions &options = workload.options;
  return saveTest(
      options.setup, name,
      formatStr(
          "// This test fails until the whole model gives the right outputs.\n"
          "// RUN: {0} %s --counts --device {1} --precision {2} {3}\n{4}\n",
          programName(options.setup), nameOf(device),
          nameOf(options.precision.value_or(Precision::F32)),
          commonFlags(options, arms), afterDirectives(printIR(model))));
}

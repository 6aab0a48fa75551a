#include "Diagnose.h"

#include "Commands.h"
#include "RewriteBench/Check/Blame.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

/// Returns the group that the blame is about, which may be a shrunken one.
Group Diagnoser::blame(KernelResult &kernel, const Group &group) {
  // The baseline of --against is another build's, with the candidate's text.
  for (Arm arm : {Arm::Candidate, Arm::Baseline}) {
    kernel.blame =
        bisect(judge, worker, pipelines[arm], group, kernel.check.firstBad);
    if (!kernel.blame)
      continue;
    kernel.blame->arm = arm;
    if (isForeign || shrinksLeft-- <= 0)
      break;
    return shrink(
        group,
        [&](const Group &smaller) {
          std::optional<Blame> found =
              bisect(judge, worker, pipelines[arm], smaller, std::nullopt);
          if (!found || found->pass != kernel.blame->pass ||
              found->rule != kernel.blame->rule)
            return false;
          found->arm = arm;
          kernel.blame = found;
          return true;
        },
        Seconds(10));
  }
  return group;
}

Group Diagnoser::shrinkFailure(StringRef error, const Group &group) {
  // Each try at a hang or a leak would take as long as the first.
  bool isSlow =
      error.contains("did not finish") || error.contains("out of memory");
  if (isForeign || isSlow || shrinksLeft-- <= 0)
    return group;
  // The arm and the pass must stay the same. What follows them has numbers.
  StringRef culprit = error.split("', ").first;
  auto failsAlike = [&](const Group &smaller) {
    return llvm::any_of(bothArms, [&](Arm arm) {
      Expected<Lowered> result = worker.lower(pipelines[arm], smaller);
      return !result && StringRef(describeFailure(arm, result.takeError()))
                            .starts_with(culprit);
    });
  };
  return shrink(group, failsAlike, Seconds(3));
}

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

std::string Diagnoser::commonFlags() const {
  std::string flags =
      formatStr("--seed {0} --baseline={1} --candidate={2}", options.seed,
                quote(pipelines.baseline), quote(pipelines.candidate));
  // An option cannot be given as empty after an equals sign.
  for (size_t at = flags.find("=''"); at != std::string::npos;
       at = flags.find("=''"))
    flags[at] = ' ';
  auto addPlugins = [&](StringRef option, ArrayRef<std::string> paths) {
    for (SmallString<128> path : llvm::map_range(
             paths, [](StringRef given) { return SmallString<128>(given); })) {
      if (llvm::sys::fs::exists(path))
        std::ignore = llvm::sys::fs::make_absolute(path);
      flags += formatStr(" {0} {1}", option, quote(path));
    }
  };
  addPlugins("--load-pass-plugin", options.recorded.passPlugins);
  addPlugins("--load-dialect-plugin", options.recorded.dialectPlugins);
  return flags;
}

Expected<std::string> Diagnoser::writeReproducer(const KernelResult &kernel,
                                                 const Group &group) const {
  std::string flags = commonFlags();
  std::string text =
      "// This test fails until the pipeline lowers this kernel correctly.\n";
  if (kernel.proofs)
    flags += " --prove";
  if (kernel.error)
    flags += formatStr(" --timeout {0} --memory-limit {1}",
                       llvm::format("%g", options.recorded.timeoutSeconds),
                       options.memoryLimitMiB);
  if (isForeign) {
    text += formatStr("// RUN: rewrite-bench %s --counts {0}\n{1}\n", flags,
                      group.ir);
  } else {
    std::unique_ptr<MLIRContext> context = createContext();
    RB_TRY_ASSIGN(OwningOpRef<ModuleOp> model, modelOfGroup(*context, group));
    text += formatStr("// RUN: rewrite-bench fuzz %s {0}\n// RUN: "
                      "rewrite-bench %s --counts {0}\n{1}\n",
                      flags, printIR(*model));
  }
  return save(kernel.name, text);
}

Expected<std::string> Diagnoser::save(StringRef subject, StringRef text) const {
  std::string folder = options.reproducerDir.value_or(options.compile.cacheDir +
                                                      "/reproducers"),
              name;
  for (char c : subject.take_front(100))
    name += llvm::isAlnum(c) ? c : '_';
  std::string path = formatStr("{0}/{1}-{2}.mlir", folder, name,
                               hashContents(text).substr(0, 8));
  RB_TRY(createFolder(folder));
  RB_TRY(writeFile(path, text));
  return path;
}

void Diagnoser::diagnose(KernelResult &kernel, const Group &group) {
  if (!kernel.error && kernel.check.status != CheckStatus::Mismatch)
    return;
  Group smallest =
      kernel.error ? shrinkFailure(*kernel.error, group) : blame(kernel, group);
  // The results matter more than the reproducer, so the run goes on.
  if (Error error =
          writeReproducer(kernel, smallest).moveInto(kernel.reproducer))
    warn("no reproducer: " + toString(std::move(error)));
}

void Diagnoser::diagnoseModel(KernelResult &result, ModuleOp model,
                              DeviceKind device) {
  std::string text = formatStr(
      "// This test fails until the whole model gives the right outputs.\n"
      "// RUN: rewrite-bench %s --counts --device {0} --precision {1} "
      "{2}\n{3}\n",
      nameOf(device),
      nameOf(options.recorded.precision.value_or(Precision::F32)),
      commonFlags(), printIR(model));
  if (Error error = save(result.name, text).moveInto(result.reproducer))
    warn("no reproducer: " + toString(std::move(error)));
}

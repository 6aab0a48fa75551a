#include "OptInput.h"

#include "Compilers.h"
#include "RewriteBench/Check/ShrinkFunction.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Timeouts.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static std::string replaceAll(StringRef text, StringRef from, StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// A whole model may take much longer than a pipeline on one kernel.
static OptProgram createReader(const Setup &setup, Arm arm) {
  OptProgram program = createOptProgram(setup, arm);
  program.limits.timeout = Seconds(setup.kernelTimeoutSeconds);
  return program;
}

/// The program reads its standard input, so it does not know the file's `name`.
static Expected<std::string> readAsGeneric(const OptProgram &program,
                                           StringRef text, StringRef name) {
  Expected<std::string> generic =
      program.toGeneric({locationsFlag.str()}, text);
  if (generic) {
    std::string escaped;
    llvm::raw_string_ostream os(escaped);
    llvm::printEscapedString(name, os);
    return replaceAll(*generic, "\"<stdin>\":", "\"" + escaped + "\":");
  }
  std::string problem = toString(underKernelTimeout(generic.takeError()));
  RB_TRY(program.check());
  return makeError("'{0}' cannot read '{1}'; it {2}", program.name(), name,
                   replaceAll(problem, "<stdin>:", name.str() + ":"));
}

/// A kernel that the program refuses stays in generic form, and fails later
/// with the program's own message.
static void printAsCustom(const OptProgram &program, const Words &flags,
                          MutableArrayRef<Group> groups) {
  std::string separator = ("\n" + partMarker + "\n").str();
  std::optional<std::string> printed = expectedToOptional(program.toCustom(
      flags,
      llvm::join(llvm::map_range(groups, std::mem_fn(&Group::ir)), separator)));
  SmallVector<StringRef> parts;
  if (printed)
    StringRef(*printed).split(parts, separator);
  if (parts.size() == groups.size()) {
    for (auto [group, part] : llvm::zip_equal(groups, parts))
      group.ir = part.trim();
  } else if (size_t half = groups.size() / 2; half > 0) {
    printAsCustom(program, flags, groups.take_front(half));
    printAsCustom(program, flags, groups.drop_front(half));
  }
}

/// Turns the IR of `groups`, which refers to `shared`, into what the program
/// prints for it. That refers to `constants`.
static Error restoreGroups(const OptProgram &program,
                           MutableArrayRef<Group> groups,
                           const SharedConstants &shared,
                           SharedConstants &constants) {
  TextSharer sharer;
  while (!groups.empty()) {
    constexpr size_t mostBatchBytes = 16 << 20;
    size_t count = 0;
    bool hasSharedOps = false, hasResources = false;
    for (size_t bytes = 0; count < groups.size() && bytes < mostBatchBytes;) {
      std::string &ir = groups[count++].ir;
      hasSharedOps |= expandSharedOps(ir, shared) != ir;
      // Each kernel gets its own context, since MLIR renames a resource whose
      // name is already taken.
      std::unique_ptr<MLIRContext> own = createOpaqueContext();
      RB_TRY_ASSIGN(OwningOpRef<ModuleOp> kernel,
                    parseOpaque(*own, expandConstants(ir, shared)));
      ir = printOpaque(std::move(kernel), /*hasLocations=*/true);
      hasResources |= !splitOffResources(ir).second.empty();
      bytes += ir.size();
    }
    Words flags{locationsFlag.str(), splitFlag(),
                ("--output-split-marker=" + partMarker).str()};
    // Aliases would differ from kernel to kernel, but resources need them.
    if (hasSharedOps && !hasResources)
      flags.emplace_back("--mlir-print-local-scope");
    printAsCustom(program, flags, groups.take_front(count));
    for (Group &group : groups.take_front(count)) {
      std::string ir = abbreviateConstants(group.ir, shared);
      collectConstants(ir, shared, constants);
      group.ir = sharer.shareKernel(ir, constants);
    }
    groups = groups.drop_front(count);
  }
  return Error::success();
}

Error bench::readWithOpt(StringRef text, const LoadOptions &options,
                         LoadedModel &model) {
  const Setup &setup = options.setup;
  if (comparesCompilers(setup))
    RB_TRY(readAsGeneric(createReader(setup, Arm::Baseline), text, model.name)
               .takeError());
  OptProgram program = createReader(setup, Arm::Candidate);
  RB_TRY_ASSIGN(std::string generic, readAsGeneric(program, text, model.name));

  std::unique_ptr<MLIRContext> context = createOpaqueContext();
  OwningOpRef<ModuleOp> module;
  RB_TRY(withContext(formatStr("cannot read what '{0}' prints for '{1}'",
                               program.name(), model.name),
                     parseOpaque(*context, generic).moveInto(module)));
  SharedConstants shared;
  RB_TRY_ASSIGN(Schedule schedule, options.outlines
                                       ? scheduleOutlined(*module, shared)
                                       : scheduleFunctions(*module, shared));
  RB_TRY(restoreGroups(program, schedule.groups, shared, model.constants));
  model.family = &KernelFamily::functions();
  model.schedule.groups = std::move(schedule.groups);
  model.printed = text.str();
  return Error::success();
}

Group bench::shrinkWithOpt(const Group &group, LoweringWorker &worker,
                           const LoadOptions &options,
                           function_ref<bool(const Group &)> stillFails,
                           Seconds limit, bool keepsArguments) {
  OptProgram program = createReader(options.setup, Arm::Candidate);
  Group best = group, generic = group;
  if (errorToBool(program.toGeneric({}, group.ir).moveInto(generic.ir)))
    return group;
  auto isValidAndFails = [&](Group smaller) {
    if (errorToBool(program.toCustom({}, smaller.ir).moveInto(smaller.ir)) ||
        !stillFails(smaller))
      return false;
    best = std::move(smaller);
    return true;
  };
  // Allow more time, since each edit takes several runs of the program.
  constexpr int patience = 3;
  shrinkFunction(worker, generic, isValidAndFails, patience * limit,
                 {keepsArguments, /*isOpaque=*/true});
  return best;
}

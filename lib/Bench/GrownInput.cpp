#include "GrownInput.h"

#include "KernelFamily.h"
#include "Reproducer.h"
#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Timeouts.h"
#include "RewriteBench/Trace/AskWorker.h"
#include "Shell.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct GrowRequest {
  std::string ir;
  int64_t copies = 1;
  /// Whether the IR is in the generic form of an `*-opt` program.
  bool isGeneric = false;

  static void fields(auto &self, auto field) {
    field("ir", self.ir);
    field("copies", self.copies);
    field("generic", self.isGeneric);
  }
};
} // namespace mlir::bench

//===----------------------------------------------------------------------===//
// The worker's side
//===----------------------------------------------------------------------===//

static Expected<GrownFunction> growKernelOf(ModuleOp group, int64_t copies) {
  FunctionOpInterface kernel = kernelOf(group);
  if (!kernel)
    return makeError("it has no function with a body");
  return growFunction(kernel, copies);
}

/// Whether `parsed` means here what `generic` does to the program that printed
/// it.
static bool isFullyKnown(StringRef generic, ModuleOp parsed) {
  WalkResult search = parsed.walk([](Operation *op) {
    return op->isRegistered() ? WalkResult::advance() : WalkResult::interrupt();
  });
  return !search.wasInterrupted() &&
         !errorToBool(checkKeepsProperties(generic, parsed));
}

static Expected<GrownInput> growOpaque(const GrowRequest &request) {
  std::unique_ptr<MLIRContext> context = createOpaqueContext();
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> group, parseOpaque(*context, request.ir));
  RB_TRY_ASSIGN(GrownFunction function, growKernelOf(*group, request.copies));
  return GrownInput{printOpaque(std::move(group), /*hasLocations=*/false),
                    function};
}

static Expected<GrownInput> growInWorker(const DialectRegistry &dialects,
                                         const GrowRequest &request) {
  std::unique_ptr<MLIRContext> context = createContext(dialects);
  Expected<OwningOpRef<ModuleOp>> group =
      parseModule(*context, request.ir, "<group>");
  // Prefer registered ops, whose memory effects are known. Otherwise grow the
  // generic form.
  if (request.isGeneric && !(group && isFullyKnown(request.ir, **group))) {
    llvm::consumeError(group.takeError());
    return growOpaque(request);
  }
  RB_TRY(group.takeError());
  DiagnosticCollector diagnostics(context.get());
  RB_TRY_ASSIGN(GrownFunction function, growKernelOf(**group, request.copies));
  if (failed(verify(**group)))
    return withContext("its copies are not valid together",
                       diagnostics.takeError());
  OpPrintingFlags flags;
  flags.assumeVerified().printGenericOpForm(request.isGeneric);
  return GrownInput{printWithResources(**group, flags), function};
}

void bench::serveGrowing(WorkerServer &server,
                         std::shared_ptr<const DialectRegistry> dialects) {
  server.on<GrowRequest>(
      "grow", [dialects = std::move(dialects)](const GrowRequest &request) {
        return growInWorker(*dialects, request);
      });
}

//===----------------------------------------------------------------------===//
// InputGrower
//===----------------------------------------------------------------------===//

Expected<InputGrower> InputGrower::create(const Workload &workload,
                                          const Arms &arms,
                                          const Group &group) {
  const Setup &setup = workload.options.setup;
  InputGrower grower(workload, arms, group);
  if (usesOpt(setup)) {
    grower.program = createOptProgram(setup, Arm::Candidate);
    grower.program->limits.timeout = Seconds(setup.kernelTimeoutSeconds);
    RB_TRY_ASSIGN(grower.generic,
                  arms.compiler(Arm::Candidate).translate("", group.ir));
  }
  RB_TRY_ASSIGN(GrownInput one, grower.grow(1));
  RB_TRY_ASSIGN(GrownInput two, grower.grow(2));
  std::string whole = expandConstants(two.ir, workload.constants);
  if (grower.program)
    RB_TRY(withContext("its copies are not valid together",
                       grower.program->toCustom({}, whole).takeError()));
  grower.unit = one.function;
  grower.unitBytes = std::max<int64_t>(
      whole.size() - expandConstants(one.ir, workload.constants).size(), 1);
  return grower;
}

Expected<GrownInput> InputGrower::grow(int64_t copies) const {
  Expected<GrownInput> grown = askWorker<GrownInput>(
      arms->judge().worker, "grow",
      GrowRequest{program ? generic : group->ir, copies, program.has_value()},
      Seconds(workload->options.setup.kernelTimeoutSeconds));
  if (!grown)
    return underKernelTimeout(
        whileDoing("growing " + group->name, grown.takeError()));
  return grown;
}

Expected<std::string> InputGrower::write(StringRef pipeline,
                                         int64_t copies) const {
  const Setup &setup = workload->options.setup;
  RB_TRY_ASSIGN(GrownInput grown, grow(copies));
  std::string ir = expandConstants(grown.ir, workload->constants), spelled;
  if (std::optional<OptProgram> own = program) {
    RB_TRY_ASSIGN(ir, own->toCustom({}, ir));
    RB_TRY_ASSIGN(std::string passes, own->spellOut(pipeline));
    spelled = formatStr("builtin.module({0})", passes);
  } else {
    RB_TRY_ASSIGN(spelled, arms->judge().worker.spellOut(pipeline));
  }
  Words command = optCommand(setup, spelled, !workload->family().runsAlone());
  std::string text = formatStr(
      "// The body of a function {0} times, {1}.\n"
      "// RUN: {2} %s --mlir-timing -o /dev/null\n// END.\n{3}\n",
      copies, nameOf(unit.layout), spellForLit(command), hideDirectives(ir));
  return saveReproducer(setup, formatStr("{0}_x{1}", group->name, copies),
                        text);
}

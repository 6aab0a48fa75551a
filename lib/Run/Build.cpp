#include "RewriteBench/Run/Build.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Trace/Pipeline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/ThreadPool.h"

#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/MemoryLimits.h"
#include "RewriteBench/Support/Timeouts.h"
#include <ctime>
#include <mutex>

using namespace mlir;
using namespace mlir::bench;

namespace {
/// A kernel with the module that it refers to.
struct ParsedArm {
  OwningOpRef<ModuleOp> module;
  std::optional<IndexKernel> kernel;
};
} // namespace

std::optional<std::string> bench::findInterfaceFault(ModuleOp module,
                                                     TypeRange buffers) {
  if (module.getBody()->empty())
    return "its module is empty";
  auto function = dyn_cast<func::FuncOp>(module.getBody()->front());
  if (!function)
    return std::nullopt;
  if (function.getNumArguments() != buffers.size())
    return formatStr("it takes {0} buffers, not {1}",
                     function.getNumArguments(), buffers.size());
  for (auto [index, type, buffer] :
       llvm::enumerate(function.getArgumentTypes(), buffers))
    if (type != buffer)
      return formatStr("its {0} is {1}, not {2}",
                       index == 0 ? "output" : "input", type, buffer);
  if (!function.isExternal() && function.getArgument(0).use_empty())
    return "it never writes its output";
  return std::nullopt;
}

static Error parseArm(MLIRContext &context, StringRef ir,
                      const IndexKernel &expected, ParsedArm &parsed,
                      bool &isWrong) {
  RB_TRY_ASSIGN(parsed.module, parseModule(context, ir, "<kernel>"));
  if (std::optional<std::string> fault = findInterfaceFault(
          *parsed.module, ValueRange(expected.buffers()).getTypes())) {
    isWrong = true;
    return makeError("{0}", *fault);
  }
  RB_TRY_ASSIGN(parsed.kernel, IndexKernel::analyze(*parsed.module));
  return Error::success();
}

/// Other groups compile at the same time, so the wall clock would not do.
static double threadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) * 1e9 + double(now.tv_nsec);
}

/// The first plan that suits every arm: the given actions', the default, or
/// none.
static Plan chooseCommonPlan(const IndexKernel &neutral,
                             ArrayRef<ParsedArm> arms, const std::string *given,
                             const Target &target, BuiltGroup &result) {
  auto attempt = [&](Expected<Actions> actions) -> Expected<Plan> {
    RB_TRY(actions.takeError());
    RB_TRY_ASSIGN(Plan plan, applyActions(neutral, *actions, target));
    for (const ParsedArm &arm : arms)
      if (arm.kernel)
        RB_TRY(withContext(plan.stage ? "an arm cannot be staged"
                                      : "an arm has other loops",
                           checkPlan(*arm.kernel, plan)));
    result.actions = printActions(*actions);
    return plan;
  };
  if (given) {
    Expected<Plan> tuned = attempt(parseActions(*given));
    if (tuned)
      return *tuned;
    result.fallback = "both arms have the default, not the tuned actions: " +
                      toString(tuned.takeError());
  }
  Expected<Plan> usual = attempt(chooseActions(neutral, target));
  if (usual)
    return *usual;
  result.fallback = toString(usual.takeError());
  return cantFail(attempt(Actions()));
}

static int64_t countEmittedOps(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *op) {
    count += op->hasTrait<OpTrait::ConstantLike>() ? 0 : 1;
  });
  return count;
}

static Expected<BuiltGroup> buildGroup(const GroupSource &source,
                                       const Target &target,
                                       const CompileOptions &options) {
  std::unique_ptr<MLIRContext> context = createCodegenContext();
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> direct,
                parseModule(*context, source.ir, "<group>"));
  RB_TRY(finishLowering(*direct));
  RB_TRY_ASSIGN(IndexKernel neutral, IndexKernel::analyze(*direct));

  BuiltGroup result{.flops = neutral.countFlops(),
                    .bytes = neutral.countBytes()};
  result.arms.resize(source.arms.size());
  SmallVector<ParsedArm, 2> parsed(source.arms.size());
  for (auto [ir, arm, built] :
       llvm::zip_equal(source.arms, parsed, result.arms))
    built.problem =
        toString(parseArm(*context, ir, neutral, arm, built.isWrong));
  auto given = options.actions.find(hashContents(source.ir));
  Plan plan = chooseCommonPlan(neutral, parsed,
                               given == options.actions.end() ? nullptr
                                                              : &given->second,
                               target, result);
  result.plan = plan.str();

  for (auto [ir, arm, built] :
       llvm::zip_equal(source.arms, parsed, result.arms)) {
    if (&built != result.arms.begin() && ir == source.arms.front()) {
      built = result.arms.front();
    } else if (arm.kernel) {
      double start = threadNanoseconds();
      RB_TRY_ASSIGN(EmittedKernel emitted,
                    emitKernel(*arm.kernel, plan, target));
      built.emittedOps = countEmittedOps(*emitted.module);
      RB_TRY_ASSIGN(built.binary,
                    compileKernel(std::move(emitted), target, options));
      built.codegenNs = threadNanoseconds() - start;
    }
  }
  return result;
}

Expected<std::vector<BuiltGroup>>
bench::buildGroups(ArrayRef<GroupSource> groups, const Target &target,
                   const CompileOptions &options) {
  std::vector<BuiltGroup> results(groups.size());
  std::string firstProblem;
  std::mutex mutex;
  llvm::DefaultThreadPool pool(defaultThreads());
  for (size_t index = 0; index < groups.size(); ++index)
    pool.async([&, index] {
      Activity activity("compiling " + groups[index].name);
      Error error =
          buildGroup(groups[index], target, options).moveInto(results[index]);
      std::string problem = toString(std::move(error));
      std::scoped_lock lock(mutex);
      if (firstProblem.empty())
        firstProblem = problem;
    });
  pool.wait();
  if (!firstProblem.empty())
    return makeError("cannot compile a kernel: {0}", firstProblem);
  return results;
}

//===- RuleFile.cpp -------------------------------------------------------===//
//
// Rules from PDLL and PDL files.
//
//===----------------------------------------------------------------------===//

#include "Natives.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Rewrite/IncludeDirs.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "RewriteBench/Support/Config.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/Process.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <mutex>

using namespace mlir;
using namespace mlir::bench;
namespace sys = llvm::sys;

static constexpr StringLiteral prelude =
#include "uop.pdll.inc"
    ;

static Expected<std::string> findPdllCompiler() {
  for (StringRef name :
       {REWRITE_BENCH_LLVM_ROOT "/bin/mlir-pdll", "mlir-pdll-22", "mlir-pdll"})
    if (auto path = sys::findProgramByName(name);
        path && sys::fs::can_execute(*path))
      return *path;
  return makeError(
      "PDLL files need mlir-pdll, which Debian has in mlir-22-tools");
}

/// No MLIR library has the PDLL parser, so this runs the program on
/// `source`, which is the decoded text of `path`.
static Expected<std::string> compilePdll(StringRef path, StringRef source,
                                         ArrayRef<std::string> includeDirs) {
  RB_TRY_ASSIGN(std::string compiler, findPdllCompiler());
  // A worker that is told to end first removes the folder.
  sigset_t ending, before;
  sigemptyset(&ending);
  for (int signal : {SIGHUP, SIGINT, SIGTERM})
    sigaddset(&ending, signal);
  pthread_sigmask(SIG_BLOCK, &ending, &before);
  llvm::scope_exit unblock(
      [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); });
  RB_TRY_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
  RB_TRY(writeFile(folder.path() + "/uop.pdll", prelude));

  std::string input = folder.path() + "/input";
  RB_TRY(writeFile(input, source));
  std::string beside = sys::path::has_parent_path(path)
                           ? sys::path::parent_path(path).str()
                           : ".";
  Words words{compiler, input, "-x", "mlir", "-I", folder.path(), "-I", beside};
  for (const std::string &given : includeDirs)
    words.insert(words.end(), {"-I", given});
  words.insert(words.end(), {"-I", REWRITE_BENCH_LLVM_ROOT "/include"});
  RB_TRY_ASSIGN(CommandOutcome outcome, runCommandOn(words, ""));
  StringRef text = outcome.exitCode == 0 ? outcome.output : outcome.errors;
  // Its messages and locations name the copy.
  auto renameCopy = [&](StringRef name) {
    return llvm::join(llvm::split(text.trim(), input), name);
  };
  if (outcome.exitCode != 0)
    return makeError("cannot compile '{0}':\n{1}", path, renameCopy(path));
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printEscapedString(path, os);
  return renameCopy(escaped);
}

namespace {
/// One PDL pattern. Wrapping gives it a name, and makes its failed matches
/// visible, which the driver's own PDL support does not.
class PdlRule : public RewritePattern {
public:
  using RewritePattern::MatchAnyOpTypeTag;

  template <typename Root>
  PdlRule(Root root, pdl::PatternOp pattern)
      // A user's rule is tried before the built-in ones, whose benefit is 1.
      : RewritePattern(root,
                       std::min<unsigned>(pattern.getBenefit(), 30000) + 2,
                       pattern.getContext()),
        patterns(freeze(pattern)), applicator(patterns) {
    applicator.applyDefaultCostModel();
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    std::scoped_lock lock(mutex);
    if (succeeded(applicator.matchAndRewrite(op, rewriter)))
      return success();
    return rewriter.notifyMatchFailure(
        op, "the ops do not have the pattern's shape");
  }

private:
  static RewritePatternSet freeze(pdl::PatternOp pattern) {
    OwningOpRef<ModuleOp> module = ModuleOp::create(pattern.getLoc());
    module->push_back(pattern.clone());
    PDLPatternModule single(std::move(module));
    uop::registerNatives(single);
    return {std::move(single)};
  }

  FrozenRewritePatternSet patterns;
  /// Passes on different functions may share the rule between threads.
  mutable std::mutex mutex;
  mutable PatternApplicator applicator;
};
} // namespace

static std::unique_ptr<RewritePattern> wrap(pdl::PatternOp pattern) {
  Value root = pattern.getRewriter().getRoot();
  if (auto op = root ? root.getDefiningOp<pdl::OperationOp>() : nullptr;
      op && op.getOpName())
    return std::make_unique<PdlRule>(*op.getOpName(), pattern);
  return std::make_unique<PdlRule>(PdlRule::MatchAnyOpTypeTag(), pattern);
}

/// A misspelt op would never match, or would be created unregistered.
static LogicalResult verifyOpNames(ModuleOp module) {
  MLIRContext *context = module.getContext();
  auto check = [&](pdl::OperationOp op) -> WalkResult {
    StringRef name = op.getOpName().value_or("");
    if (name.empty())
      return success();
    Dialect *dialect = context->getOrLoadDialect(name.split('.').first);
    if (dialect ? context->isOperationRegistered(name)
                : context->allowsUnregisteredDialects())
      return success();
    auto known = llvm::map_to_vector(context->getRegisteredOperations(),
                                     [](RegisteredOperationName other) {
                                       return other.getStringRef().str();
                                     });
    return op.emitError("there is no op '")
           << name << "'" << suggestNearest(name, known);
  };
  return failure(module.walk(check).wasInterrupted());
}

/// PDLL reads a nested `op<...>` as the range of its results, which silently
/// never matches one operand among several. For an op that has one result, that
/// result is what the user meant.
static void useSingleResults(ModuleOp module) {
  module.walk([](pdl::ResultsOp results) {
    auto producer = results.getParent().getDefiningOp<pdl::OperationOp>();
    if (results.getIndex() || !producer || !producer.getOpName() ||
        !OperationName(*producer.getOpName(), results.getContext())
             .hasTrait<OpTrait::OneResult>())
      return;
    OpBuilder builder(results);
    Value only =
        pdl::ResultOp::create(builder, results.getLoc(),
                              builder.getType<pdl::ValueType>(), producer, 0);
    results.getResult().replaceUsesWithIf(only, [](OpOperand &use) {
      return isa<pdl::OperationOp>(use.getOwner());
    });
    if (results.use_empty())
      results.erase();
    else if (only.use_empty())
      only.getDefiningOp()->erase();
  });
}

Error uop::addRuleFile(RuleSet &rules, MLIRContext &context, StringRef path) {
  RB_TRY_ASSIGN(std::string text, readText(path));
  if (path.ends_with_insensitive(".pdll")) {
    RB_TRY_ASSIGN(text, compilePdll(path, text, getIncludeDirs(context)));
  }
  context.loadDialect<pdl::PDLDialect>();
  auto module = std::make_shared<OwningOpRef<ModuleOp>>();
  RB_TRY_ASSIGN(*module, parseModule(context, text, path));
  DiagnosticCollector diagnostics(&context);
  if (failed(verifyNativeCalls(**module)) || failed(verifyOpNames(**module)))
    return withContext("cannot use '" + path + "'", diagnostics.takeError());

  useSingleResults(**module);
  rules.beginFamily(path);
  for (auto [index, op] : llvm::enumerate(*(*module)->getBody())) {
    auto pattern = dyn_cast<pdl::PatternOp>(op);
    if (!pattern)
      return makeError("cannot use '{0}': '{1}' is not a pdl.pattern", path,
                       op.getName().getStringRef());
    std::string unnamed =
        formatStr("{0}-{1}", sys::path::stem(path), index + 1);
    rules.add(
        pattern.getSymName().value_or(unnamed), "",
        [module, pattern](MLIRContext *) { return wrap(pattern); }, pattern);
  }
  return Error::success();
}

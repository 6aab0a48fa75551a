//===- ApplyActionsPass.cpp -----------------------------------------------===//
//
// `uop-apply-actions`, which shows what actions make of a kernel.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Codegen/Compile.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct ApplyActionsPass
    : PassWrapper<ApplyActionsPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ApplyActionsPass)
  ApplyActionsPass() = default;
  ApplyActionsPass(const ApplyActionsPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "uop-apply-actions"; }
  StringRef getDescription() const override {
    return "Turn a kernel in index form into loops, as some actions say";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registerEmittedDialects(registry);
  }

  Error apply() {
    if (device != "cpu" && device != "cuda")
      return makeError("the target is cpu or cuda, not '{0}'",
                       device.getValue());
    Target target =
        device == "cpu" ? Target::host(DeviceKind::Cpu) : Target::cuda(9, 0);
    RB_TRY_ASSIGN(IndexKernel kernel, IndexKernel::analyze(getOperation()));
    RB_TRY_ASSIGN(Actions actions, text.hasValue()
                                       ? parseActions(text)
                                       : chooseActions(kernel, target));
    RB_TRY_ASSIGN(Plan plan, applyActions(kernel, actions, target));
    RB_TRY_ASSIGN(EmittedKernel emitted, emitKernel(kernel, plan, target));
    getOperation().getBodyRegion().takeBody(emitted.module->getBodyRegion());
    getOperation()->setAttr("uop.plan",
                            StringAttr::get(&getContext(), plan.str()));
    return Error::success();
  }

  void runOnOperation() override {
    if (Error error = apply()) {
      getOperation().emitError(toString(std::move(error)));
      signalPassFailure();
    }
  }

  Option<std::string> text{
      *this, "actions",
      llvm::cl::desc(
          "Separated by commas; the default heuristic's if not given")};
  Option<std::string> device{*this, "target", llvm::cl::desc("cpu or cuda"),
                             llvm::cl::init("cuda")};
};
} // namespace

void bench::registerCodegenPasses() { PassRegistration<ApplyActionsPass>(); }

//===- Pipeline.h -----------------------------------------------*- C++ -*-===//
//
// Running one textual pass pipeline on one group, in this process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_EXECUTE_PIPELINE_H
#define REWRITEBENCH_EXECUTE_PIPELINE_H

#include "RewriteBench/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::bench {

/// What a pipeline makes of a group.
struct Lowered {
  /// The IR as the pipeline left it, and how many ops its function has.
  std::string ir;
  int64_t ops = 0;
  /// How many times one of the built-in rules fired.
  int64_t rewrites = 0;
  /// `ir`, after the direct passes have finished any tensors left in it.
  std::string indexIr;

  static void fields(auto &self, auto field) {
    field("ir", self.ir);
    field("ops", self.ops);
    field("rewrites", self.rewrites);
    field("index_ir", self.indexIr);
  }
};

class Pipeline {
public:
  /// `text` is the list of passes inside `builtin.module(...)`.
  static Expected<Pipeline> parse(MLIRContext &context, StringRef text);

  /// Lowers a copy of `group`, verifying after each pass.
  Expected<Lowered> lower(ModuleOp group);

  /// The nanoseconds that the passes take on a copy of `group`. Copying and
  /// tearing down are not timed, and nothing is verified or counted.
  Expected<double> time(ModuleOp group);

private:
  std::unique_ptr<PassManager> passes;
};

/// Takes whatever tensors are left in `module` to the index form.
Error finishLowering(ModuleOp module);

} // namespace mlir::bench

#endif // REWRITEBENCH_EXECUTE_PIPELINE_H

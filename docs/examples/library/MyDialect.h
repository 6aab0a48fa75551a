// Stands for a team's own dialect and passes.
#ifndef MYDIALECT_H
#define MYDIALECT_H

#include "mlir/IR/Dialect.h"
#include "mlir/Pass/Pass.h"

namespace my {

struct MyDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MyDialect)
  static llvm::StringRef getDialectNamespace() { return "my"; }
  explicit MyDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context,
                mlir::TypeID::get<MyDialect>()) {
    allowUnknownOperations();
  }
};

/// Replaces each `my.identity` with its operand.
struct DropIdentities
    : mlir::PassWrapper<DropIdentities, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DropIdentities)
  llvm::StringRef getArgument() const override { return "my-drop-identities"; }

  void runOnOperation() override {
    getOperation()->walk([](mlir::Operation *op) {
      if (op->getName().getStringRef() != "my.identity")
        return;
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    });
  }
};

} // namespace my

#endif // MYDIALECT_H

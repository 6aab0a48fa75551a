//===- Isolate.h ------------------------------------------------*- C++ -*-===//
//
// Finding the kernels of a module in other dialects than uop, and giving each a
// module of its own.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_ISOLATE_H
#define REWRITEBENCH_LIB_SCHEDULE_ISOLATE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench {

class Isolator {
public:
  explicit Isolator(ModuleOp root);

  /// The functions with a body, in the file's order, less the GPU kernels that
  /// another function launches.
  ArrayRef<FunctionOpInterface> kernels() const { return functions; }

  /// A copy of the root with only `kernel`, the symbols that it needs, and the
  /// transform scripts, each within the modules that enclosed it. The kernel
  /// comes first and is public, and the order of the symbols does not depend on
  /// the file's.
  OwningOpRef<ModuleOp> isolate(FunctionOpInterface kernel);
  /// Likewise for a new function, as if it stood beside `sibling`. It is
  /// renamed if a symbol there has its name.
  OwningOpRef<ModuleOp> isolateBeside(OwningOpRef<FunctionOpInterface> kernel,
                                      Operation *sibling);

private:
  void scan(Operation *container);
  Operation *lookUp(SymbolRefAttr symbol, Operation *user);
  /// Visits the symbols that the attributes and types of `op` itself name.
  void forEachSymbol(Operation *op, function_ref<void(Operation *)> visit);

  ModuleOp root;
  SymbolTableCollection tables;
  SmallVector<FunctionOpInterface> functions;
  SmallVector<Operation *> scripts;
  /// For each op that is copied in part, such as a module, the ops that every
  /// copy keeps, such as a terminator or `llvm.module_flags`.
  DenseMap<Operation *, SmallVector<Operation *>> containers;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_ISOLATE_H

//===- Text.h ---------------------------------------------------*- C++ -*-===//
//
// Moving IR between text and memory, with diagnostics as errors.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_TEXT_H
#define REWRITEBENCH_DIALECT_TEXT_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/HostTensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// A single-threaded context with the uop and func dialects loaded, and those
/// of `extra` available.
std::unique_ptr<MLIRContext>
createContext(const DialectRegistry &extra = DialectRegistry());

/// Gathers the errors that a context reports while this object lives.
class DiagnosticCollector {
public:
  explicit DiagnosticCollector(MLIRContext *context);

  bool empty() const { return messages.empty(); }
  /// The errors so far, each after its file and line where it has them.
  Error takeError();

private:
  std::string messages;
  ScopedDiagnosticHandler handler;
};

/// Parses and verifies `text`. Locations say that it came from `name`.
Expected<OwningOpRef<ModuleOp>> parseModule(MLIRContext &context,
                                            StringRef text, StringRef name);

/// The text of `op`, without locations.
std::string printIR(Operation *op);

/// The element type and shape of a uop tensor or buffer.
TensorSpec specOf(Type type);
DType dtypeOf(Type element);
Type typeOf(MLIRContext *context, DType dtype);

/// The elements of a constant tensor.
HostTensor toHostTensor(DenseElementsAttr values);

DenseElementsAttr toElementsAttr(MLIRContext *context, const TensorRef &tensor);

} // namespace mlir::bench

#endif // REWRITEBENCH_DIALECT_TEXT_H

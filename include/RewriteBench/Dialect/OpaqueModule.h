//===- OpaqueModule.h -------------------------------------------*- C++ -*-===//
//
// IR in generic form from another program, whose dialects may be unknown here,
// or of another version. Only builtin and func are loaded, so every other op,
// type and attribute is kept as it was written.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_OPAQUEMODULE_H
#define REWRITEBENCH_DIALECT_OPAQUEMODULE_H

#include "RewriteBench/Dialect/Text.h"

namespace mlir::bench {

std::unique_ptr<MLIRContext> createOpaqueContext();

/// Parses `text` in such a context, and verifies nothing. A function of any
/// dialect becomes a `func.func` that remembers what it was.
Expected<OwningOpRef<ModuleOp>> parseOpaque(MLIRContext &context,
                                            StringRef text);

/// Gives the functions of `module` their own dialects back, and prints it in
/// generic form.
std::string printOpaque(OwningOpRef<ModuleOp> module, bool hasLocations);

/// Counts the ops within the functions of `text`, less what look like
/// terminators.
Expected<int64_t> countOpaqueOps(StringRef text);

/// MLIR's parser drops a property that it does not know, and the op may then
/// mean something else. Fails if `text` has a property that is lost in
/// `parsed`, which was made of it or of its custom form.
Error checkKeepsProperties(StringRef text, ModuleOp parsed);

} // namespace mlir::bench

#endif // REWRITEBENCH_DIALECT_OPAQUEMODULE_H

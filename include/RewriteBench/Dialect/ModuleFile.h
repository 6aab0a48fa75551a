//===- ModuleFile.h ---------------------------------------------*- C++ -*-===//
//
// What a file holds besides its ops: locations, resources, and the pipeline of
// a crash reproducer.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_MODULEFILE_H
#define REWRITEBENCH_DIALECT_MODULEFILE_H

#include "RewriteBench/Dialect/Text.h"

namespace mlir::bench {

struct ModuleFile {
  OwningOpRef<ModuleOp> module;
  /// That of its `mlir_reproducer` resource.
  std::optional<std::string> pipeline;
};

/// Parses and verifies `contents`, which are text or bytecode.
Expected<ModuleFile> parseModuleFile(MLIRContext &context, StringRef contents,
                                     StringRef name);

bool isBytecode(StringRef contents);

/// Whether `op` is of the transform dialect, and so part of a pipeline.
inline bool isTransformScript(Operation *op) {
  return op->getName().getDialectNamespace() == "transform";
}

/// The text of `op`, with the resources that it uses. It has aliases only if
/// there are such.
std::string printWithResources(Operation *op, OpPrintingFlags flags);

/// The text of `module` as a file of its own, with locations and aliases.
std::string printWithLocations(ModuleOp module);

} // namespace mlir::bench

#endif // REWRITEBENCH_DIALECT_MODULEFILE_H

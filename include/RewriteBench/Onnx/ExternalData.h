//===- ExternalData.h -------------------------------------------*- C++ -*-===//
//
// The other files that an ONNX file refers to.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_ONNX_EXTERNALDATA_H
#define REWRITEBENCH_ONNX_EXTERNALDATA_H

#include "RewriteBench/Support/Error.h"

#include <set>

namespace mlir::bench {

/// The files that hold the data of an .onnx model or a .pb tensor. A file of
/// another kind, or one that cannot be parsed, has none.
std::set<std::string> listExternalData(StringRef path);

} // namespace mlir::bench

#endif // REWRITEBENCH_ONNX_EXTERNALDATA_H

//===- Npy.h ----------------------------------------------------*- C++ -*-===//
//
// NumPy's .npy files.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_NPY_H
#define REWRITEBENCH_FRONTEND_NPY_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/HostTensor.h"

namespace mlir::bench {

/// Reads versions 1 to 3, in C or Fortran order and either byte order.
Expected<HostTensor> decodeNpy(StringRef contents);
Expected<HostTensor> readNpy(StringRef path);

/// NumPy has no bf16, so such a tensor is widened to f32.
std::string encodeNpy(const TensorRef &tensor);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_NPY_H

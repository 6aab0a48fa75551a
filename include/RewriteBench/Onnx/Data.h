//===- Data.h ---------------------------------------------------*- C++ -*-===//
//
// The tensors in ONNX files.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_ONNX_DATA_H
#define REWRITEBENCH_ONNX_DATA_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/HostTensor.h"

#include <memory>

namespace mlir::bench {

/// Reads a serialised `TensorProto` if `path` ends in .pb, and .npy otherwise.
Expected<HostTensor> readTensorFile(StringRef path);

/// Likewise, for a tensor of the type `wanted`. ONNX's older tools keep the
/// bits of a bf16 in a ui16, so such a file is taken for bf16 if that is
/// wanted.
inline Expected<HostTensor> readTensorFileFor(DType wanted, StringRef path) {
  RB_TRY_ASSIGN(HostTensor tensor, readTensorFile(path));
  if (wanted == DType::BF16 && tensor.spec.dtype == DType::UI16)
    tensor.spec.dtype = DType::BF16;
  return tensor;
}

/// The parameters of an imported model.
class OnnxWeights {
public:
  static Expected<OnnxWeights> open(StringRef path);

  /// Whether the file gives only a shape and one value to fill it with.
  bool isPlaceholder(StringRef name) const;
  Expected<HostTensor> read(StringRef name, const TensorSpec &spec) const;

private:
  struct Contents;
  std::shared_ptr<const Contents> contents;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_ONNX_DATA_H

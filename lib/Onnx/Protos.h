//===- Protos.h -------------------------------------------------*- C++ -*-===//
//
// Parsing ONNX's messages, and decoding its tensors. The ONNX library does no
// more than parse: its checker and shape inference may be older than the file.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_PROTOS_H
#define REWRITEBENCH_LIB_ONNX_PROTOS_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/HostTensor.h"

#include "llvm/ADT/PointerUnion.h"

#include <onnx/onnx_pb.h>

namespace mlir::bench {

/// Limits on each tensor. They leave room for the products of two.
constexpr int64_t maxOnnxRank = 16, maxOnnxElements = int64_t(1) << 40;

/// Fails on a negative extent, or past those limits.
Error checkShape(ArrayRef<int64_t> shape);

Expected<DType> decodeElementType(int64_t code);

Error parseTensor(StringRef path, onnx::TensorProto &tensor);

/// Leaves the data of large initializers in the file, as if it were external.
Error parseModel(StringRef path, onnx::ModelProto &model);

using StoredTensor = llvm::PointerUnion<const onnx::TensorProto *,
                                        const onnx::SparseTensorProto *>;

/// Reads the tensors of one file, and of the data files beside it.
class TensorReader {
public:
  explicit TensorReader(StringRef path) : path(path) {}

  /// Checks that all of the data is there, without reading it.
  Expected<TensorSpec> describe(const onnx::TensorProto &tensor) const;
  Expected<HostTensor> read(const onnx::TensorProto &tensor) const;

  /// A sparse tensor is read as the dense one that it stands for.
  Expected<TensorSpec> describe(StoredTensor tensor) const;
  Expected<HostTensor> read(StoredTensor tensor) const;

private:
  /// The row-major position of each of its values.
  Expected<std::vector<int64_t>>
  readPositions(const onnx::SparseTensorProto &tensor) const;

  struct Slice {
    std::string file;
    uint64_t offset = 0;
  };
  Expected<Slice> locate(const onnx::TensorProto &tensor, uint64_t bytes) const;

  std::string path;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_PROTOS_H

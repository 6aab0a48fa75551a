//===- Safetensors.h --------------------------------------------*- C++ -*-===//
//
// Weights in the safetensors format.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_SAFETENSORS_H
#define REWRITEBENCH_FRONTEND_SAFETENSORS_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/HostTensor.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::bench {

class Safetensors {
public:
  /// Checks that every tensor lies within the file.
  static Expected<Safetensors> parse(std::unique_ptr<llvm::MemoryBuffer> file);
  static Expected<Safetensors> open(StringRef path);

  /// The tensor `name`, which must have the shape of `wanted`, and its type
  /// unless both are floats.
  Expected<TensorRef> find(StringRef name, const TensorSpec &wanted) const;
  /// A copy of that tensor, in the type of `wanted`.
  Expected<HostTensor> read(StringRef name, const TensorSpec &wanted) const;
  /// The names of its tensors, sorted.
  std::vector<std::string> names() const;

private:
  struct Entry {
    std::string dtype;
    std::vector<int64_t> shape, offsets;

    static void fields(auto &self, auto field) {
      field("dtype", self.dtype);
      field("shape", self.shape);
      field("data_offsets", self.offsets);
    }
  };

  Error readHeader();
  Expected<TensorRef> locate(StringRef name, const TensorSpec &wanted) const;

  std::unique_ptr<llvm::MemoryBuffer> file;
  StringRef data;
  llvm::StringMap<Entry> entries;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_SAFETENSORS_H

#include "Packing.h"

#include "Graph.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;

static std::optional<Packing> findPacking(const onnx::TensorProto &tensor) {
  // The library may be older than these types.
  enum { UInt4 = 21, Int4 = 22, UInt2 = 25, Int2 = 26 };
  int code = tensor.data_type();
  SmallVector<int64_t> shape(tensor.dims().begin(), tensor.dims().end());
  if (!llvm::is_contained({UInt4, Int4, UInt2, Int2}, code) ||
      errorToBool(checkShape(shape)))
    return std::nullopt;
  return Packing{shape, code < UInt2 ? 4 : 2, code == Int4 || code == Int2};
}

llvm::StringMap<Packing> bench::exposePackedBytes(onnx::GraphProto &graph,
                                                  ArrayRef<GraphNode> nodes) {
  llvm::StringSet<> readOtherwise;
  for (const GraphNode &node : nodes)
    for (auto [index, name] : llvm::enumerate(node.proto->input()))
      if (node.proto->op_type() != "DequantizeLinear" || index == 1)
        readOtherwise.insert(name);
  for (const onnx::ValueInfoProto &output : graph.output())
    readOtherwise.insert(output.name());

  llvm::StringMap<Packing> packings;
  for (onnx::TensorProto &tensor : *graph.mutable_initializer()) {
    std::optional<Packing> packing = findPacking(tensor);
    if (!packing || readOtherwise.contains(tensor.name()))
      continue;
    tensor.set_data_type(onnx::TensorProto::UINT8);
    tensor.clear_dims();
    tensor.add_dims(llvm::divideCeilSigned(
        llvm::product_of(packing->shape) * packing->bits, 8));
    packings[tensor.name()] = *packing;
  }
  return packings;
}

//===- Types.cpp ----------------------------------------------------------===//
//
// Between MLIR's types and constants, and tensors in host memory.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"

using namespace mlir;
using namespace mlir::bench;

DType bench::dtypeOf(Type element) {
  unsigned width =
      element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
  bool isUnsigned = element.isUnsignedInteger(),
       isReal = isa<FloatType>(element);
  switch (width) {
  case 1:
    return DType::I1;
  case 8:
    return isUnsigned ? DType::UI8 : DType::I8;
  case 16:
    if (isReal)
      return element.isF16() ? DType::F16 : DType::BF16;
    return isUnsigned ? DType::UI16 : DType::I16;
  case 32:
    if (isReal)
      return DType::F32;
    return isUnsigned ? DType::UI32 : DType::I32;
  default:
    return isReal ? DType::F64 : DType::I64;
  }
}

Type bench::typeOf(MLIRContext *context, DType dtype) {
  Builder b(context);
  switch (dtype) {
  case DType::F16:
    return b.getF16Type();
  case DType::BF16:
    return b.getBF16Type();
  case DType::F32:
    return b.getF32Type();
  case DType::F64:
    return b.getF64Type();
  case DType::I1:
    return b.getI1Type();
  default:
    return IntegerType::get(context, 8 * byteWidth(dtype),
                            limitsOf(dtype).first == 0 ? IntegerType::Unsigned
                                                       : IntegerType::Signless);
  }
}

TensorSpec bench::specOf(Type type) {
  auto shaped = cast<ShapedType>(type);
  return {dtypeOf(shaped.getElementType()),
          llvm::to_vector<4>(shaped.getShape())};
}

HostTensor bench::toHostTensor(DenseElementsAttr values) {
  HostTensor tensor(specOf(values.getType()));
  size_t width = byteWidth(tensor.spec.dtype);
  auto *next = reinterpret_cast<uint8_t *>(tensor.data.data());
  auto append = [&](const APInt &bits) {
    llvm::StoreIntToMemory(bits, next, width);
    next += width;
  };
  if (isFloat(tensor.spec.dtype))
    for (const APFloat &value : values.getValues<APFloat>())
      append(value.bitcastToAPInt());
  else
    llvm::for_each(values.getValues<APInt>(), append);
  return tensor;
}

DenseElementsAttr bench::toElementsAttr(MLIRContext *context,
                                        const TensorRef &tensor) {
  auto type = RankedTensorType::get(tensor.spec.shape,
                                    typeOf(context, tensor.spec.dtype));
  if (tensor.spec.dtype != DType::I1)
    return DenseElementsAttr::getFromRawBuffer(
        type, {tensor.data, tensor.spec.bytes()});
  return DenseElementsAttr::get(
      type, ArrayRef(llvm::map_to_vector(tensor.bytes(),
                                         [](char byte) { return byte != 0; })));
}

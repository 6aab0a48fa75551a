#include "Port.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

/// Sets what `port` says of one item. Returns false if that is no number, and
/// is not made of numbers.
static bool describeCell(Type type, Port &port) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    port.cell.push_back(int64_t(array.getNumElements()));
    return describeCell(array.getElementType(), port);
  }
  if (auto vector = dyn_cast<VectorType>(type)) {
    llvm::append_range(port.cell, vector.getShape());
    if (vector.isScalable() || !describeCell(vector.getElementType(), port))
      return false;
    // In memory, other vectors are packed or padded.
    return !port.isBuffer() ||
           (port.element.bits == 8 * port.element.bytes() &&
            (vector.getRank() == 0 || llvm::isPowerOf2_64(port.cell.back())));
  }
  if (auto complex = dyn_cast<ComplexType>(type)) {
    port.cell.push_back(2);
    type = complex.getElementType();
  }
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    if (record.getBody().empty() || !llvm::all_equal(record.getBody()))
      return false;
    port.cell.push_back(int64_t(record.getBody().size()));
    return describeCell(record.getBody().front(), port);
  }
  if (!type.isIntOrIndexOrFloat())
    return false;
  port.isIndex = type.isIndex();
  port.element.bits = port.isIndex ? 64 : type.getIntOrFloatBitWidth();
  if (auto real = dyn_cast<FloatType>(type))
    port.element.semantics = &real.getFloatSemantics();
  return port.element.bits > 0;
}

static bool hasTooManyElements(const Port &port) {
  double count = 1;
  for (int64_t extent : llvm::concat<const int64_t>(port.shape, port.cell))
    count *= ShapedType::isDynamic(extent) ? 1 : double(extent);
  return count > maxElements;
}

Expected<Port> Port::of(Type type) {
  Port port;
  if (isa<LLVM::LLVMPointerType>(type))
    return Port{.kind = Kind::Pointer, .element = {8}, .shape = {4096}};
  Type cell = type;
  if (isa<TensorType, BaseMemRefType>(type)) {
    auto shaped = cast<ShapedType>(type);
    port.kind = isa<TensorType>(type) ? Kind::Tensor : Kind::MemRef;
    port.isUnranked = !shaped.hasRank();
    if (shaped.hasRank())
      port.shape = llvm::to_vector<4>(shaped.getShape());
    cell = shaped.getElementType();
  }
  auto memref = dyn_cast<MemRefType>(type);
  bool hasStrides =
      !memref || memref.getLayout().isIdentity() ||
      succeeded(memref.getStridesAndOffset(port.strides, port.offset));
  if (!hasStrides || !describeCell(cell, port))
    return makeError("values of {0} cannot be seeded or compared", type);
  if (hasTooManyElements(port))
    return makeError("{0} has more than {1} elements", type, maxElements);
  return port;
}

bool Port::fits(const Port &other) const {
  return isBuffer() == other.isBuffer() && element == other.element &&
         cell == other.cell &&
         (isUnranked || other.isUnranked ||
          succeeded(verifyCompatibleShape(shape, other.shape)));
}

/// Gives a pointer's buffer the type of what is first loaded or stored there.
static void guessContents(Value pointer, Port &port) {
  SmallVector<Value> derived{pointer};
  while (!derived.empty()) {
    for (Operation *user : derived.pop_back_val().getUsers()) {
      Type type;
      if (auto offset = dyn_cast<LLVM::GEPOp>(user))
        derived.push_back(offset);
      else if (isa<LLVM::LoadOp>(user))
        type = user->getResult(0).getType();
      else if (isa<LLVM::StoreOp>(user))
        type = user->getOperand(0).getType();
      if (Port item; type && describeCell(getElementTypeOrSelf(type), item)) {
        port.element = item.element;
        return;
      }
    }
  }
}

Expected<Signature> Signature::of(FunctionOpInterface function) {
  Signature signature;
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes())) {
    RB_TRY_ASSIGN(Port port, Port::of(type));
    if (port.kind == Port::Kind::Pointer && !function.isExternal())
      guessContents(function.getArgument(number), port);
    signature.arguments.push_back(std::move(port));
  }
  for (Type type : function.getResultTypes()) {
    RB_TRY_ASSIGN(signature.results.emplace_back(), Port::of(type));
  }
  return signature;
}

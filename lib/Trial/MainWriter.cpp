#include "MainWriter.h"

#include "Marshal.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

namespace {
class MainWriter {
public:
  explicit MainWriter(ModuleOp module)
      : symbols(module),
        builder(UnknownLoc::get(module.getContext()), module.getContext()) {}

  Error write(FunctionOpInterface function, const Signature &signature,
              const Trial &trial, const Finding &finding);

private:
  Expected<Value> makeArgument(Type type, const Port &port, const Array &array,
                               int64_t padding);
  Value makeMemRef(BaseMemRefType type, const Port &port, const Array &array,
                   int64_t padding);
  /// Prints the element of `value` at `indices`.
  void print(Value value, ArrayRef<int64_t> indices);
  void printNumber(Value number);
  /// An unranked `value` gets `rank` dynamic axes.
  Value withRank(Value value, size_t rank);
  Value convert(Value value, Type type);

  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
};
} // namespace

static DenseElementsAttr toAttribute(ShapedType type, const Array &array) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, llvm::map_to_vector(llvm::seq(array.size()),
                                  [&](int64_t i) { return array[i]; }));
  std::vector<char> bytes;
  size_t width = llvm::divideCeil(array.element.bits, 8);
  for (int64_t i = 0; i < array.size(); ++i)
    llvm::append_range(
        bytes, ArrayRef(&array.bytes[i * array.element.bytes()], width));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

Value MainWriter::convert(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<TensorType>(type))
    return tensor::CastOp::create(builder, type, value);
  if (isa<BaseMemRefType>(type))
    return memref::CastOp::create(builder, type, value);
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

Value MainWriter::makeMemRef(BaseMemRefType type, const Port &port,
                             const Array &array, int64_t padding) {
  ArrayRef<int64_t> sizes = port.outerShapeOf(array);
  Type element = type.getElementType();
  auto plain = MemRefType::get(sizes, element, MemRefLayoutAttrInterface(),
                               type.getMemorySpace());
  if (array.size() == 0 && port.strides.empty())
    return convert(memref::AllocOp::create(builder, plain), type);
  OpBuilder detached(builder.getContext());
  auto global = memref::GlobalOp::create(
      detached, builder.getLoc(), "input", builder.getStringAttr("private"),
      plain, toAttribute(RankedTensorType::get(sizes, element), array),
      /*constant=*/false, /*alignment=*/IntegerAttr());
  Value values =
      memref::GetGlobalOp::create(builder, plain, symbols.insert(global));
  if (port.strides.empty())
    return convert(values, type);

  Descriptor buffer = layOut(port, sizes, padding);
  int64_t span = buffer.offset + 1;
  for (auto [size, stride] : llvm::zip_equal(sizes, buffer.strides))
    span += size * std::abs(stride);
  Value view = memref::ReinterpretCastOp::create(
      builder,
      MemRefType::Builder(plain).setLayout(
          builder.getAttr<StridedLayoutAttr>(buffer.offset, buffer.strides)),
      memref::AllocOp::create(builder,
                              MemRefType::Builder(plain).setShape(span)),
      buffer.offset, sizes, buffer.strides);
  memref::CopyOp::create(builder, values, view);
  return convert(view, type);
}

Expected<Value> MainWriter::makeArgument(Type type, const Port &port,
                                         const Array &array, int64_t padding) {
  auto shaped = dyn_cast<ShapedType>(type);
  Type element = shaped ? shaped.getElementType() : type;
  if (!element.isIntOrIndexOrFloat() && !isa<ComplexType>(element))
    return makeError("a value of {0} cannot be written down", type);
  if (auto memref = dyn_cast<BaseMemRefType>(type))
    return makeMemRef(memref, port, array, padding);
  if (isa<TensorType>(type)) {
    auto fixed = RankedTensorType::get(port.outerShapeOf(array), element);
    Value values =
        array.size() == 0
            ? Value(tensor::EmptyOp::create(builder, fixed.getShape(), element))
            : arith::ConstantOp::create(builder, toAttribute(fixed, array));
    return convert(values, type);
  }
  if (shaped)
    return arith::ConstantOp::create(builder, toAttribute(shaped, array));
  Attribute value = toAttribute(RankedTensorType::get({}, type), array)
                        .getValues<Attribute>()[0];
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return complex::ConstantOp::create(builder, type, parts);
  if (type.isSignedInteger() || type.isUnsignedInteger())
    value = builder.getIntegerAttr(builder.getIntegerType(port.element.bits),
                                   array[0]);
  return convert(arith::ConstantOp::create(builder, cast<TypedAttr>(value)),
                 type);
}

void MainWriter::printNumber(Value number) {
  Type type = number.getType();
  if (type.isF32() || type.isF64() || type.isF16() || type.isBF16() ||
      type.isIndex())
    vector::PrintOp::create(builder, number);
  if (type.isIndex())
    return;
  // A float's six digits may hide the difference, so its bits follow.
  unsigned bits = type.getIntOrFloatBitWidth();
  Type integer = builder.getIntegerType(bits);
  number = isa<FloatType>(type)
               ? arith::BitcastOp::create(builder, integer, number)
               : convert(number, integer);
  if (bits <= 64) {
    vector::PrintOp::create(builder, number);
    return;
  }
  for (unsigned low = 0; low < bits; low += 64)
    vector::PrintOp::create(
        builder, arith::TruncIOp::create(
                     builder, builder.getI64Type(),
                     arith::ShRUIOp::create(
                         builder, number,
                         arith::ConstantIntOp::create(builder, integer, low))));
}

Value MainWriter::withRank(Value value, size_t rank) {
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type || type.hasRank())
    return value;
  return convert(value, type.clone(Shape(rank, ShapedType::kDynamic)));
}

void MainWriter::print(Value value, ArrayRef<int64_t> indices) {
  if (isa<ComplexType>(value.getType()))
    return printNumber(indices[0] ? Value(complex::ImOp::create(builder, value))
                                  : complex::ReOp::create(builder, value));
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type) {
    if (value.getType().isIntOrIndexOrFloat())
      printNumber(value);
    return;
  }
  ArrayRef<int64_t> outer = indices.take_front(type.getRank());
  if (isa<VectorType>(type))
    return printNumber(vector::ExtractOp::create(builder, value, outer));
  auto place = llvm::map_to_vector(outer, [&](int64_t index) -> Value {
    return arith::ConstantIndexOp::create(builder, index);
  });
  print(isa<TensorType>(type)
            ? Value(tensor::ExtractOp::create(builder, value, place))
            : memref::LoadOp::create(builder, value, place),
        indices.drop_front(type.getRank()));
}

Error MainWriter::write(FunctionOpInterface function,
                        const Signature &signature, const Trial &trial,
                        const Finding &finding) {
  if (!isa<func::FuncOp, LLVM::LLVMFuncOp>(*function))
    return makeError("a '{0}' cannot be called", function->getName());
  if (Operation *taken = symbols.lookup("main"))
    if (failed(symbols.rename(taken, "original_main")))
      return makeError("its @main cannot be renamed");
  auto main = func::FuncOp::create(builder.getLoc(), "main",
                                   builder.getFunctionType({}, {}));
  symbols.insert(main);
  builder.setInsertionPointToEnd(main.addEntryBlock());

  SmallVector<Value> arguments;
  for (auto [number, type, port, array] : llvm::enumerate(
           function.getArgumentTypes(), signature.arguments, trial.arguments)) {
    if (trial.alias && trial.alias->first == number) {
      arguments.push_back(arguments[trial.alias->second]);
      continue;
    }
    RB_TRY_ASSIGN(arguments.emplace_back(),
                  makeArgument(type, port, array, trial.padding));
  }
  Operation *call =
      isa<func::FuncOp>(*function)
          ? func::CallOp::create(builder, cast<func::FuncOp>(*function),
                                 arguments)
                .getOperation()
          : LLVM::CallOp::create(builder, cast<LLVM::LLVMFuncOp>(*function),
                                 arguments);

  using Kind = Observation::Kind;
  const std::optional<Observation> &wrong = finding.expected;
  if (!wrong) {
    for (Value result : call->getResults())
      if (result.getType().isIntOrIndexOrFloat())
        printNumber(result);
  } else if (wrong->kind < Kind::Print) {
    Value value;
    size_t rank = wrong->value.shape.size();
    if (wrong->kind == Kind::Global) {
      auto global = symbols.lookup<memref::GlobalOp>(wrong->name.substr(1));
      if (!global)
        return makeError("{0} cannot be printed", wrong->name);
      value = memref::GetGlobalOp::create(builder, global.getType(),
                                          global.getName());
    } else if (wrong->kind == Kind::Result) {
      value = call->getResult(wrong->number);
      rank -= signature.results[wrong->number].cell.size();
    } else {
      value = arguments[wrong->number];
      rank -= signature.arguments[wrong->number].cell.size();
    }
    value = withRank(value, rank);
    if (finding.position)
      print(value,
            delinearize(*finding.position, computeStrides(wrong->value.shape)));
    else
      for (size_t axis = 0; axis < rank; ++axis)
        printNumber(linalg::createOrFoldDimOp(builder, builder.getLoc(), value,
                                              int64_t(axis)));
  }
  func::ReturnOp::create(builder);
  return Error::success();
}

Expected<OwningOpRef<ModuleOp>> trial::addMain(FunctionOpInterface function,
                                               const Signature &signature,
                                               const Trial &trial,
                                               const Finding &finding) {
  auto parent = dyn_cast<ModuleOp>(function->getParentOp());
  if (!parent)
    return makeError("it is in a '{0}'", function->getParentOp()->getName());
  for (StringRef dialect :
       {"arith", "complex", "func", "memref", "tensor", "vector"})
    function.getContext()->getOrLoadDialect(dialect);
  OwningOpRef<ModuleOp> module = parent.clone();
  RB_TRY(MainWriter(*module).write(
      module->lookupSymbol<FunctionOpInterface>(function.getName()), signature,
      trial, finding));
  return module;
}

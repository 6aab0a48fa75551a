//===- UOpDialect.cpp -----------------------------------------------------===//
//
// The dialect's registration, its view attribute and its constants.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Bounds.h"
#include "RewriteBench/Dialect/UOps.h"

#include "RewriteBench/Support/Limits.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::uop;

#include "RewriteBench/Dialect/UOpDialect.cpp.inc"
#include "RewriteBench/Dialect/UOpEnums.cpp.inc"
#include "RewriteBench/Dialect/UOpInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "RewriteBench/Dialect/UOpAttrs.cpp.inc"

void UOpDialect::initialize() {
  addAttributes<ViewAttr>();
  addOperations<
#define GET_OP_LIST
#include "RewriteBench/Dialect/UOpOps.cpp.inc"
      >();
  attachIntRangeInterface(*getContext());
}

Operation *UOpDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return ConstOp::create(builder, loc, type, cast<TypedAttr>(value));
}

LogicalResult UOpDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned,
                                                   NamedAttribute attribute) {
  if (attribute.getName() == inputNameAttr &&
      isa<StringAttr>(attribute.getValue()))
    return success();
  if (auto range = dyn_cast<DenseF64ArrayAttr>(attribute.getValue());
      attribute.getName() == inputRangeAttr && range && range.size() == 2 &&
      range[0] <= range[1] && std::abs(range[0]) + std::abs(range[1]) < 0x1p62)
    return success();
  return op->emitError()
         << "the only uop attributes of an argument are the string '"
         << inputNameAttr << "' and '" << inputRangeAttr
         << "', an array<f64: low, high>";
}

bool uop::holdsTf32(Value buffer) {
  auto argument = cast<BlockArgument>(buffer);
  return cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
             .getArgAttr(argument.getArgNumber(), tf32BufferAttr) != nullptr;
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static bool isSupportedShape(ArrayRef<int64_t> shape) {
  int64_t size = 1;
  for (int64_t extent : shape)
    if (extent < 0 ||
        llvm::MulOverflow(size, std::max<int64_t>(extent, 1), size))
      return false;
  return size < bench::elementLimit && int64_t(shape.size()) <= bench::maxRank;
}

bool uop::hasSupportedShape(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding() && isSupportedShape(tensor.getShape());
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.getLayout().isIdentity() &&
         !buffer.getMemorySpace() && isSupportedShape(buffer.getShape());
}

bool uop::isSupportedElement(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  if (!integer)
    return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
  if (llvm::is_contained({8U, 16U, 32U}, integer.getWidth()))
    return !integer.isSigned();
  return type.isSignlessInteger(1) || type.isSignlessInteger(64);
}

Type uop::getBoolLike(Type type) {
  Type i1 = IntegerType::get(type.getContext(), 1);
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.clone(i1) : i1;
}

//===----------------------------------------------------------------------===//
// ViewAttr
//===----------------------------------------------------------------------===//

static ParseResult parseIntegers(AsmParser &parser,
                                 SmallVectorImpl<int64_t> &values) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return parser.parseInteger(values.emplace_back());
  });
}

Attribute ViewAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape, strides, low, high;
  int64_t offset = 0;
  auto has = [&](StringRef keyword) {
    return succeeded(parser.parseOptionalKeyword(keyword));
  };
  if (parser.parseLess() || parseIntegers(parser, shape) ||
      parser.parseKeyword("strides") || parseIntegers(parser, strides) ||
      (has("offset") && parser.parseInteger(offset)))
    return {};
  if (!has("mask")) {
    low.assign(shape.size(), 0);
    high = shape;
  } else if (parseIntegers(parser, low) || parser.parseKeyword("to") ||
             parseIntegers(parser, high)) {
    return {};
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<ViewAttr>(loc, parser.getContext(), shape, strides,
                                     offset, low, high);
}

void ViewAttr::print(AsmPrinter &printer) const {
  raw_ostream &os = printer.getStream();
  os << '<' << llvm::interleaved_array(getShape()) << " strides "
     << llvm::interleaved_array(getStrides());
  if (getOffset() != 0)
    os << " offset " << getOffset();
  if (getHigh() != getShape() || llvm::sum_of(getLow()) != 0)
    os << " mask " << llvm::interleaved_array(getLow()) << " to "
       << llvm::interleaved_array(getHigh());
  os << '>';
}

LogicalResult ViewAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<int64_t> shape,
                               ArrayRef<int64_t> strides, int64_t,
                               ArrayRef<int64_t> low, ArrayRef<int64_t> high) {
  if (!llvm::all_equal({shape.size(), strides.size(), low.size(), high.size()}))
    return emitError() << "the shape, strides and mask differ in rank";
  if (!isSupportedShape(shape) || llvm::is_contained(shape, 0))
    return emitError()
           << "a view has between 1 and 2^56 elements, in up to 128 axes";
  for (auto [extent, from, to] : llvm::zip_equal(shape, low, high))
    if (from < 0 || from > to || to > extent)
      return emitError() << "the mask [" << from << ", " << to
                         << ") does not fit an axis of extent " << extent;
  return success();
}

ViewStack uop::toViews(ArrayAttr views) {
  ViewStack stack;
  stack.reserve(views.size());
  for (auto attr : views.getAsRange<ViewAttr>()) {
    View &view = stack.emplace_back();
    view.offset = attr.getOffset();
    for (auto [extent, stride, low, high] : llvm::zip_equal(
             attr.getShape(), attr.getStrides(), attr.getLow(), attr.getHigh()))
      view.axes.push_back({extent, stride, low, high});
  }
  return stack;
}

ArrayAttr uop::toAttr(MLIRContext *context, ArrayRef<View> views) {
  SmallVector<Attribute, 2> attrs;
  for (const View &view : views) {
    SmallVector<int64_t, 8> strides, low, high;
    for (const View::Axis &axis : view.axes) {
      strides.push_back(axis.stride);
      low.push_back(axis.low);
      high.push_back(axis.high);
    }
    attrs.push_back(
        ViewAttr::get(context, view.shape(), strides, view.offset, low, high));
  }
  return ArrayAttr::get(context, attrs);
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

TypedAttr uop::getUniformConstant(Value value) {
  auto constant = value.getDefiningOp<ConstOp>();
  if (!constant)
    return {};
  // `getValue` would look up the attribute's interface again.
  TypedAttr attr = constant.getProperties().value;
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attr);
  if (!dense)
    return attr;
  return dense.isSplat() ? cast<TypedAttr>(dense.getSplatValue<Attribute>())
                         : TypedAttr();
}

std::optional<int64_t> uop::getIntegerConstant(Value value) {
  auto integer = dyn_cast_if_present<IntegerAttr>(getUniformConstant(value));
  if (!integer)
    return std::nullopt;
  APInt bits = integer.getValue();
  // No unsigned type has 64 bits.
  return bits.getBitWidth() < 64 && integer.getType().isUnsignedInteger()
             ? int64_t(bits.getZExtValue())
             : bits.getSExtValue();
}

Value uop::createUniform(OpBuilder &builder, Location loc, Type type,
                         TypedAttr scalar) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    scalar = DenseElementsAttr::get(tensor, Attribute(scalar));
  return ConstOp::create(builder, loc, type, scalar);
}

static TypedAttr getNumberAttr(Type type, int64_t value) {
  if (isa<FloatType>(type))
    return FloatAttr::get(type, double(value));
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, APInt(64, value).trunc(width));
}

Value uop::createUniform(OpBuilder &builder, Location loc, Type type,
                         int64_t value) {
  return createUniform(builder, loc, type,
                       getNumberAttr(getElementTypeOrSelf(type), value));
}

TypedAttr uop::getReduceIdentity(ReduceKind kind, Type type) {
  if (kind == ReduceKind::Sum || kind == ReduceKind::Prod)
    return getNumberAttr(type, kind == ReduceKind::Prod ? 1 : 0);
  bool lowest = kind == ReduceKind::Max;
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type,
                          APFloat::getInf(real.getFloatSemantics(), lowest));
  if (type.isUnsignedInteger())
    return getNumberAttr(type, lowest ? 0 : -1);
  unsigned width = type.getIntOrFloatBitWidth();
  return getNumberAttr(type,
                       lowest ? llvm::minIntN(width) : llvm::maxIntN(width));
}

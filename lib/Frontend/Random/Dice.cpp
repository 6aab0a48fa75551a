#include "RewriteBench/Frontend/Dice.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

#include <cmath>

using namespace mlir;
using namespace mlir::bench;

unsigned bench::bitWidthOf(Type scalar) {
  return scalar.isIndex() ? IndexType::kInternalStorageBitWidth
                          : scalar.getIntOrFloatBitWidth();
}

static APInt wrapTo(unsigned width, int64_t number) {
  return APInt(64, number, /*isSigned=*/true).sextOrTrunc(width);
}

TypedAttr bench::splatOf(Type type, double number) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return DenseElementsAttr::get(shaped,
                                  splatOf(shaped.getElementType(), number));
  if (isa<FloatType>(type))
    return FloatAttr::get(type, number);
  return IntegerAttr::get(type, wrapTo(bitWidthOf(type), std::llround(number)));
}

SmallVector<int64_t> Dice::permutation(int64_t size) {
  SmallVector<int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order);
  return order;
}

SmallVector<int64_t> Dice::factorize(int64_t elements, int64_t rank) {
  SmallVector<int64_t> shape(rank, 1);
  for (int64_t factor = 2; elements > 1; ++factor)
    for (; elements % factor == 0; elements /= factor)
      shape[between(0, rank - 1)] *= factor;
  return shape;
}

APInt Dice::integer(unsigned width) {
  switch (between(0, 11)) {
  case 0:
    return APInt::getSignedMinValue(width) + uint64_t(oneIn(4));
  case 1:
    return APInt::getSignedMaxValue(width) - uint64_t(oneIn(4));
  case 2:
  case 3: {
    APInt power = APInt::getOneBitSet(width, between(0, width - 1));
    return pick<APInt>({power, power - 1, -power});
  }
  case 4:
    return wrapTo(width, pick<int64_t>({127, 128, 255, 256, -128, 65535}));
  case 5:
  case 6:
  case 7:
    return wrapTo(width, between(-9, 17));
  default:
    return wrapTo(width, pick<int64_t>({0, 0, 1, 1, -1, -1, 2, 2, -2, 3, 4}));
  }
}

APFloat Dice::real(const llvm::fltSemantics &semantics) {
  if (oneIn(12)) {
    bool isNegative = oneIn(2);
    return pick<APFloat>({APFloat::getLargest(semantics, isNegative),
                          APFloat::getSmallest(semantics, isNegative)});
  }
  APFloat number(
      oneIn(8) ? pick<double>({HUGE_VAL, -HUGE_VAL, NAN, 0.1, 16777217, 1e10})
               : pick<double>({0.0, -0.0, 0.0, -0.0, 1, 1, -1, 2, -2, 3, 0.5,
                               -0.5, 0.75, 1.5, 2.5, -2.5, 8, 255}));
  bool losesInfo = false;
  number.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return number;
}

TypedAttr Dice::constant(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type)) {
    SmallVector<Attribute> elements(oneIn(2) ? 1 : shaped.getNumElements());
    for (Attribute &element : elements)
      element = constant(shaped.getElementType());
    return DenseElementsAttr::get(shaped, elements);
  }
  if (auto floats = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, real(floats.getFloatSemantics()));
  return IntegerAttr::get(type, integer(bitWidthOf(type)));
}

#include "Values.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

Constants Constants::of(Operation *module) {
  constexpr size_t mostOfEach = 512, mostInOneArray = 32;
  llvm::SetVector<APInt> integers;
  llvm::SetVector<APInt> reals;
  auto addInteger = [&](const APInt &value) {
    if (integers.size() < mostOfEach && value.getBitWidth() > 1)
      integers.insert(value.sext(std::max(value.getBitWidth(), 64U)));
  };
  auto addExtent = [&](int64_t value) {
    if (ShapedType::isStatic(value))
      addInteger(APInt(64, value));
  };
  auto addReal = [&](const APFloat &value) {
    if (reals.size() < mostOfEach)
      reals.insert(APInt::doubleToBits(
          Element{0, &value.getSemantics()}.real(value.bitcastToAPInt())));
  };
  auto addTerms = [&](ArrayRef<AffineExpr> expressions) {
    for (AffineExpr expression : expressions)
      expression.walk([&](AffineExpr term) {
        if (auto constant = dyn_cast<AffineConstantExpr>(term))
          addExtent(constant.getValue());
      });
  };
  AttrTypeWalker walker;
  walker.addWalk([&](IntegerAttr value) { addInteger(value.getValue()); });
  walker.addWalk([&](FloatAttr value) { addReal(value.getValue()); });
  walker.addWalk(
      [&](AffineMapAttr map) { addTerms(map.getValue().getResults()); });
  walker.addWalk(
      [&](IntegerSetAttr set) { addTerms(set.getValue().getConstraints()); });
  walker.addWalk([&](DenseI64ArrayAttr values) {
    llvm::for_each(values.asArrayRef(), addExtent);
  });
  walker.addWalk([&](DenseElementsAttr values) {
    auto count = std::min<int64_t>(values.size(), mostInOneArray);
    if (isa<FloatType>(values.getElementType()))
      std::for_each_n(values.value_begin<APFloat>(), count, addReal);
    else if (values.getElementType().isIntOrIndex())
      std::for_each_n(values.value_begin<APInt>(), count, addInteger);
  });
  walker.addWalk([&](ShapedType type) {
    if (type.hasRank())
      llvm::for_each(type.getShape(), addExtent);
  });
  module->walk([&](Operation *op) {
    walker.walk(op->getAttrDictionary());
    for (Type type : op->getResultTypes())
      walker.walk(type);
  });
  Constants constants{{integers.begin(), integers.end()}};
  for (const APInt &bits : reals)
    constants.reals.push_back(bits.bitsToDouble());
  return constants;
}

static APInt wrapped(unsigned bits, int64_t value) {
  return APInt(64, value).sextOrTrunc(bits);
}

static APInt drawBits(unsigned bits, Random &random) {
  SmallVector<uint64_t, 2> words(llvm::divideCeil(bits, 64));
  for (uint64_t &word : words)
    word = random.next();
  return {bits, words};
}

APInt trial::cornerValue(Element element, uint64_t number) {
  number %= cornerCount;
  if (element.isFloat()) {
    if (number == 9)
      return APFloat::getLargest(*element.semantics).bitcastToAPInt();
    if (number == 10)
      return APFloat::getSmallest(*element.semantics).bitcastToAPInt();
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return element.round(std::array<double, 9>{
        0.0, -0.0, 1, -1, infinity, -infinity, NAN, 0.5, -2.5}[number]);
  }
  unsigned bits = element.bits;
  if (number >= 7)
    return (number % 2 ? APInt::getSignedMinValue(bits) + (number > 8)
                       : APInt::getSignedMaxValue(bits) - (number > 8));
  return wrapped(bits,
                 std::array<int64_t, 7>{0, 1, -1, 2, -2, 3, bits - 1}[number]);
}

static APInt drawInteger(Style style, const Port &port,
                         const Constants &constants, Random &random) {
  unsigned bits = port.element.bits;
  if (bits == 1)
    return {1, random.oneIn(2)};
  auto near = [&](APInt value) {
    if (random.oneIn(4))
      value.negate();
    return random.oneIn(2) ? value
                           : value + wrapped(bits, random.between(-1, 1));
  };
  switch (style) {
  case Style::Plain:
    return wrapped(bits,
                   port.isIndex ? random.between(0, 2) : random.between(1, 7));
  case Style::Signed:
    return wrapped(bits, random.between(-9, 9));
  case Style::Whole:
    return wrapped(bits, random.between(0, random.oneIn(2) ? 8 : 70));
  case Style::Wide:
    return drawBits(bits, random)
        .ashr(random.oneIn(3) ? 0 : random.between(0, bits - 1));
  case Style::Constant:
    if (!constants.integers.empty()) {
      auto pick = [&] {
        return random.among(constants.integers).sextOrTrunc(bits);
      };
      // A comparison often comes after a sum or a product with another one.
      APInt value = pick();
      switch (random.between(0, 11)) {
      case 0:
        return near(value + pick());
      case 1:
        return near(value - pick());
      case 2:
        return near(value * wrapped(bits, random.between(2, 5)));
      case 3:
        return near(APInt::getSignedMaxValue(bits) - value);
      default:
        return near(value);
      }
    }
    [[fallthrough]];
  case Style::Edge:
    if (random.oneIn(3))
      return cornerValue(port.element, random.next());
    int64_t power = random.oneIn(2)
                        ? random.among(std::array{7, 8, 15, 16, 24, 31, 32})
                        : random.between(0, bits - 1);
    return near(APInt::getOneBitSet(bits, power % bits));
  }
  llvm_unreachable("unknown style");
}

static APInt drawReal(Style style, Element element, const Constants &constants,
                      Random &random) {
  auto near = [&](double centre) {
    APInt bits = element.round(random.oneIn(3) ? -centre : centre);
    APFloat value(*element.semantics, bits);
    if (random.oneIn(2) && value.isFinite() && element.bits >= 16)
      value.next(/*nextDown=*/random.oneIn(2));
    return value.bitcastToAPInt();
  };
  switch (style) {
  case Style::Plain:
    return element.round(1 - random.fraction());
  case Style::Signed:
    return element.round(2 * random.fraction() - 1);
  case Style::Whole:
    return element.round(double(random.between(-9, 9)) / 2);
  case Style::Wide: {
    int least = APFloat::semanticsMinExponent(*element.semantics),
        most = APFloat::semanticsMaxExponent(*element.semantics);
    return near(std::ldexp(1 + random.fraction(),
                           int(random.oneIn(3) ? random.between(least - 8, most)
                                               : random.between(-8, 8))));
  }
  case Style::Constant:
    if (!constants.reals.empty())
      return near(random.among(constants.reals) +
                  (random.oneIn(4) ? double(random.between(-2, 2)) / 2 : -0.0));
    [[fallthrough]];
  case Style::Edge:
    if (random.oneIn(2))
      return near(element.real(cornerValue(element, random.next())));
    return near(std::ldexp(
        1, random.among(std::array{-126, -24, -14, -1, 7, 8, 15, 16, 23, 24, 31,
                                   32, 52, 53, 63, 64, 127})));
  }
  llvm_unreachable("unknown style");
}

APInt trial::drawValue(Style style, const Port &port,
                       const Constants &constants, Random &random) {
  return port.element.isFloat()
             ? drawReal(style, port.element, constants, random)
             : drawInteger(style, port, constants, random);
}

void trial::fillPlainly(Array &array, Random &random) {
  Port port{.element = array.element};
  Constants none;
  for (int64_t i = 0; i < array.size(); ++i)
    array.set(i,
              drawValue(port.element.isFloat() ? Style::Signed : Style::Plain,
                        port, none, random));
}

//===- ArithRecipes.cpp ---------------------------------------------------===//
//
// Random ops of arith, math and index, on scalars, vectors and tensors.
//
// The sign and the payload of a computed NaN are unspecified, so no recipe
// reads the bits of a computed float.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

static unsigned elementWidth(Type type) {
  return bitWidthOf(getElementTypeOrSelf(type));
}

static bool holdsIndices(Type type) {
  return getElementTypeOrSelf(type).isIndex();
}

static bool holdsBools(Type type) {
  return getElementTypeOrSelf(type).isInteger(1);
}

/// Upstream cannot lower some ops on a vector with several axes.
static bool isNestedVector(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getRank() > 1;
}

static const char *overflowFlags(Writer &w) {
  return w.oneIn(8) ? w.pick({"overflow<nsw>", "overflow<nsw>", "overflow<nuw>",
                              "overflow<nsw, nuw>"})
                    : "";
}

static const char *fastMathFlags(Writer &w) {
  return w.oneIn(12) ? w.pick({"fastmath<nnan>", "fastmath<nnan, ninf>",
                               "fastmath<nsz>", "fastmath<contract>",
                               "fastmath<reassoc>", "fastmath<fast>"})
                     : "";
}

/// Two operands, of which either may be the constant.
static Terms twoOperands(Writer &w, Type type) {
  Terms operands{w.make(type)};
  operands.push_back(w.partner(operands.front()));
  if (w.oneIn(4))
    std::swap(operands[0], operands[1]);
  return operands;
}

/// Seldom zero.
static Term someDivisor(Writer &w, Type type) {
  if (w.oneIn(2)) {
    TypedAttr scalar = w.constant(getElementTypeOrSelf(type));
    if (cast<IntegerAttr>(scalar).getValue().isZero())
      return w.literal(type, -1);
    auto shaped = dyn_cast<ShapedType>(type);
    return w.literal(shaped ? DenseElementsAttr::get(shaped, scalar) : scalar);
  }
  Term divisor = w.make(type);
  if (!isa<ShapedType>(type) && elementWidth(type) >= 8 && w.oneIn(3))
    return divisor;
  return w.op(type, "arith.ori $0, $1 : $T", {divisor, w.literal(type, 1)});
}

/// Less than the width.
static Term someShift(Writer &w, Type type) {
  int64_t width = elementWidth(type);
  if (width < 3 || !w.oneIn(3))
    return w.literal(type, w.pick({width - 1, w.between(0, width - 1),
                                   w.between(0, 3) % width}));
  return w.op(type, "arith.remui $0, $1 : $T",
              {w.make(type), w.literal(type, width)});
}

const char *gen::pickCombiner(Writer &w, Type type) {
  if (holdsFloats(type))
    return w.pick({"addf", "addf", "subf", "mulf", "maximumf"});
  return w.pick({"addi", "addi", "addi", "subi", "muli", "xori", "maxsi"});
}

Term gen::convert(Writer &w, const Term &from, Type to) {
  auto write = [&](const char *name, const char *flags = "") {
    return w.op(to, "arith.$0 $1 $2 : #1 to $T", {name, from, flags});
  };
  auto through = [&](Type element) {
    return convert(w, convert(w, from, like(to, element)), to);
  };
  if (from.type == to)
    return from;
  bool widens = elementWidth(from.type) < elementWidth(to);
  if (holdsIndices(from.type) || holdsIndices(to))
    return holdsFloats(from.type) || holdsFloats(to)
               ? through(w.types.getI32Type())
               : write(w.pick({"index_cast", "index_castui"}));
  if (holdsFloats(from.type) && holdsFloats(to))
    return elementWidth(from.type) == elementWidth(to)
               ? through(w.types.getF32Type())
               : write(widens ? "extf" : "truncf");
  if (holdsFloats(from.type))
    return write(w.pick({"fptosi", "fptosi", "fptoui"}));
  if (holdsFloats(to))
    return write(w.pick({"sitofp", "uitofp"}));
  return widens ? write(w.pick({"extsi", "extui"}))
                : write("trunci", w.oneIn(2) ? overflowFlags(w) : "");
}

//===----------------------------------------------------------------------===//
// arith
//===----------------------------------------------------------------------===//

static MaybeTerm arithmetic(Writer &w, Type type) {
  if (!holdsFloats(type))
    return w.op(type, "arith.$0 $1 $2 : $T",
                {w.pickOp({"addi", "subi", "muli"}), twoOperands(w, type),
                 overflowFlags(w)});
  if (w.oneIn(8))
    return w.op(type, "arith.negf $0 : $T", {w.make(type)});
  return w.op(type, "arith.$0 $1 $2 : $T",
              {w.pickOp({"addf", "addf", "subf", "mulf", "mulf", "divf"}),
               twoOperands(w, type), fastMathFlags(w)});
}

static MaybeTerm bitwise(Writer &w, Type type) {
  if (holdsFloats(type))
    return {};
  return w.op(type, "arith.$0 $1 : $T",
              {w.pickOp({"andi", "ori", "xori"}), twoOperands(w, type)});
}

static MaybeTerm extremum(Writer &w, Type type) {
  return w.op(type, "arith.$0 $1 : $T",
              {holdsFloats(type)
                   ? w.pickOp({"maximumf", "minimumf", "maxnumf", "minnumf"})
                   : w.pickOp({"maxsi", "minsi", "maxui", "minui"}),
               twoOperands(w, type)});
}

static MaybeTerm division(Writer &w, Type type) {
  if (holdsFloats(type) || holdsBools(type))
    return {};
  return w.op(type, "arith.$0 $1, $2 : $T",
              {w.pickOp({"divsi", "divui", "remsi", "remui", "ceildivsi",
                         "ceildivui", "floordivsi"}),
               w.make(type), someDivisor(w, type)});
}

static MaybeTerm shift(Writer &w, Type type) {
  if (holdsFloats(type))
    return {};
  StringRef name = w.pickOp({"shli", "shrsi", "shrui"});
  return w.op(type, "arith.$0 $1, $2 $3 : $T",
              {name.str(), w.make(type), someShift(w, type),
               name == "shli" ? overflowFlags(w) : ""});
}

static MaybeTerm comparison(Writer &w, Type type) {
  if (!holdsBools(type))
    return {};
  Type compared = like(type, w.someScalar());
  if (holdsFloats(compared))
    return w.op(type, "arith.cmpf $0, $1 : $2",
                {w.pick({"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq",
                         "ugt", "uge", "ult", "ule", "une", "uno"}),
                 twoOperands(w, compared), compared});
  return w.op(type, "arith.cmpi $0, $1 : $2",
              {w.pick({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule",
                       "ugt", "uge"}),
               twoOperands(w, compared), compared});
}

static MaybeTerm selection(Writer &w, Type type) {
  Type bools = like(type, w.types.getI1Type());
  Terms operands = twoOperands(w, type);
  // A minimum or a maximum, spelled out.
  Term condition =
      w.oneIn(3)
          ? w.op(bools, "arith.$0, $1 : $2",
                 {holdsFloats(type)
                      ? w.pick({"cmpf olt", "cmpf oeq", "cmpf ugt"})
                      : w.pick({"cmpi eq", "cmpi ne", "cmpi slt", "cmpi ugt"}),
                  operands, type})
          : w.make(w.oneIn(3) ? w.types.getI1Type() : bools);
  return w.op(type, "arith.select $0, $1 : #0, $T", {condition, operands});
}

/// One cast, or a chain that often ends in the type where it began.
static MaybeTerm casts(Writer &w, Type type) {
  auto someType = [&] {
    return like(type, holdsFloats(type) != w.oneIn(6) ? w.someFloat()
                                                      : w.someInteger());
  };
  Type last = someType();
  if (last == type)
    return {};
  Type first = w.pick({last, last, last, type, someType()});
  return convert(w, convert(w, w.make(first), last), type);
}

static MaybeTerm extended(Writer &w, Type type) {
  if (holdsFloats(type) || holdsIndices(type) || isa<TensorType>(type) ||
      isNestedVector(type))
    return {};
  if (holdsBools(type)) {
    Type sum = like(type, w.types.getIntegerType(w.pick({8, 32})));
    return w.ops({sum, type}, "arith.addui_extended $0 : $T",
                 {twoOperands(w, sum)})[1];
  }
  return w.pickFrom(w.ops({type, type}, "arith.$0 $1 : $2",
                          {w.pick({"mulsi_extended", "mului_extended"}),
                           twoOperands(w, type), type}));
}

ArrayRef<Recipe> gen::arithRecipes() {
  constexpr Theme theme = Theme::Arith;
  static constexpr std::array<Recipe, 9> recipes{{{theme, 5, arithmetic},
                                                  {theme, 2, bitwise},
                                                  {theme, 2, extremum},
                                                  {theme, 3, division},
                                                  {theme, 2, shift},
                                                  {theme, 20, comparison},
                                                  {theme, 2, selection},
                                                  {theme, 4, casts},
                                                  {theme, 1, extended}}};
  return recipes;
}

//===----------------------------------------------------------------------===//
// math
//===----------------------------------------------------------------------===//

static MaybeTerm exactMath(Writer &w, Type type) {
  if (holdsIndices(type) || (!holdsFloats(type) && isNestedVector(type)))
    return {};
  return w.op(type, "math.$0 $1 : $T",
              {holdsFloats(type) ? w.pickOp({"absf", "ceil", "floor", "round",
                                             "roundeven", "trunc", "sqrt"})
                                 : w.pickOp({"absi", "ctlz", "cttz", "ctpop"}),
               w.make(type)});
}

static MaybeTerm transcendental(Writer &w, Type type) {
  if (!holdsFloats(type))
    return {};
  return w.op(
      type, "math.$0 $1 : $T",
      {w.pickOp({"exp",   "exp2", "expm1", "log",   "log2",  "log10", "log1p",
                 "rsqrt", "cbrt", "sin",   "cos",   "tan",   "atan",  "sinh",
                 "cosh",  "tanh", "asinh", "acosh", "atanh", "erf"}),
       w.make(type)});
}

static MaybeTerm power(Writer &w, Type type) {
  if (!holdsFloats(type))
    return {};
  if (w.oneIn(3))
    return w.op(type, "math.fpowi $0, $1 : #0, #1",
                {w.make(type), w.literal(like(type, w.types.getI32Type()),
                                         w.between(-3, 4))});
  return w.op(type, "math.powf $0 : $T", {twoOperands(w, type)});
}

static MaybeTerm mathOfSeveral(Writer &w, Type type) {
  if (!holdsFloats(type))
    return {};
  if (w.oneIn(2))
    return w.op(type, "math.fma $0 : $T", {w.make(type, 3)});
  return w.op(type, "math.copysign $0, $1 : $T",
              {w.make(type),
               w.oneIn(2) ? w.argument(type) : w.literal(w.constant(type))});
}

static MaybeTerm classification(Writer &w, Type type) {
  if (!holdsBools(type) || isNestedVector(type))
    return {};
  return w.op(
      type, "math.$0 $1 : #1",
      {w.pick({"isnan", "isfinite"}), w.make(like(type, w.someFloat()))});
}

ArrayRef<Recipe> gen::mathRecipes() {
  constexpr Theme theme = Theme::Math;
  static constexpr std::array<Recipe, 5> recipes{{{theme, 4, exactMath},
                                                  {theme, 2, transcendental},
                                                  {theme, 1, power},
                                                  {theme, 1, mathOfSeveral},
                                                  {theme, 2, classification}}};
  return recipes;
}

//===----------------------------------------------------------------------===//
// index
//===----------------------------------------------------------------------===//

static MaybeTerm indexArithmetic(Writer &w, Type type) {
  if (!type.isIndex())
    return {};
  return w.op(type, "index.$0 $1",
              {w.pickOp({"add", "add", "sub", "mul", "maxs", "maxu", "mins",
                         "minu", "and", "or", "xor"}),
               twoOperands(w, type)});
}

static MaybeTerm indexDivision(Writer &w, Type type) {
  if (!type.isIndex())
    return {};
  if (w.oneIn(3))
    return w.op(
        type, "index.$0 $1, $2",
        {w.pickOp({"shl", "shrs", "shru"}), w.make(type), someShift(w, type)});
  return w.op(type, "index.$0 $1, $2",
              {w.pickOp({"divs", "divu", "ceildivs", "ceildivu", "floordivs",
                         "rems", "remu"}),
               w.make(type), someDivisor(w, type)});
}

static MaybeTerm indexComparison(Writer &w, Type type) {
  if (!type.isInteger(1))
    return {};
  return w.op(type, "index.cmp $0($1)",
              {w.pick({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule",
                       "ugt", "uge"}),
               twoOperands(w, w.types.getIndexType())});
}

static MaybeTerm indexCast(Writer &w, Type type) {
  Type from = type.isIndex() ? w.someInteger() : w.types.getIndexType();
  if (!type.isIntOrIndex() || from == type)
    return {};
  return w.op(type, "index.$0 $1 : #1 to $T",
              {w.pick({"casts", "castu"}), w.make(from)});
}

ArrayRef<Recipe> gen::indexRecipes() {
  constexpr Theme theme = Theme::Index;
  static constexpr std::array<Recipe, 4> recipes{{{theme, 4, indexArithmetic},
                                                  {theme, 3, indexDivision},
                                                  {theme, 10, indexComparison},
                                                  {theme, 1, indexCast}}};
  return recipes;
}

//===- FloatInstructions.cpp ----------------------------------------------===//
//
// Arithmetic on floats, comparisons and conversions.
//
// Narrow floats are computed in f64, which is wide enough that rounding the
// result again changes nothing. An `.approx` instruction is rounded correctly,
// which is within what the manual allows.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"
#include "Floats.h"

#include "llvm/ADT/APFloat.h"

#include <cfenv>
#include <cmath>

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::RoundingMode;
using llvm::StringRef;

/// In the order of the modifiers that name them.
static constexpr std::array roundings{
    RoundingMode::NearestTiesToEven, RoundingMode::TowardZero,
    RoundingMode::TowardNegative, RoundingMode::TowardPositive,
    RoundingMode::NearestTiesToAway};

namespace {
/// A float type, with the modifiers that say how it is read and written.
struct Format {
  static Format take(Decoder &d) {
    return {d.takeType(),
            roundings[d.takeAny({"rn", "rz", "rm", "rp", "rna"}).value_or(0)],
            d.take("ftz"), d.take("sat")};
  }

  double decode(uint64_t bits) const {
    double value = decodeFloatBits(bits, type);
    return flushes ? flushSubnormal(value, type) : value;
  }
  uint64_t encode(double value) const {
    if (saturates)
      value = value > 0 ? std::min(value, 1.0) : 0;
    uint64_t bits = encodeFloatBits(value, type, rounding);
    return flushes ? encodeFloatBits(decode(bits), type, rounding) : bits;
  }

  Type type;
  RoundingMode rounding = RoundingMode::NearestTiesToEven;
  bool flushes = false, saturates = false;
};

using Formula = double (*)(double, double, double);
} // namespace

/// Runs `effect` with the host's arithmetic rounding as `rounding` says.
static Effect withRounding(RoundingMode rounding, Effect effect) {
  if (rounding == RoundingMode::NearestTiesToEven)
    return effect;
  int mode = rounding == RoundingMode::TowardNegative ? FE_DOWNWARD : FE_UPWARD;
  if (rounding == RoundingMode::TowardZero)
    mode = FE_TOWARDZERO;
  return [mode, effect = std::move(effect)](Warp &warp) {
    std::fesetround(mode);
    effect(warp);
    std::fesetround(FE_TONEAREST);
  };
}

static double minimum(double a, double b, double) {
  if (a == b)
    return std::signbit(a) ? a : b;
  return std::fmin(a, b);
}

static double maximum(double a, double b, double) {
  return -minimum(-a, -b, 0);
}

template <Formula Choose>
static double keepingNaN(double a, double b, double) {
  return std::isunordered(a, b) ? NAN : Choose(a, b, 0);
}

/// An opcode's operation and how many operands it has, or null.
static std::pair<Formula, size_t> findOperation(Decoder &d, Type type) {
  using D = double;
  if (d.opcode == "min")
    return {d.take("NaN") ? keepingNaN<minimum> : minimum, 2};
  if (d.opcode == "max")
    return {d.take("NaN") ? keepingNaN<maximum> : maximum, 2};
  if (d.opcode == "fma" && type == Type{Type::Kind::Float})
    return {[](D a, D b, D c) -> D {
              return std::fma(float(a), float(b), float(c));
            },
            3};
  static const llvm::StringMap<std::pair<Formula, size_t>> operations{
      {"add", {[](D a, D b, D) { return a + b; }, 2}},
      {"sub", {[](D a, D b, D) { return a - b; }, 2}},
      {"mul", {[](D a, D b, D) { return a * b; }, 2}},
      {"div", {[](D a, D b, D) { return a / b; }, 2}},
      {"fma", {[](D a, D b, D c) { return std::fma(a, b, c); }, 3}},
      {"copysign", {[](D a, D b, D) { return std::copysign(b, a); }, 2}},
      {"neg", {[](D a, D, D) { return -a; }, 1}},
      {"abs", {[](D a, D, D) { return std::abs(a); }, 1}},
      {"rcp", {[](D a, D, D) { return 1 / a; }, 1}},
      {"sqrt", {[](D a, D, D) { return std::sqrt(a); }, 1}},
      {"rsqrt", {[](D a, D, D) { return 1 / std::sqrt(a); }, 1}},
      {"ex2", {[](D a, D, D) { return std::exp2(a); }, 1}},
      {"lg2", {[](D a, D, D) { return std::log2(a); }, 1}},
      {"sin", {[](D a, D, D) { return std::sin(a); }, 1}},
      {"cos", {[](D a, D, D) { return std::cos(a); }, 1}},
      {"tanh", {[](D a, D, D) { return std::tanh(a); }, 1}}};
  return operations.lookup(d.opcode);
}

Effect sim::decodeFloat(Decoder &d) {
  Format format = Format::take(d);
  Type type = format.type;
  auto [operation, count] = findOperation(d, type);
  if (!operation || format.rounding == RoundingMode::NearestTiesToAway)
    return nullptr;
  d.takeAny({"approx", "full"});
  Register result = d.result(type), a = d.source(type),
           b = count > 1 ? d.source(type) : a,
           c = count > 2 ? d.source(type) : a;
  if (d.instruction.name == "fma.rn.f32")
    return [=](Warp &warp) {
      warp.write(result,
                 fusedMultiplyAdd(warp.read<float>(a), warp.read<float>(b),
                                  warp.read<float>(c)));
    };
  auto one = [format, operation](uint64_t x, uint64_t y, uint64_t z) {
    return format.encode(
        operation(format.decode(x), format.decode(y), format.decode(z)));
  };
  auto all = [=](uint64_t x, uint64_t y, uint64_t z) {
    return one(x, y, z) |
           (type.isPair ? one(x >> 16, y >> 16, z >> 16) << 16 : 0);
  };
  return withRounding(format.rounding,
                      lanewise<uint64_t>(result, all, a, b, c));
}

//===----------------------------------------------------------------------===//
// Comparisons
//===----------------------------------------------------------------------===//

/// A comparison is the set of these for which it holds.
enum Relation : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <typename T>
static uint32_t relate(T a, T b) {
  if (a == b)
    return Equal;
  if (a < b)
    return Less;
  return a > b ? Greater : Unordered;
}

static Effect decodeTest(Decoder &d) {
  std::optional<size_t> test = d.takeAny({"finite", "infinite"});
  Format format{d.takeType()};
  Register result = d.result(predicate);
  return !test ? d.refuse()
               : lanewise<uint64_t>(
                     result,
                     [format, wantsFinite = test == 0](uint64_t bits) {
                       double value = format.decode(bits);
                       return wantsFinite ? std::isfinite(value)
                                          : std::isinf(value);
                     },
                     d.source(format.type));
}

Effect sim::decodeComparison(Decoder &d) {
  if (d.opcode == "testp")
    return decodeTest(d);
  if (d.opcode != "setp")
    return nullptr;
  // The position of a name, plus one, is its set of relations.
  std::optional<size_t> position =
      d.takeAny({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ",
                 "leu", "gtu", "neu", "geu"});
  if (!position)
    return d.refuse();
  auto holds = uint32_t(*position + 1);
  Format format{.type = d.takeType(), .flushes = d.take("ftz")};
  Register result = d.result(predicate);
  std::optional<Register> second =
      format.type.isPair ? d.secondResult() : std::nullopt;
  Register a = d.source(format.type), b = d.source(format.type);
  if (!format.type.isFloat())
    return forIntegerType(d, format.type, [&]<typename T>(T) {
      return lanewise<T>(
          result,
          [holds](T x, T y) { return uint32_t((relate(x, y) & holds) != 0); },
          a, b);
    });
  auto compare = [&](Register to, unsigned shift) {
    return lanewise<uint64_t>(
        to,
        [=](uint64_t x, uint64_t y) {
          return (relate(format.decode(x >> shift), format.decode(y >> shift)) &
                  holds) != 0;
        },
        a, b);
  };
  if (!second)
    return compare(result, 0);
  return [low = compare(result, 0), high = compare(*second, 16)](Warp &warp) {
    low(warp);
    high(warp);
  };
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

static double roundToIntegral(double value, RoundingMode rounding) {
  llvm::APFloat rounded(value);
  rounded.roundToIntegral(rounding);
  return rounded.convertToDouble();
}

/// `value` is integral, and is clamped to the range of `to`.
static uint64_t saturate(double value, Type from, Type to) {
  if (std::isnan(value))
    return from.bits == 64 || to.bits == 64 ? uint64_t(1) << (to.bits - 1) : 0;
  double limit = std::ldexp(1, int(to.bits) - (to.isSigned() ? 1 : 0));
  if (value >= limit)
    return to.isSigned() ? llvm::maxIntN(to.bits) : llvm::maxUIntN(to.bits);
  return to.isSigned() ? uint64_t(int64_t(std::max(value, -limit)))
                       : uint64_t(std::max(value, 0.0));
}

/// An f64 that rounds to any narrower float as the integer itself would.
static double widenInteger(uint64_t value, Type from, const Format &to) {
  bool isNegative = from.isSigned() && int64_t(value) < 0;
  uint64_t size = isNegative ? -value : value;
  if (to.type.bits < 64 && size >> 53 != 0 && size % 2048 != 0)
    size = size / 2048 * 2048 | 2048;
  return isNegative ? double(int64_t(-size)) : double(size);
}

Effect sim::decodeConversion(Decoder &d) {
  if (d.opcode != "cvt")
    return nullptr;
  std::optional<size_t> integral = d.takeAny({"rni", "rzi", "rmi", "rpi"});
  Format to = Format::take(d), from{d.takeType()};
  // `.ftz` applies only to an f32.
  from.flushes = to.flushes && from.type.bits == 32;
  to.flushes &= to.type.bits == 32;
  Register result = d.result(to.type, Decoder::Width::AtLeast),
           source = d.source(from.type, Decoder::Width::AtLeast);
  if (!from.type.isFloat() && !to.type.isFloat())
    return to.saturates ? d.refuse()
                        : lanewise<uint64_t>(
                              result,
                              [=](uint64_t bits) {
                                return extend(extend(bits, from.type), to.type);
                              },
                              source);
  if (!from.type.isFloat())
    return withRounding(to.rounding,
                        lanewise<uint64_t>(
                            result,
                            [=](uint64_t bits) {
                              return to.encode(widenInteger(
                                  extend(bits, from.type), from.type, to));
                            },
                            source));
  if (!to.type.isFloat() && !integral)
    return d.refuse();
  auto convert = [=](uint64_t bits) {
    double value = from.decode(bits);
    if (integral)
      value = roundToIntegral(value, roundings[*integral]);
    return to.type.isFloat()
               ? to.encode(value)
               : extend(saturate(value, from.type, to.type), to.type);
  };
  if (!to.type.isPair)
    return lanewise<uint64_t>(result, convert, source);
  return lanewise<uint64_t>(
      result,
      [=](uint64_t high, uint64_t low) {
        return convert(high) << 16 | convert(low);
      },
      source, d.source(from.type));
}

//===----------------------------------------------------------------------===//
// Math functions
//===----------------------------------------------------------------------===//

Effect sim::findMathFunction(StringRef name, const Module &module,
                             const Function &function) {
  using D = double;
  static const llvm::StringMap<Formula> operations{
      {"__nv_exp", [](D a, D, D) { return std::exp(a); }},
      {"__nv_log", [](D a, D, D) { return std::log(a); }},
      {"__nv_erf", [](D a, D, D) { return std::erf(a); }},
      {"__nv_tanh", [](D a, D, D) { return std::tanh(a); }},
      {"__nv_sin", [](D a, D, D) { return std::sin(a); }},
      {"__nv_cos", [](D a, D, D) { return std::cos(a); }},
      {"__nv_pow", [](D a, D b, D) { return std::pow(a, b); }},
      {"__nv_fmod", [](D a, D b, D) { return std::fmod(a, b); }}};
  if (function.results.size() != 1 || function.parameters.empty())
    return nullptr;
  Variable result = module.variables[function.results.front()];
  bool isSingle = result.size == 4;
  Formula operation = operations.lookup(name.drop_back(isSingle ? 1 : 0));
  if (!operation || (!isSingle && result.size != 8))
    return nullptr;
  std::array addresses{module.variables[function.parameters.front()].address,
                       module.variables[function.parameters.back()].address};
  Format format{{Type::Kind::Float, isSingle ? 32U : 64U}};
  return [=](Warp &warp) {
    warp.forEachActive([&](unsigned lane) {
      std::array<uint64_t, 2> operands{};
      for (auto [operand, address] : llvm::zip_equal(operands, addresses))
        if (char *data = warp.access(Space::Local, address, result.size,
                                     Access::Read, lane))
          std::memcpy(&operand, data, result.size);
      uint64_t bits = format.encode(
          operation(format.decode(operands[0]), format.decode(operands[1]), 0));
      warp.locals[lane].assign(result, &bits);
    });
  };
}

//===- IntegerInstructions.cpp --------------------------------------------===//
//
// Arithmetic on integers, operations on bits, and moves.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::SmallVector;

template <typename T>
static constexpr unsigned bitsOf = 8 * sizeof(T);

/// An operation on `Count` operands that gives the same bits for any sign.
template <size_t Count, typename Operation>
static Effect wrapping(Decoder &d, Type type, Operation operation) {
  Register result = d.result(type);
  std::array<Register, Count> sources;
  for (Register &source : sources)
    source = d.source(type);
  return forWordType(type, [&]<typename T>(T) {
    return std::apply(
        [&](auto... each) { return lanewise<T>(result, operation, each...); },
        sources);
  });
}

/// An operation on two operands whose sign matters.
template <typename Operation>
static Effect binary(Decoder &d, Type type, Operation operation) {
  Register result = d.result(type), a = d.source(type), b = d.source(type);
  return forIntegerType(d, type, [&]<typename T>(T) {
    return lanewise<T>(
        result, [=](T x, T y) { return T(operation(x, y)); }, a, b);
  });
}

/// For the rarer instructions, whose `operation` takes each operand as a u64
/// that is extended as its type says.
template <typename Operation, typename... Types>
static Effect general(Decoder &d, Type to, Operation operation, Types... from) {
  Register result = d.result(to);
  std::array sources{d.source(from)...};
  auto extended = [=](std::conditional_t<true, uint64_t, Types>... operands) {
    return uint64_t(operation(extend(operands, from)...));
  };
  return std::apply(
      [&](auto... each) {
        return lanewise<uint64_t>(result, extended, each...);
      },
      sources);
}

/// The low or the high half of the product of two extended operands.
static uint64_t halfOfProduct(uint64_t a, uint64_t b, Type type, bool isHigh) {
  __uint128_t product = type.isSigned()
                            ? __uint128_t(__int128_t(int64_t(a)) * int64_t(b))
                            : __uint128_t(a) * b;
  return uint64_t(product >> (isHigh ? type.bits : 0));
}

/// `add`, `sub` and `mad` with `.cc`, and `addc`, `subc` and `madc`.
static Effect decodeCarrying(Decoder &d, Type type, bool setsCarry) {
  bool usesCarry = d.opcode.consume_back("c"), subtracts = d.opcode == "sub";
  std::optional<size_t> half = d.takeAny({"lo", "hi"});
  if (half ? d.opcode != "mad" : d.opcode != "add" && !subtracts)
    return nullptr;
  Register result = d.result(type), a = d.source(type),
           factor = half ? d.source(type) : a, b = d.source(type);
  return [=](Warp &warp) {
    Lanes<uint64_t> x = warp.read<uint64_t>(a), y = warp.read<uint64_t>(b),
                    factors = warp.read<uint64_t>(factor);
    Lanes<uint32_t> carries = warp.read<uint32_t>(carryFlag);
    Type word{.bits = type.bits};
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      if (half)
        x[lane] = halfOfProduct(extend(x[lane], type),
                                extend(factors[lane], type), type, half == 1);
      __uint128_t first = extend(x[lane], word),
                  second = __uint128_t(extend(y[lane], word)) +
                           (usesCarry ? carries[lane] & 1 : 0),
                  sum = subtracts ? first - second : first + second;
      x[lane] = uint64_t(sum);
      carries[lane] = uint32_t(sum >> type.bits) & 1;
    }
    warp.write(result, x);
    if (setsCarry)
      warp.write(carryFlag, carries);
  };
}

static Effect decodeProduct(Decoder &d, Type type) {
  bool adds = d.opcode == "mad";
  if (d.take("lo"))
    return adds ? wrapping<3>(d, type,
                              [](auto a, auto b, auto c) { return a * b + c; })
                : wrapping<2>(d, type, std::multiplies());
  bool isHigh = d.take("hi");
  if (!isHigh && (!d.take("wide") || type.bits == 64))
    return nullptr;
  Type to{type.kind, isHigh ? type.bits : 2 * type.bits};
  auto product = [=](uint64_t a, uint64_t b, uint64_t c = 0) {
    return (isHigh ? halfOfProduct(a, b, type, true) : a * b) + c;
  };
  return adds ? general(d, to, product, type, type, to)
              : general(d, to, product, type, type);
}

/// The manual leaves the result of a division by zero open.
template <typename T>
static T divide(T x, T y) {
  if (y == 0)
    return T(-1);
  return std::is_signed_v<T> && y == T(-1) ? T(0 - uint64_t(x)) : T(x / y);
}

static Effect decodeArithmetic(Decoder &d, Type type) {
  if (bool setsCarry = d.take("cc");
      setsCarry || llvm::is_contained({"addc", "subc", "madc"}, d.opcode))
    return decodeCarrying(d, type, setsCarry);
  if (d.opcode == "add")
    return wrapping<2>(d, type, std::plus());
  if (d.opcode == "sub")
    return wrapping<2>(d, type, std::minus());
  if (d.opcode == "neg")
    return wrapping<1>(d, type, std::negate());
  if (d.opcode == "mul" || d.opcode == "mad")
    return decodeProduct(d, type);
  if (d.opcode == "div")
    return binary(d, type, [](auto x, auto y) { return divide(x, y); });
  if (d.opcode == "rem")
    return binary(d, type, [](auto x, auto y) {
      return uint64_t(x) - uint64_t(divide(x, y)) * uint64_t(y);
    });
  if (d.opcode == "min")
    return binary(d, type, [](auto x, auto y) { return std::min(x, y); });
  if (d.opcode == "max")
    return binary(d, type, [](auto x, auto y) { return std::max(x, y); });
  if (d.opcode == "abs")
    return general(
        d, type, [](uint64_t x) { return int64_t(x) < 0 ? -x : x; }, type);
  return nullptr;
}

static Effect decodeShift(Decoder &d, Type type) {
  Register result = d.result(type), value = d.source(type),
           amount = d.source(b32);
  return forIntegerType(d, type, [&]<typename T>(T) {
    // Wide enough for the amount, too.
    using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    auto left = [](Word x, Word by) {
      return uint32_t(by) < bitsOf<T> ? Word(x << uint32_t(by)) : Word(0);
    };
    auto right = [](Word x, Word by) {
      T filled = std::is_signed_v<T> ? T(T(x) >> (bitsOf<T> - 1)) : T(0);
      return uint32_t(by) < bitsOf<T> ? T(T(x) >> uint32_t(by)) : filled;
    };
    return d.opcode == "shl" ? lanewise<Word>(result, left, value, amount)
                             : lanewise<Word>(result, right, value, amount);
  });
}

static Effect decodeFunnelShift(Decoder &d) {
  std::optional<size_t> side = d.takeAny({"l", "r"}),
                        mode = d.takeAny({"clamp", "wrap"});
  auto shift = [=](uint64_t low, uint64_t high, uint64_t by) {
    by = mode == 0 ? std::min<uint64_t>(by, 32) : by % 32;
    return (high << 32 | low) >> (side == 0 ? 32 - by : by);
  };
  return side && mode ? general(d, b32, shift, b32, b32, b32) : nullptr;
}

static uint64_t extractField(uint64_t value, uint64_t position, uint64_t length,
                             Type type) {
  position %= 256;
  length = std::min<uint64_t>(length % 256, type.bits);
  if (length == 0)
    return 0;
  // Past its top, `value` is extended already.
  uint64_t filled = type.isSigned() ? uint64_t(int64_t(value) >> 63) : 0;
  auto shifted = uint64_t((__uint128_t(filled) << 64 | value) >>
                          std::min<uint64_t>(position, 64));
  return extend(shifted, {type.kind, unsigned(length)});
}

static uint64_t insertField(uint64_t field, uint64_t into, uint64_t position,
                            uint64_t length) {
  position %= 256;
  if (position >= 64)
    return into;
  uint64_t mask =
      llvm::maskTrailingOnes<uint64_t>(std::min<uint64_t>(length % 256, 64))
      << position;
  return (into & ~mask) | (field << position & mask);
}

/// Each of four nibbles picks one of eight bytes, or with its top bit the sign.
static uint64_t permuteBytes(uint64_t low, uint64_t high, uint64_t selectors) {
  uint64_t result = 0;
  for (unsigned byte = 0; byte < 4; ++byte, selectors >>= 4) {
    uint64_t picked = (high << 32 | low) >> 8 * (selectors & 7) & 0xFF;
    result |= ((selectors & 8) != 0 ? (picked >> 7) * 0xFF : picked)
              << 8 * byte;
  }
  return result;
}

static Effect decodeBits(Decoder &d, Type type) {
  if (d.opcode == "and")
    return wrapping<2>(d, type, std::bit_and());
  if (d.opcode == "or")
    return wrapping<2>(d, type, std::bit_or());
  if (d.opcode == "xor")
    return wrapping<2>(d, type, std::bit_xor());
  if (d.opcode == "not")
    return wrapping<1>(d, type, std::bit_not());
  if (d.opcode == "shl" || d.opcode == "shr")
    return decodeShift(d, type);
  if (d.opcode == "shf")
    return decodeFunnelShift(d);
  if (d.opcode == "bfe")
    return general(
        d, type,
        [type](uint64_t value, uint64_t position, uint64_t length) {
          return extractField(value, position, length, type);
        },
        type, b32, b32);
  if (d.opcode == "bfi")
    return general(d, type, insertField, type, type, b32, b32);
  if (d.opcode == "prmt")
    return general(d, b32, permuteBytes, b32, b32, b32);
  if (d.opcode == "popc")
    return general(d, b32, llvm::popcount<uint64_t>, type);
  if (d.opcode == "clz")
    return general(
        d, b32,
        [type](uint64_t x) { return llvm::countl_zero(x) + type.bits - 64; },
        type);
  return nullptr;
}

Effect sim::decodeInteger(Decoder &d) {
  Type type = d.takeType();
  Effect effect = decodeArithmetic(d, type);
  return effect ? std::move(effect) : decodeBits(d, type);
}

//===----------------------------------------------------------------------===//
// Moves
//===----------------------------------------------------------------------===//

/// `mov` from a register to a list of its parts, the lowest first.
static Effect decodeUnpack(Decoder &d, Type type, size_t count) {
  Type part{.bits = unsigned(type.bits / count)};
  SmallVector<Register, 4> parts = d.results(part, count);
  return [=, source = d.source(type)](Warp &warp) {
    Lanes<uint64_t> rest = warp.read<uint64_t>(source);
    for (Register result : parts) {
      warp.write(result, rest);
      for (uint64_t &bits : rest)
        bits >>= part.bits;
    }
  };
}

static Effect decodePack(Decoder &d, Type type, Register result, size_t count) {
  Type part{.bits = unsigned(type.bits / count)};
  return [=, parts = d.sources(part, count)](Warp &warp) {
    Lanes<uint64_t> packed{};
    for (Register source : llvm::reverse(parts)) {
      Lanes<uint64_t> bits = warp.read<uint64_t>(source);
      for (unsigned lane = 0; lane < warpSize; ++lane)
        packed[lane] = packed[lane] << part.bits | extend(bits[lane], part);
    }
    warp.write(result, packed);
  };
}

Effect sim::decodeMove(Decoder &d) {
  if (d.opcode != "mov" && d.opcode != "selp")
    return nullptr;
  Type type = d.takeType();
  auto isList = [&] { return llvm::is_contained({2U, 4U}, d.lengthOfList()); };
  if (d.opcode == "mov" && isList())
    return decodeUnpack(d, type, d.lengthOfList());
  Register result = d.result(type);
  if (d.opcode == "mov" && isList())
    return decodePack(d, type, result, d.lengthOfList());
  Register a = d.source(type);
  return forWordType(type, [&]<typename T>(T) {
    if (d.opcode == "mov")
      return lanewise<T>(result, [](T x) { return x; }, a);
    Register b = d.source(type);
    return lanewise<T>(
        result, [](T x, T y, T picksX) { return (picksX & 1) != 0 ? x : y; }, a,
        b, d.source(predicate));
  });
}

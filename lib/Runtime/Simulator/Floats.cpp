#include "Floats.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::APFloat;
using llvm::bit_cast;

// Baseline x86-64 has no instruction for a fused multiply-add or for `trunc`.
#ifdef __x86_64__
#define RB_VECTORIZED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define RB_VECTORIZED
#endif

static constexpr uint32_t canonicalNaN = 0x7FFFFFFF;

double sim::decodeFloatBits(uint64_t bits, Type type) {
  if (type.kind == Type::Kind::Tf32)
    return bit_cast<float>(uint32_t(bits) & ~0x1FFFU);
  if (type.kind == Type::Kind::BFloat)
    return bit_cast<float>(uint32_t(bits << 16));
  if (type.elementBits() > 16)
    return type.bits == 64 ? bit_cast<double>(bits)
                           : bit_cast<float>(uint32_t(bits));
  static const auto halves =
      llvm::map_to_vector<0>(llvm::seq(1U << 16), [](unsigned half) {
        return APFloat(APFloat::IEEEhalf(), llvm::APInt(16, half))
            .convertToFloat();
      });
  return halves[uint16_t(bits)];
}

uint64_t sim::encodeFloatBits(double value, Type type,
                              llvm::RoundingMode rounding) {
  unsigned bits = type.elementBits();
  if (bits == 64)
    return bit_cast<uint64_t>(value);
  if (std::isnan(value))
    return canonicalNaN >> (32 - bits);
  if (type.kind == Type::Kind::Float && bits == 32 &&
      rounding == llvm::RoundingMode::NearestTiesToEven)
    return bit_cast<uint32_t>(float(value));
  const llvm::fltSemantics *format =
      bits == 16 ? &APFloat::IEEEhalf() : &APFloat::IEEEsingle();
  if (type.kind != Type::Kind::Float)
    format = bits == 16 ? &APFloat::BFloat() : &APFloat::FloatTF32();
  APFloat rounded(value);
  bool isInexact = false;
  rounded.convert(*format, rounding, &isInexact);
  llvm::APInt word = rounded.bitcastToAPInt();
  return word.getZExtValue() << (bits - word.getBitWidth());
}

static double smallestNormal(Type type) {
  if (type.bits == 64)
    return 0x1p-1022;
  return type.kind == Type::Kind::Float && type.elementBits() == 16 ? 0x1p-14
                                                                    : 0x1p-126;
}

double sim::flushSubnormal(double value, Type type) {
  return std::abs(value) < smallestNormal(type) ? std::copysign(0.0, value)
                                                : value;
}

RB_VECTORIZED static void fuse(const Lanes<float> &a, const Lanes<float> &b,
                               const Lanes<float> &c,
                               float *__restrict results) {
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    float sum = std::fma(a[lane], b[lane], c[lane]);
    results[lane] = std::isnan(sum) ? bit_cast<float>(canonicalNaN) : sum;
  }
}

Lanes<float> sim::fusedMultiplyAdd(const Lanes<float> &a, const Lanes<float> &b,
                                   const Lanes<float> &c) {
  Lanes<float> results;
  fuse(a, b, c, results.data());
  return results;
}

/// `value` without its sign and its fraction.
static double scaleOf(double value) {
  return bit_cast<double>(bit_cast<uint64_t>(value) & uint64_t(0x7FF) << 52);
}

template <size_t Count>
void Factors<Count>::setWord(size_t line, size_t position, uint32_t word,
                             Type type) {
  size_t perWord = 32 / type.bits;
  for (size_t part = 0; part < perWord; ++part) {
    size_t k = position * perWord + part;
    double value = values[k][line] = decodeFloatBits(word >> 16 * part, type);
    scales[k][line] =
        value == 0 ? 0 : std::max(scaleOf(value), smallestNormal(type));
  }
}

template struct sim::Factors<8>;
template struct sim::Factors<16>;

/// Adds the products from `first` to `end`. Aligning keeps `resolution` times
/// the largest scale. Products are not normalised first.
RB_VECTORIZED static void addGroup(const Factors<16> &a, const Factors<8> &b,
                                   size_t first, size_t end, double resolution,
                                   TileSums &sums) {
  using Row = std::array<double, 8>;
  for (size_t m = 0; m < sums.size(); ++m) {
    Row largest, exact, perUnit, units;
    for (size_t n = 0; n < largest.size(); ++n) {
      exact[n] = sums[m][n];
      largest[n] = scaleOf(exact[n]);
    }
    for (size_t k = first; k < end; ++k)
      for (size_t n = 0; n < largest.size(); ++n) {
        largest[n] = std::max(largest[n], a.scales[k][m] * b.scales[k][n]);
        exact[n] += a.values[k][m] * b.values[k][n];
      }
    for (size_t n = 0; n < largest.size(); ++n) {
      perUnit[n] = 1 / (largest[n] * resolution);
      units[n] = std::trunc(sums[m][n] * perUnit[n]);
    }
    for (size_t k = first; k < end; ++k)
      for (size_t n = 0; n < largest.size(); ++n)
        units[n] += std::trunc(a.values[k][m] * b.values[k][n] * perUnit[n]);
    for (size_t n = 0; n < largest.size(); ++n) {
      constexpr uint64_t beyondF32 = (uint64_t(1) << 29) - 1;
      double cut = bit_cast<double>(
          bit_cast<uint64_t>(units[n] * largest[n] * resolution) & ~beyondF32);
      // Infinities, NaNs and a sum of zeros have nothing to align.
      sums[m][n] = float(std::isnan(cut) ? exact[n] : cut);
    }
  }
}

void sim::multiplyTile(const Factors<16> &a, const Factors<8> &b, Type type,
                       unsigned capability, TileSums &sums) {
  // From Hopper on, a group is all 32 bytes of K, and 25 bits of fraction are
  // kept. Before, it is half of that, with 24 bits.
  bool isRecent = capability >= 90;
  size_t depth = 256 / type.bits, group = isRecent ? depth : depth / 2;
  for (size_t first = 0; first < depth; first += group)
    addGroup(a, b, first, first + group, isRecent ? 0x1p-25 : 0x1p-24, sums);
}

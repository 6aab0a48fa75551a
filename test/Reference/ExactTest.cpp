#include "RewriteBench/Reference/Exact.h"
#include "Helpers/Helpers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::bench;
using uop::AluKind;

static bool admits(const Exact &expected, double value,
                   DType dtype = DType::F32) {
  HostTensor tensor(TensorSpec{dtype, {}});
  tensor.set(0, value);
  return expected.admits(tensor.ref(), 0);
}

static Exact onFloats(AluKind kind, Exact x, Exact y,
                      DType dtype = DType::F32) {
  return applyAlu(kind, {x, y}, dtype, dtype);
}

TEST(Exact, IntegersRoundDownAndNeverTrap) {
  auto apply = [](AluKind kind, int64_t x, int64_t y) {
    return applyAlu(kind, {Exact{0, x}, Exact{0, y}}, DType::I32, DType::I32)
        .integer;
  };
  EXPECT_EQ(apply(AluKind::Div, 1, -2), -1);
  EXPECT_EQ(apply(AluKind::Div, -2, 4), -1);
  EXPECT_EQ(apply(AluKind::Mod, -1, 4), 3);
  EXPECT_EQ(apply(AluKind::Div, 7, 0), 0);
  EXPECT_EQ(apply(AluKind::Div, INT32_MIN, -1), INT32_MIN);
}

TEST(Exact, TellsSpecialValuesApart) {
  Exact negativeZero = onFloats(AluKind::Mul, {-1}, {0});
  EXPECT_TRUE(admits(negativeZero, -0.0));
  EXPECT_FALSE(admits(negativeZero, 0.0));
  EXPECT_FALSE(admits({1}, NAN));
  EXPECT_FALSE(admits({NAN}, 1));
  EXPECT_TRUE(admits(onFloats(AluKind::Max, {NAN}, {1}), NAN));
  EXPECT_TRUE(admits(onFloats(AluKind::Mul, {300}, {300}, DType::F16), HUGE_VAL,
                     DType::F16));
}

TEST(Exact, AComparisonThatRoundingCouldFlipIsUnknown) {
  EXPECT_FALSE(applyAlu(AluKind::Lt, {Exact{1, 0, 1e-7}, Exact{1}}, DType::F32,
                        DType::I1)
                   .isKnown());
  EXPECT_EQ(applyAlu(AluKind::Lt, {Exact{0.5, 0, 1e-7}, Exact{1}}, DType::F32,
                     DType::I1)
                .integer,
            1);
}

TEST(Exact, ASumOf4608AdmitsRoundingButNotADroppedTerm) {
  for (Uniform range : {Uniform{-1, 1}, Uniform{0, 1}}) {
    for (uint64_t seed = 0; seed < 200; ++seed) {
      HostTensor terms =
          seededTensor({DType::F32, {4608}}, range, seed, "terms");
      ExactReduction reduction(uop::ReduceKind::Sum, DType::F32);
      float sum = 0;
      for (int64_t i = 0; i < 4608; ++i) {
        reduction.add(Exact::read(terms.ref(), i));
        sum += float(terms.ref().real(i));
      }
      ASSERT_TRUE(admits(reduction.finish(), sum));
      // A tenth of the mean term's size.
      ASSERT_FALSE(admits(reduction.finish(), sum - 0.05));
    }
  }
}

static Exact sumOf(ArrayRef<float> terms, Summation summation) {
  ExactReduction reduction(uop::ReduceKind::Sum, DType::F32, summation);
  for (float term : terms)
    reduction.add({term});
  return reduction.finish();
}

TEST(Exact, ASumOfEqualTermsAdmitsItsDriftButNotADroppedTerm) {
  HostTensor values = seededTensor({DType::F32, {300}}, {0.01, 4}, 0, "values");
  for (int64_t i = 0; i < values.spec.elements(); ++i) {
    std::vector<float> terms(4608, float(values.ref().real(i)));
    Exact expected = sumOf(terms, Summation::Rounding);
    for (size_t parts : {1, 2, 9}) {
      float part =
          std::accumulate(terms.begin(), terms.begin() + 4608 / parts, 0.0F);
      ASSERT_TRUE(admits(expected, part * float(parts))) << terms[0];
    }
    ASSERT_FALSE(
        admits(expected, std::accumulate(terms.begin() + 1, terms.end(), 0.0F)))
        << terms[0];
  }
}

/// As an A100's tensor cores add up tf32, which is the least exact way known.
static float truncatingSum(ArrayRef<float> terms) {
  auto cut = [](double value, double like, int bits) {
    double unit = std::ldexp(1, std::ilogb(std::max(like, 1e-30)) - bits);
    return std::trunc(value / unit) * unit;
  };
  double sum = 0;
  for (; !terms.empty(); terms = terms.drop_front(4)) {
    double largest = std::abs(sum);
    for (double term : terms.take_front(4))
      largest = std::max(largest, std::abs(term));
    sum = cut(sum, largest, 24);
    for (double term : terms.take_front(4))
      sum += cut(term, largest, 24);
    sum = cut(sum, std::abs(sum), 23);
  }
  return float(sum);
}

TEST(Exact, ATruncatedSumIsAdmittedInAnyOrderButNotWithADroppedTerm) {
  for (Uniform range :
       {Uniform{0.125, 1}, Uniform{-1, 1}, Uniform{-1, -0.99}}) {
    for (uint64_t seed = 0; seed < 50; ++seed) {
      HostTensor factors =
          seededTensor({DType::F16, {2, 4608}}, range, seed, "");
      std::vector<float> terms(4608);
      for (auto [i, term] : llvm::enumerate(terms))
        term = float(factors.ref().real(i) *
                     std::abs(factors.ref().real(4608 + i)));
      Exact expected = sumOf(terms, Summation::Truncating);
      ASSERT_TRUE(admits(expected, truncatingSum(terms)));
      // The signs apart, as with the two sides of an edge filter.
      std::vector<float> sorted = terms;
      std::ranges::partition(sorted, [](float term) { return term > 0; });
      ASSERT_TRUE(admits(expected, truncatingSum(sorted)));
      *llvm::find_if(terms, [](float term) { return std::abs(term) > 0.25; }) =
          0;
      ASSERT_FALSE(admits(expected, truncatingSum(terms)));
    }
  }
}

TEST(Exact, NarrowingAddsNoErrorUnlessItCouldRoundEitherWay) {
  auto narrow = [](Exact x) {
    return applyAlu(AluKind::Cast, x, DType::F32, DType::F16);
  };
  constexpr double step = 0x1p-10;
  EXPECT_TRUE(admits(narrow({1 + 0.4 * step, 0, 1e-6}), 1));
  EXPECT_FALSE(admits(narrow({1 + 0.4 * step, 0, 1e-6}), 1 + step));
  for (double steps : {-1, 0, 1, 2})
    EXPECT_EQ(admits(narrow({1 + 0.5 * step, 0, 1e-6}), 1 + steps * step),
              steps == 0 || steps == 1);
  EXPECT_FALSE(narrow({65520, 0, 1}).isKnown());
}

#include "RewriteBench/Reference/Exact.h"
#include "Helpers/Helpers.h"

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

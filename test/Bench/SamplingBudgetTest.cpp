#include "../../lib/Bench/SamplingBudget.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;
using testing::DoubleEq;
using testing::ElementsAre;

namespace {
struct Budget : testing::Test, Observer {
  void onOverrun(double seconds, StringRef) override {
    announced.push_back(seconds);
  }
  void expect(double seconds) {
    budget.expect(seconds, [] { return "a reason"; });
  }

  SamplingBudget budget{10, *this};
  std::vector<double> announced;
};
} // namespace

TEST_F(Budget, SpeaksOfAnOverrunAndOfAnEstimateThatWasTooLow) {
  for (double seconds : {10.0, 10.9, 20.0, 24.0, 15.0, 26.0})
    expect(seconds);
  EXPECT_THAT(announced, ElementsAre(20, 26));
}

TEST_F(Budget, AnnouncesEachFurtherRound) {
  for (int round = 0; round < 3; ++round) {
    expect(10);
    budget.finishStep(10);
  }
  EXPECT_THAT(announced, ElementsAre(20, 30));
}

TEST_F(Budget, AddsUpTheSmallOverrunsOfASuiteAtItsFirstBatch) {
  for (size_t later = 100; later-- > 0;) {
    budget.beginBatch(0.01, later);
    expect(0.5);
    budget.finishStep(0.5);
  }
  EXPECT_THAT(announced, ElementsAre(DoubleEq(50)));
}

TEST_F(Budget, DoesNotTakeOneLargeBatchForTheRule) {
  budget.beginBatch(0.9, 10);
  expect(9);
  EXPECT_THAT(announced, testing::IsEmpty());
}

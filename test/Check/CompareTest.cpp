#include "RewriteBench/Check/Compare.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;
using testing::Optional;

namespace {
/// Two correct outputs of y = -x, large enough that the reference only samples.
class CompareTest : public testing::Test {
protected:
  CompareTest() {
    Network net(*context);
    model = net.finish(net.input("x", spec.shape).apply<uop::NegOp>());
    schedule = must(scheduleModel(*model));
    for (int64_t i = 0; i < spec.elements(); ++i)
      set(i, input.ref().real(i));
  }

  void set(int64_t position, double x) {
    input.set(position, x);
    baseline.set(position, -x);
    candidate.set(position, -x);
  }
  CheckResult compare() {
    return compareKernelOutputs(
        *must(parseModule(*context, schedule.groups[0].ir, "group")),
        input.ref(), {baseline.ref(), candidate.ref()}, 0);
  }

  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> model;
  Schedule schedule;
  TensorSpec spec{DType::F32, {500, 400}};
  HostTensor input = seededTensor(spec, {1, 2}, 0, "x"), baseline{spec},
             candidate{spec};
};
} // namespace

TEST_F(CompareTest, EqualCorrectOutputsMatch) {
  CheckResult result = compare();
  EXPECT_EQ(result.status, CheckStatus::Match);
  EXPECT_EQ(result.differing, 0);
  EXPECT_LT(result.referencePoints, result.elements);
}

TEST_F(CompareTest, OneDifferenceAmongNegativesIsFoundAndPlaced) {
  set(123 * 400 + 45, 1.5);
  candidate.set(123 * 400 + 45, -1.25);
  EXPECT_THAT(compare().reason,
              Optional(HasSubstr("the candidate is wrong at [123, 45]: "
                                 "baseline -1.5, candidate -1.25")));
}

TEST_F(CompareTest, NaNInOneOutputIsAMismatch) {
  baseline.set(777, NAN);
  EXPECT_THAT(
      compare().reason,
      Optional(HasSubstr("the baseline is wrong at [1, 377]: baseline nan")));
}

TEST_F(CompareTest, AFaultThatBothShareInACornerIsFound) {
  baseline.set(spec.elements() - 400, 7);
  candidate.set(spec.elements() - 400, 7);
  EXPECT_THAT(compare().reason,
              Optional(HasSubstr("both arms are wrong at [499, 0]")));
}

TEST_F(CompareTest, ConstantOrAllNaNOutputsProveNothing) {
  for (double value : {3.0, double(NAN)}) {
    for (int64_t i = 0; i < spec.elements(); ++i)
      set(i, value);
    EXPECT_EQ(compare().status, CheckStatus::Inconclusive);
  }
}

TEST_F(CompareTest, TheUnscheduledGraphCatchesWhatBothModelsShare) {
  ModelData data = must(ModelData::open(schedule, {}));
  CheckResult result = must(
      compareModelOutputs(*model, schedule, data, {{baseline}, {candidate}}));
  EXPECT_THAT(result.reason,
              Optional(HasSubstr("in output 0, both arms are wrong")));
}

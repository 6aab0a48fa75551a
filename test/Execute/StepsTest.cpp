#include "Helpers/Helpers.h"
#include "RewriteBench/Execute/RuleChoice.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

TEST(Steps, ReplayGivesBackEveryText) {
  Chooser random(3);
  std::vector<Step> steps;
  std::string text;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::string> lines;
    for (int64_t count = random.between(0, 12); count > 0; --count)
      lines.push_back(std::to_string(random.between(0, 9)));
    std::string next = llvm::join(lines, "\n");
    steps.push_back(diffLines(std::exchange(text, next), next));
    ASSERT_EQ(replaySteps(steps), text);
  }
}

TEST(Steps, AMovedLineIsTheOnlyChange) {
  Step step = diffLines("a\nb\nc\nd", "d\na\nb\nc");
  EXPECT_EQ(step.removed, std::vector<int64_t>{3});
  EXPECT_EQ(step.added.size(), 1U);
}

TEST(RuleChoice, BecomesOptionsOfOurPasses) {
  RuleChoice choice;
  cantFail(choice.set({{"a-1"}, {"a-2"}, {"fast", "", "", true}}, {"a-*"},
                      /*on=*/false));
  cantFail(choice.set({{"a-1"}, {"a-2"}, {"fast", "", "", true}},
                      {"a-2", "fast"}, /*on=*/true));
  EXPECT_EQ(
      choice.applyTo("uop-graph-rewrite,cse,func.func(uop-simplify{only=b})"),
      "uop-graph-rewrite{disable=a-1 "
      "enable=fast},cse,func.func(uop-simplify{disable=a-1 enable=fast "
      "only=b})");
  EXPECT_EQ(RuleChoice{{"/my rules.pdll"}}.applyTo("builtin.module(cse)"),
            "cse,uop-rules{rules=\"/my rules.pdll\"}");
}

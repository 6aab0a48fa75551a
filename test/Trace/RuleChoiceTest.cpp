#include "RewriteBench/Trace/RuleChoice.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;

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

TEST(RuleChoice, FollowsThePipelinesStructure) {
  RuleChoice choice{.disabled = {"a"}};
  for (auto [given, expected] : std::vector<std::pair<StringRef, StringRef>>{
           {"uop-simplify-more,my-uop-rules", "uop-simplify-more,my-uop-rules"},
           {"print-ir{label='before, uop-simplify'}",
            "print-ir{label='before, uop-simplify'}"},
           {"cse,\n\tuop-simplify\n", "cse,uop-simplify{disable=a}"},
           {"any(any(uop-rules{rules=\"x (1), uop-rules.pdll\"}))",
            "any(any(uop-rules{disable=a rules=\"x (1), uop-rules.pdll\"}))"},
           {"inline{default-pipeline=uop-simplify max-iterations=2}",
            "inline{default-pipeline={uop-simplify{disable=a}} "
            "max-iterations=2}"},
           {"composite-fixed-point-pass{pipeline=\"cse,uop-simplify\"}",
            "composite-fixed-point-pass{pipeline={cse,uop-simplify{disable=a}}"
            "}"}})
    EXPECT_EQ(choice.applyTo(given), expected);
}

#include "RewriteBench/Trace/PassList.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral nestedPipeline =
    "builtin.module(a{x=1 y={p,q}}, func.func(b,c), any(func.func(a)))";

TEST(PassList, ListsNestedPassesInOrder) {
  EXPECT_THAT(listPassNames(nestedPipeline),
              testing::ElementsAre("a", "b", "c", "a"));
  EXPECT_THAT(listPassNames("a {x=1}, b"), testing::ElementsAre("a", "b"));
  EXPECT_THAT(listPassNames("builtin.module()"), testing::IsEmpty());
}

TEST(PassList, DropsNestsThatBecomeEmpty) {
  EXPECT_EQ(withoutPasses(nestedPipeline, {1, 3}),
            "builtin.module(a{x=1 y={p,q}},func.func(c))");
  EXPECT_EQ(withoutPasses(nestedPipeline, {0, 1, 2, 3}), "");
}

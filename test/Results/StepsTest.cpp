#include "Helpers/Helpers.h"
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

TEST(Steps, ReplayGivesBackALongShuffledText) {
  std::vector<std::string> lines(3000);
  for (auto [number, line] : llvm::enumerate(lines))
    line = std::to_string(number);
  std::string before = llvm::join(lines, "\n");
  Chooser(5).shuffle(lines.begin(), lines.end());
  std::string after = llvm::join(lines, "\n");
  EXPECT_EQ(replaySteps({diffLines("", before), diffLines(before, after)}),
            after);
}

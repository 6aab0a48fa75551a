#include "RewriteBench/Results/Steps.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <dtl/dtl.hpp>

using namespace mlir;
using namespace mlir::bench;

static std::vector<StringRef> linesOf(StringRef text) {
  SmallVector<StringRef> lines;
  text.split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return {lines.begin(), lines.end()};
}

/// The numbers of those `lines` that `others` has too.
static std::vector<int64_t> findShared(ArrayRef<StringRef> lines,
                                       ArrayRef<StringRef> others) {
  DenseSet<StringRef> known(llvm::from_range, others);
  std::vector<int64_t> shared;
  for (auto [number, line] : llvm::enumerate(lines))
    if (known.contains(line))
      shared.push_back(int64_t(number));
  return shared;
}

Step bench::diffLines(StringRef before, StringRef after) {
  std::vector<StringRef> oldLines = linesOf(before), newLines = linesOf(after);
  // dtl's time grows with the square of the differences, and a pass may replace
  // every line. So it gets only the lines that both texts have.
  std::vector<int64_t> oldShared = findShared(oldLines, newLines),
                       newShared = findShared(newLines, oldLines);
  auto pick = [](ArrayRef<StringRef> lines, ArrayRef<int64_t> numbers) {
    return llvm::map_to_vector<0>(numbers, [&](int64_t n) { return lines[n]; });
  };
  dtl::Diff<StringRef, SmallVector<StringRef, 0>> diff(
      pick(oldLines, oldShared), pick(newLines, newShared));
  diff.compose();

  std::vector<bool> oldStays(oldLines.size()), newStays(newLines.size());
  auto oldNext = oldShared.begin(), newNext = newShared.begin();
  for (const auto &[line, edit] : diff.getSes().getSequence()) {
    if (edit.type != dtl::SES_ADD)
      oldStays[*oldNext++] = edit.type == dtl::SES_COMMON;
    if (edit.type != dtl::SES_DELETE)
      newStays[*newNext++] = edit.type == dtl::SES_COMMON;
  }
  Step step;
  for (int64_t line : llvm::seq<int64_t>(oldLines.size()))
    if (!oldStays[line])
      step.removed.push_back(line);
  for (int64_t line : llvm::seq<int64_t>(newLines.size()))
    if (!newStays[line])
      step.added.push_back({line, newLines[line].str()});
  return step;
}

std::string bench::replaySteps(ArrayRef<Step> steps) {
  std::vector<StringRef> lines;
  for (const Step &step : steps) {
    for (int64_t line : llvm::reverse(step.removed))
      lines.erase(lines.begin() + line);
    for (const Step::Line &line : step.added)
      lines.insert(lines.begin() + line.at, line.text);
  }
  return llvm::join(lines, "\n");
}

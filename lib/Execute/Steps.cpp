#include "RewriteBench/Execute/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::bench;

static SmallVector<StringRef> linesOf(StringRef text) {
  SmallVector<StringRef> lines;
  text.split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return lines;
}

// Values keep their names from step to step, so most lines are unique, and the
// lines that stay are a longest increasing run of old line numbers.
Step bench::diffLines(StringRef before, StringRef after) {
  SmallVector<StringRef> oldLines = linesOf(before), newLines = linesOf(after);
  llvm::StringMap<SmallVector<int64_t, 1>> places;
  for (int64_t line : llvm::reverse(llvm::seq<int64_t>(oldLines.size())))
    places[oldLines[line]].push_back(line);

  std::vector<int64_t> source(newLines.size()), previous(newLines.size()),
      runEnds;
  for (auto [line, text] : llvm::enumerate(newLines)) {
    if (places[text].empty())
      continue;
    int64_t from = source[line] = places[text].pop_back_val();
    size_t length =
        llvm::partition_point(runEnds,
                              [&](int64_t end) { return source[end] < from; }) -
        runEnds.begin();
    previous[line] = length == 0 ? -1 : runEnds[length - 1];
    runEnds.resize(std::max(runEnds.size(), length + 1));
    runEnds[length] = int64_t(line);
  }
  std::vector<bool> oldStays(oldLines.size()), newStays(newLines.size());
  for (int64_t line = runEnds.empty() ? -1 : runEnds.back(); line >= 0;
       line = previous[line])
    newStays[line] = oldStays[source[line]] = true;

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

#include "PageDiffs.h"

#include "IrDiff.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

PageDiffs::PageDiffs(const Report &report) {
  if (report.constants)
    for (const auto &[hash, text] : *report.constants)
      if (!StringRef(text).starts_with("0x"))
        ops.emplace(hash, text);
}

static json::Value encodeRange(const Replacement &range) {
  return json::Array{range.oldBegin, range.oldEnd, range.newBegin,
                     range.newEnd};
}

json::Array PageDiffs::encode(StringRef before, StringRef after) {
  SmallVector<StringRef> oldLines, newLines;
  llvm::SplitString(before, oldLines, "\n");
  llvm::SplitString(after, newLines, "\n");
  auto join = [](ArrayRef<StringRef> lines, size_t begin, size_t end) {
    return llvm::join(lines.slice(begin, end - begin), "\n");
  };
  auto hasSharedOps = [&](StringRef text) {
    return expandedSize(text, ops) != text.size();
  };
  json::Array ranges;
  for (const Replacement &range : findReplacedLines(before, after)) {
    json::Value encoded = encodeRange(range);
    std::string removed = join(oldLines, range.oldBegin, range.oldEnd),
                added = join(newLines, range.newBegin, range.newEnd);
    if (hasSharedOps(removed) || hasSharedOps(added)) {
      auto [place, isNew] = places.try_emplace({removed, added}, places.size());
      if (isNew)
        sharedDiffs.push_back(json::Array(
            llvm::map_range(findReplacedLines(expandSharedOps(removed, ops),
                                              expandSharedOps(added, ops)),
                            encodeRange)));
      encoded.getAsArray()->push_back(place->second);
    }
    ranges.push_back(std::move(encoded));
  }
  return ranges;
}

json::Value PageDiffs::encodeSteps(ArrayRef<Step> steps) {
  auto addsReference = [](const Step &step) {
    return llvm::any_of(step.added, [](const Step::Line &line) {
      return StringRef(line.text).starts_with("@");
    });
  };
  if (llvm::none_of(steps, addsReference))
    return nullptr;
  json::Array diffs;
  std::string before = replaySteps(steps.take_front());
  for (size_t count = 2; count <= steps.size(); ++count) {
    std::string after = replaySteps(steps.take_front(count));
    diffs.push_back(encode(before, after));
    before = std::move(after);
  }
  return diffs;
}

void PageDiffs::addSharedTo(json::Object &data) {
  json::Object byReference;
  for (const auto &[hash, text] : ops)
    byReference["@" + hash] = text;
  data["shared_ops"] = std::move(byReference);
  data["shared_diffs"] = std::move(sharedDiffs);
}

#include "IrDiff.h"

#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Results/Steps.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr size_t contextLines = 3, maxDiffLines = 40,
                        maxDiffColumns = 200;

//===----------------------------------------------------------------------===//
// Names of values
//===----------------------------------------------------------------------===//

/// `text`, with what `rename` gives for each name such as "%0" outside strings.
static std::string renameValues(StringRef text,
                                function_ref<StringRef(StringRef)> rename) {
  std::string result;
  for (bool inString = false; !text.empty();) {
    StringRef token = text.take_front();
    if (token == "%" && !inString) {
      token = text.take_front(text.find_if_not(
          [](char c) {
            return llvm::isAlnum(c) || StringRef("_$.-").contains(c);
          },
          /*From=*/1));
      result += rename(token);
    } else {
      // The printer writes a quote within a string as \22.
      inString ^= token == "\"";
      result += token;
    }
    text = text.drop_front(token.size());
  }
  return result;
}

/// The results of the op on `line`, or the arguments of the block.
static SmallVector<StringRef> valuesDefinedBy(StringRef line) {
  line = line.ltrim();
  if (!line.starts_with("^"))
    line = line.starts_with("%") ? line.split(" = ").first : "";
  SmallVector<StringRef> names;
  renameValues(line, [&](StringRef name) { return names.emplace_back(name); });
  return names;
}

//===----------------------------------------------------------------------===//
// Pairing lines
//===----------------------------------------------------------------------===//

namespace {
struct TextPair {
  TextPair(StringRef before, StringRef after) {
    before.split(oldLines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    after.split(newLines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  }

  /// What differs, given `step`, which says which lines have no counterpart.
  std::vector<Replacement> findReplacements(const Step &step,
                                            bool followsRenaming) const;
  /// Adds one hunk to `lines`.
  void printHunk(ArrayRef<Replacement> hunk,
                 std::vector<std::string> &lines) const;

  SmallVector<StringRef> oldLines, newLines;
};
} // namespace

std::vector<Replacement>
TextPair::findReplacements(const Step &step, bool followsRenaming) const {
  llvm::StringMap<StringRef> newNames;
  auto isUnchanged = [&](StringRef before, StringRef after) {
    if (!followsRenaming)
      return before == after;
    for (auto [oldName, newName] :
         llvm::zip(valuesDefinedBy(before), valuesDefinedBy(after)))
      newNames[oldName] = newName;
    return after == before ||
           after == renameValues(before, [&](StringRef name) {
             return newNames.contains(name) ? newNames[name] : name;
           });
  };

  std::vector<Replacement> found;
  ArrayRef<int64_t> removed = step.removed;
  ArrayRef<Step::Line> added = step.added;
  for (size_t from = 0, to = 0;
       from < oldLines.size() || to < newLines.size();) {
    Replacement next{from, from, to, to};
    if (!removed.empty() && size_t(removed.front()) == from) {
      for (StringRef name : valuesDefinedBy(oldLines[from++]))
        newNames.erase(name);
      removed.consume_front();
    } else if (!added.empty() && size_t(added.front().at) == to) {
      ++to;
      added.consume_front();
    } else if (isUnchanged(oldLines[from++], newLines[to++])) {
      continue;
    }
    if (found.empty() || found.back().oldEnd != next.oldBegin)
      found.push_back(next);
    found.back().oldEnd = from;
    found.back().newEnd = to;
  }
  return found;
}

std::vector<Replacement> bench::findReplacedLines(StringRef before,
                                                  StringRef after) {
  if (before == after)
    return {};
  auto anonymize = [](StringRef ir) {
    return renameValues(ir, [](StringRef) { return StringRef("%"); });
  };
  TextPair texts(before, after);
  Step step = diffLines(anonymize(before), anonymize(after));
  std::vector<Replacement> replacements =
      texts.findReplacements(step, /*followsRenaming=*/true);
  if (replacements.empty())
    replacements = texts.findReplacements(step, /*followsRenaming=*/false);
  return replacements;
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

/// Keeps the start of a long line, and where it first differs from `other`.
static std::string shortenLine(StringRef line, StringRef other) {
  if (line.size() <= maxDiffColumns)
    return line.str();
  constexpr size_t half = maxDiffColumns / 2;
  size_t common = llvm::mismatch(line, other).first - line.begin();
  if (common < maxDiffColumns - half / 2)
    return (line.take_front(maxDiffColumns) + "...").str();
  StringRef rest = line.drop_front(common - half / 2);
  return (line.take_front(half) + "..." + rest.take_front(half) +
          (rest.size() > half ? "..." : ""))
      .str();
}

void TextPair::printHunk(ArrayRef<Replacement> hunk,
                         std::vector<std::string> &lines) const {
  const Replacement &first = hunk.front(), &last = hunk.back();
  size_t leading = std::min(contextLines, first.newBegin),
         trailing = std::min(contextLines, newLines.size() - last.newEnd);
  lines.push_back(formatStr("@@ -{0},{1} +{2},{3} @@",
                            first.oldBegin - leading + 1,
                            last.oldEnd - first.oldBegin + leading + trailing,
                            first.newBegin - leading + 1,
                            last.newEnd - first.newBegin + leading + trailing));

  auto print = [&](char mark, ArrayRef<StringRef> own,
                   ArrayRef<StringRef> others = {}) {
    // A long removal must leave room for what replaces it.
    size_t shown =
        others.empty() ? maxDiffLines : maxDiffLines / 2 - contextLines - 2;
    for (auto [index, line] : llvm::enumerate(own.take_front(shown)))
      lines.push_back(mark + printable(shortenLine(line, index < others.size()
                                                             ? others[index]
                                                             : "")));
    if (own.size() > shown)
      lines.push_back(
          formatStr("{0}... ({1})", mark,
                    plural(int64_t(own.size() - shown), "more line")));
  };
  auto between = [](ArrayRef<StringRef> all, size_t begin, size_t end) {
    return all.slice(begin, end - begin);
  };
  size_t next = first.newBegin - leading;
  for (const auto &[oldBegin, oldEnd, newBegin, newEnd] : hunk) {
    ArrayRef<StringRef> removed = between(oldLines, oldBegin, oldEnd),
                        added = between(newLines, newBegin, newEnd);
    print(' ', between(newLines, next, newBegin));
    print('-', removed, added);
    print('+', added, removed);
    next = newEnd;
  }
  print(' ', between(newLines, next, next + trailing));
}

std::string bench::diffIr(StringRef before, StringRef after) {
  TextPair texts(before, after);
  std::vector<Replacement> replacements = findReplacedLines(before, after);

  std::vector<std::string> lines;
  ArrayRef<Replacement> rest = replacements;
  while (!rest.empty() && lines.size() <= maxDiffLines) {
    size_t size = 1;
    while (size < rest.size() &&
           rest[size].oldBegin - rest[size - 1].oldEnd <= 2 * contextLines)
      ++size;
    texts.printHunk(rest.take_front(size), lines);
    rest = rest.drop_front(size);
  }
  if (lines.size() > maxDiffLines) {
    lines.resize(maxDiffLines);
    lines.emplace_back("... (the rest is left out)");
  }
  return llvm::join(lines, "\n");
}

Tone bench::toneOfDiffLine(StringRef line) {
  if (line.starts_with("-"))
    return Tone::Bad;
  return line.starts_with("+") ? Tone::Good : Tone::Plain;
}

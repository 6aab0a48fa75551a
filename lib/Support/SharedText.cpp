#include "RewriteBench/Support/SharedText.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::bench;

/// A constant is large from 32 KiB.
static constexpr size_t leastDigits = 1 << 16;
/// A shorter text is not worth a hash.
static constexpr size_t leastSharedBytes = 1 << 10;

//===----------------------------------------------------------------------===//
// Expanding
//===----------------------------------------------------------------------===//

using SharedEntry = SharedConstants::value_type;

/// Cuts `ir` at each reference that has `delimiter` on both sides. The two ends
/// of the text count as line breaks.
static void splitAtReferences(StringRef ir, char delimiter,
                              const SharedConstants &constants,
                              function_ref<void(StringRef)> onText,
                              function_ref<void(const SharedEntry &)> onEntry) {
  auto isDelimiter = [&](size_t at) {
    return (at < ir.size() ? ir[at] : '\n') == delimiter;
  };
  size_t done = 0;
  for (size_t at = ir.find('@'); at != StringRef::npos && !constants.empty();
       at = ir.find('@', at + 1)) {
    StringRef hash = ir.substr(at + 1).take_while(llvm::isAlnum);
    size_t end = at + 1 + hash.size();
    if (!isDelimiter(at - 1) || !isDelimiter(end))
      continue;
    if (auto entry = constants.find(hash.str()); entry != constants.end()) {
      onText(ir.slice(std::exchange(done, end), at));
      onEntry(*entry);
    }
  }
  onText(ir.substr(done));
}

/// Visits the parts of the whole text in order, and each entry that it needs.
static void forEachPart(StringRef ir, const SharedConstants &constants,
                        function_ref<void(StringRef)> onPart,
                        function_ref<void(const SharedEntry &)> onEntry = {}) {
  auto follow = [&](auto visit) {
    return [visit, onEntry](const SharedEntry &entry) {
      if (onEntry)
        onEntry(entry);
      visit(entry.second);
    };
  };
  auto onOps = [&](StringRef ops) {
    splitAtReferences(ops, '"', constants, onPart, follow(onPart));
  };
  splitAtReferences(ir, '\n', constants, onOps, follow(onOps));
}

size_t bench::expandedSize(StringRef ir, const SharedConstants &constants) {
  size_t size = 0;
  forEachPart(ir, constants, [&](StringRef part) { size += part.size(); });
  return size;
}

std::string bench::expandConstants(StringRef ir,
                                   const SharedConstants &constants) {
  std::string whole;
  whole.reserve(expandedSize(ir, constants));
  forEachPart(ir, constants, [&](StringRef part) { whole += part; });
  return whole;
}

std::string bench::expandSharedOps(StringRef ir,
                                   const SharedConstants &constants) {
  std::string result;
  splitAtReferences(
      ir, '\n', constants, [&](StringRef part) { result += part; },
      [&](const SharedEntry &entry) { result += entry.second; });
  return result;
}

void bench::collectConstants(StringRef ir, const SharedConstants &constants,
                             SharedConstants &used) {
  forEachPart(
      ir, constants, [](StringRef) {},
      [&](const SharedEntry &entry) { used.insert(entry); });
}

//===----------------------------------------------------------------------===//
// Strings
//===----------------------------------------------------------------------===//

static std::string intern(StringRef text, SharedConstants &constants) {
  return "@" + constants.try_emplace(hashContents(text), text).first->first;
}

/// `ir`, with each hexadecimal string of at least `least` characters replaced
/// by what `replace` gives for it, if it gives anything.
static std::string
replaceHexStrings(StringRef ir, size_t least,
                  function_ref<std::optional<std::string>(StringRef)> replace) {
  constexpr StringLiteral opening = "\"0x";
  std::string result;
  for (size_t at = ir.find(opening); at != StringRef::npos;
       at = ir.find(opening)) {
    size_t end = ir.find('"', at + 1);
    if (end == StringRef::npos)
      break;
    StringRef digits = ir.slice(at + 1, end);
    std::optional<std::string> replacement;
    if (digits.size() >= least && !digits.contains('\n'))
      replacement = replace(digits);
    result += ir.take_front(at + 1);
    result += replacement ? *replacement : digits;
    ir = ir.drop_front(end);
  }
  result += ir;
  return result;
}

std::string bench::extractConstants(StringRef ir, SharedConstants &constants) {
  return replaceHexStrings(ir, leastDigits, [&](StringRef digits) {
    return intern(digits, constants);
  });
}

std::string bench::abbreviateConstants(StringRef ir,
                                       const SharedConstants &constants) {
  if (constants.empty())
    return ir.str();
  return replaceHexStrings(ir, leastDigits, [&](StringRef digits) {
    std::string hash = hashContents(digits);
    return constants.contains(hash) ? std::optional("@" + hash) : std::nullopt;
  });
}

//===----------------------------------------------------------------------===//
// TextSharer
//===----------------------------------------------------------------------===//

/// Cuts printed IR, by its indentation, into pieces of whole lines that join to
/// it again. Each op directly in a module is a piece, and so is each alias. The
/// kernel, which is the first such op of several lines, is never shareable. Nor
/// are the modules' own lines.
static void
forEachSymbolText(StringRef ir,
                  function_ref<void(StringRef, bool isShareable)> visit) {
  auto indentOf = [](StringRef text) { return text.find_first_not_of(' '); };
  auto isAtEdge = [](StringRef code) {
    return code.starts_with("}") || code.starts_with("^");
  };
  bool hasSeenKernel = false;
  while (!ir.empty()) {
    auto [line, rest] = ir.split('\n');
    StringRef code = line.ltrim(' '),
              name =
                  code.take_until([](char c) { return c == ' ' || c == '('; });
    bool isFrame = isAtEdge(code) || code.starts_with("@") ||
                   name.rtrim('"').ends_with("module");
    size_t indent = indentOf(ir);
    bool hasBody = false;
    while (!isFrame && !rest.empty() &&
           (indentOf(rest) > indent ||
            (indentOf(rest) == indent && isAtEdge(rest.substr(indent))))) {
      hasBody = true;
      rest = rest.split('\n').second;
    }
    bool isKernel = hasBody && !std::exchange(hasSeenKernel, true);
    visit(ir.drop_back(rest.size()), !isFrame && !isKernel);
    ir = rest;
  }
}

bool TextSharer::isRepeat(uint64_t hash) {
  // The map reserves the two highest keys.
  return firstKernels.try_emplace(hash >> 1, kernel).first->second != kernel;
}

std::string TextSharer::replaceRepeats(StringRef ir, Replacer replace) {
  if (ir.size() < leastSharedBytes)
    return ir.str();
  std::string result;
  auto keep = [&](StringRef text) {
    result += replaceHexStrings(text, leastSharedBytes, [&](StringRef digits) {
      return isRepeat(llvm::xxh3_64bits(digits))
                 ? std::optional(replace(digits))
                 : std::nullopt;
    });
  };
  // Short repeated pieces are shared in runs.
  StringRef run;
  auto endRun = [&] {
    StringRef lines = run.rtrim('\n');
    if (lines.size() < leastSharedBytes)
      keep(run);
    else
      result += replace(lines) + run.substr(lines.size()).str();
    run = {};
  };
  forEachSymbolText(ir, [&](StringRef piece, bool isShareable) {
    uint64_t hash = isShareable ? llvm::xxh3_64bits(piece) : 0;
    if (!isShareable || !isRepeat(hash)) {
      endRun();
      return keep(piece);
    }
    bool isLong = piece.size() > leastSharedBytes;
    if (isLong)
      endRun();
    run = {run.empty() ? piece.data() : run.data(), run.size() + piece.size()};
    // Where a run ends depends only on its last piece, so kernels with almost
    // the same symbols still have most runs in common.
    constexpr size_t meanRunBytes = 4 * leastSharedBytes;
    if (isLong || hash % meanRunBytes < piece.size())
      endRun();
  });
  endRun();
  return result;
}

void TextSharer::beginKernel(ArrayRef<StringRef> texts) {
  ++kernel;
  for (StringRef text : texts)
    if (repeatedBytes < allowance)
      replaceRepeats(text, [&](StringRef part) {
        repeatedBytes += part.size();
        return std::string();
      });
}

std::string TextSharer::share(StringRef ir, SharedConstants &constants) {
  return replaceRepeats(ir, [&](StringRef part) {
    return repeatedBytes < allowance ? part.str() : intern(part, constants);
  });
}

std::string TextSharer::ownPart(StringRef ir) {
  return replaceRepeats(ir, [&](StringRef part) {
    return repeatedBytes < allowance ? part.str() : std::string();
  });
}

//===- Split.cpp ----------------------------------------------------------===//
//
// `--split-input-file`.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Bench/Bench.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::bench;

static bool hasCode(StringRef text) {
  SmallVector<StringRef> lines;
  llvm::SplitString(text, lines, "\r\n");
  return llvm::any_of(lines, [](StringRef line) {
    return !line.trim().empty() && !line.trim().starts_with("//");
  });
}

std::vector<std::string> bench::splitInput(StringRef text) {
  std::vector<std::string> parts;
  size_t start = 0;
  auto onChunk = [&](std::unique_ptr<llvm::MemoryBuffer> chunk, raw_ostream &) {
    size_t end = chunk->getBufferEnd() - text.begin();
    size_t lineStart = text.find_last_of("\r\n", end) + 1;
    StringRef line =
        text.slice(lineStart, text.find_first_of("\r\n", lineStart));
    // MLIR also splits at a marker within a comment, such as a CHECK line.
    if (end < text.size() && line.trim() != kDefaultSplitMarker)
      return success();
    if (StringRef part = text.slice(start, end); hasCode(part))
      parts.push_back(std::string(text.take_front(start).count('\n'), '\n') +
                      part.str());
    start = lineStart + line.size();
    return success();
  };
  std::ignore =
      splitAndProcessBuffer(llvm::MemoryBuffer::getMemBuffer(
                                text, "", /*RequiresNullTerminator=*/false),
                            onChunk, llvm::nulls());
  return parts;
}

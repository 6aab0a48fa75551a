#include "Split.h"

#include "RewriteBench/Bench/Bench.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

std::optional<int64_t> bench::firstLineOfCode(StringRef text) {
  StringRef code = text.ltrim();
  while (code.starts_with("//"))
    code = code.substr(code.find_first_of("\r\n")).ltrim();
  if (code.empty())
    return std::nullopt;
  return 1 + text.drop_back(code.size()).count('\n');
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
    if (StringRef part = text.slice(start, end); firstLineOfCode(part))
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

Expected<std::vector<std::string>>
bench::listFolder(StringRef folder, ArrayRef<StringRef> extensions) {
  namespace fs = llvm::sys::fs;
  std::vector<std::string> files;
  std::error_code code;
  for (fs::recursive_directory_iterator
           entry(folder, code, /*follow_symlinks=*/false),
       end;
       entry != end && !code; entry.increment(code)) {
    const std::string &path = entry->path();
    if (llvm::sys::path::filename(path).starts_with("."))
      entry.no_push();
    else if (llvm::is_contained(extensions, llvm::sys::path::extension(path)) &&
             !fs::is_directory(path))
      files.push_back(path);
  }
  if (code)
    return makeError("cannot read all of the folder '{0}': {1}", folder,
                     code.message());
  if (files.empty())
    return makeError("the folder '{0}' has no {1} file", folder,
                     extensions.front());
  llvm::sort(files);
  return files;
}

std::string bench::nameOfInputs(ArrayRef<std::string> paths) {
  auto nameOfPath = [](StringRef path) -> StringRef {
    if (path == "-")
      return "<stdin>";
    return path.rtrim('/').empty() ? path : path.rtrim('/');
  };
  return llvm::join(llvm::map_range(paths, nameOfPath), " + ");
}

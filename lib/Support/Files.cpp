#include "RewriteBench/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;
namespace fs = llvm::sys::fs;

using Contents = std::unique_ptr<llvm::MemoryBuffer>;

static Error tooLarge(uint64_t maxBytes) {
  return makeError("it is larger than the limit of {0} GiB", maxBytes >> 30);
}

/// A stream may never end.
static Expected<Contents> readStream(fs::file_t file, StringRef name) {
  constexpr size_t chunk = 1 << 16;
  SmallVector<char, 0> bytes;
  for (size_t size = chunk; size > 0;) {
    std::array<char, chunk> part;
    RB_TRY_ASSIGN(size, fs::readNativeFile(file, part));
    if (bytes.size() + size > maxTextBytes)
      return tooLarge(maxTextBytes);
    bytes.append(part.begin(), part.begin() + size);
  }
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bytes),
                                                         name);
}

static Expected<Contents> readUpTo(StringRef path, uint64_t maxBytes) {
  if (path == "-")
    return readStream(fs::getStdinHandle(), "<stdin>");
  RB_TRY_ASSIGN(fs::file_t file, fs::openNativeFileForRead(path));
  llvm::scope_exit closeFile([&] { std::ignore = fs::closeFile(file); });
  fs::file_status status;
  RB_TRY(llvm::errorCodeToError(fs::status(file, status)));
  if (!fs::is_regular_file(status))
    return readStream(file, path);
  if (status.getSize() > maxBytes)
    return tooLarge(maxBytes);
  return llvm::errorOrToExpected(llvm::MemoryBuffer::getOpenFile(
      file, path, status.getSize(),
      /*RequiresNullTerminator=*/maxBytes <= maxTextBytes));
}

Expected<Contents> bench::readFile(StringRef path, uint64_t maxBytes) {
  Expected<Contents> contents = readUpTo(path, maxBytes);
  if (!contents)
    return withContext("cannot read '" + path + "'", contents.takeError());
  return contents;
}

Expected<Contents> bench::readFile(StringRef path) {
  return readFile(path, maxTextBytes);
}

Expected<std::string> bench::decodeText(StringRef bytes) {
  ArrayRef<char> data(bytes.data(), bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(data)) {
    bytes.consume_front("\xEF\xBB\xBF");
    return bytes.str();
  }
  std::string text;
  if (!llvm::convertUTF16ToUTF8String(data, text))
    return makeError("it is truncated or damaged UTF-16");
  return text;
}

Expected<std::string> bench::readText(StringRef path) {
  RB_TRY_ASSIGN(Contents file, readFile(path));
  std::string text;
  RB_TRY(withContext("cannot read '" + path + "'",
                     decodeText(file->getBuffer()).moveInto(text)));
  return text;
}

static Error cannotWrite(StringRef path, Error cause) {
  return withContext(path == "-" ? "cannot write to standard output"
                                 : formatStr("cannot write '{0}'", path),
                     std::move(cause));
}

bool bench::isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || (!fs::status(path, status) && fs::is_other(status));
}

static std::string followLinks(StringRef path) {
  SmallString<128> target;
  return fs::real_path(path, target) ? path.str() : std::string(target);
}

static Error writeInPlace(StringRef path, StringRef contents,
                          fs::CreationDisposition disposition) {
  std::error_code code;
  llvm::raw_fd_ostream os(path, code, disposition);
  if (!code) {
    os << contents;
    os.flush();
    code = os.error();
    os.clear_error();
  }
  return llvm::errorCodeToError(code);
}

namespace {
/// A new file beside `path`, which is removed unless it replaces that, even on
/// a signal. LLVM's TempFile would take a '%' in the path for a wildcard.
class Replacement {
public:
  explicit Replacement(StringRef path)
      : path(followLinks(path)),
        temporary(formatStr("{0}.tmp-{1:x-}", this->path,
                            llvm::sys::Process::GetRandomNumber())) {
    llvm::sys::RemoveFileOnSignal(temporary);
  }
  Replacement(const Replacement &) = delete;
  Replacement &operator=(const Replacement &) = delete;
  ~Replacement() {
    unlink(temporary.c_str());
    llvm::sys::DontRemoveFileOnSignal(temporary);
  }

  Error write(StringRef contents) const {
    if (path.empty())
      return makeError("the path is empty");
    if (fs::is_directory(path))
      return makeError("it is a folder");
    return writeInPlace(temporary, contents, fs::CD_CreateNew);
  }
  Error commit(StringRef contents) const {
    RB_TRY(write(contents));
    return llvm::errorCodeToError(fs::rename(temporary, path));
  }

private:
  std::string path, temporary;
};
} // namespace

Error bench::writeFile(StringRef path, StringRef contents) {
  return cannotWrite(
      path, isStream(path) ? writeInPlace(path, contents, fs::CD_OpenExisting)
                           : Replacement(path).commit(contents));
}

Error bench::checkWritable(StringRef path) {
  return isStream(path) ? Error::success()
                        : cannotWrite(path, Replacement(path).write(""));
}

Error bench::createFolder(StringRef path) {
  if (std::error_code code = fs::create_directories(path))
    return makeError("cannot create the folder '{0}': {1}", path,
                     code.message());
  if (!fs::is_directory(path))
    return makeError("'{0}' is not a folder", path);
  return Error::success();
}

std::string bench::hashContents(StringRef contents) {
  return llvm::toHex(
      llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(contents)),
      /*LowerCase=*/true);
}

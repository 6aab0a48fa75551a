#include "RewriteBench/Support/Files.h"

#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <fcntl.h>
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
  if (contents)
    return contents;
  // A path reaches a worker in JSON, which has this in place of invalid bytes.
  StringRef hint = path.contains("\uFFFD") ? " (is its path UTF-8?)" : "";
  return withContext("cannot read '" + path + "'" + hint, contents.takeError());
}

Expected<Contents> bench::readFile(StringRef path) {
  return readFile(path, maxTextBytes);
}

Expected<std::string> bench::decodeText(StringRef bytes) {
  ArrayRef<char> data(bytes.data(), bytes.size());
  std::string text;
  if (!llvm::hasUTF16ByteOrderMark(data)) {
    bytes.consume_front("\xEF\xBB\xBF");
    text = bytes;
  } else if (!llvm::convertUTF16ToUTF8String(data, text)) {
    return makeError("it is truncated or damaged UTF-16");
  }
  // Parsers number lines by their line feeds. MLIR's bytecode has a zero byte.
  if (!StringRef(text).contains('\n') && !StringRef(text).contains('\0'))
    llvm::replace(text, '\r', '\n');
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
  return descriptorOf(path) ||
         (!fs::status(path, status) && fs::is_other(status));
}

static Error writeTo(int descriptor, StringRef contents, bool closes) {
  llvm::raw_fd_ostream os(descriptor, closes);
  os << contents;
  // LLVM closes none of the standard streams.
  if (closes && descriptor > STDERR_FILENO)
    os.close();
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return llvm::errorCodeToError(code);
}

static Error writeToStream(StringRef path, StringRef contents) {
  // Opened anew, a file that the shell appends to would lose its place.
  if (std::optional<int> descriptor = descriptorOf(path))
    return writeTo(*descriptor, contents, /*closes=*/false);
  RB_TRY_ASSIGN(int descriptor, fs::openNativeFileForWrite(
                                    path, fs::CD_OpenExisting, fs::OF_None));
  return writeTo(descriptor, contents, /*closes=*/true);
}

namespace {
/// A new file beside `path`, which is removed unless it replaces that, even on
/// a signal. LLVM's TempFile would take a '%' in the path for a wildcard.
class Replacement {
public:
  explicit Replacement(StringRef given) : path(resolvePath(given)) {
    // File systems allow 255 bytes.
    constexpr size_t longestName = 200;
    temporary =
        formatStr("{0}/{1}.tmp-{2:x-}", llvm::sys::path::parent_path(path),
                  llvm::sys::path::filename(path).take_front(longestName),
                  llvm::sys::Process::GetRandomNumber());
    addUnfinishedFile(temporary);
  }
  Replacement(const Replacement &) = delete;
  Replacement &operator=(const Replacement &) = delete;
  ~Replacement() {
    unlink(temporary.c_str());
    dropUnfinishedFile(temporary);
  }

  Error write(StringRef contents) const {
    RB_TRY_ASSIGN(int descriptor, create());
    return writeTo(descriptor, contents, /*closes=*/true);
  }
  Error commit(StringRef contents) const {
    RB_TRY(write(contents));
    return llvm::errorCodeToError(fs::rename(temporary, path));
  }

private:
  Expected<int> create() const;

  std::string path, temporary;
};
} // namespace

/// The new file gets the old one's mode, and its owner where that is allowed.
Expected<int> Replacement::create() const {
  if (path.empty())
    return makeError("the path is empty");
  fs::file_status old;
  std::error_code code = fs::status(path, old);
  if (code == std::errc::no_such_file_or_directory)
    return fs::openNativeFileForWrite(temporary, fs::CD_CreateNew, fs::OF_None);
  RB_TRY(llvm::errorCodeToError(code));
  if (fs::is_directory(old))
    return makeError("it is a folder");
  RB_TRY_ASSIGN(int descriptor, fs::openNativeFileForWrite(
                                    temporary, fs::CD_CreateNew, fs::OF_None,
                                    fs::owner_read | fs::owner_write));
  // Only root can set the user, but any member can set the group.
  std::ignore = fs::changeFileOwnership(descriptor, -1, old.getGroup());
  std::ignore = fs::changeFileOwnership(descriptor, old.getUser(), -1);
  std::ignore = fs::setPermissions(descriptor, old.permissions() & fs::all_all);
  return descriptor;
}

Error bench::writeFile(StringRef path, StringRef contents) {
  return cannotWrite(path, isStream(path) ? writeToStream(path, contents)
                                          : Replacement(path).commit(contents));
}

static Error checkOpenForWriting(int descriptor) {
  int flags = fcntl(descriptor, F_GETFL);
  return flags < 0 || (flags & O_ACCMODE) == O_RDONLY
             ? makeError("it is not open for writing")
             : Error::success();
}

Error bench::checkWritable(StringRef path) {
  if (std::optional<int> descriptor = descriptorOf(path))
    return cannotWrite(path, checkOpenForWriting(*descriptor));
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

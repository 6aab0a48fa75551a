#include "RewriteBench/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;
namespace fs = llvm::sys::fs;

Expected<std::unique_ptr<llvm::MemoryBuffer>> bench::readFile(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return makeError("cannot read '{0}': {1}", path,
                     buffer.getError().message());
  return std::move(*buffer);
}

static Error cannotWrite(StringRef path, Error cause) {
  return withContext("cannot write '" + path + "'", std::move(cause));
}

/// Whether `path` is a stream, which a rename would destroy.
static bool isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || (!fs::status(path, status) && fs::is_other(status));
}

static std::string followLinks(StringRef path) {
  SmallString<128> target;
  return fs::real_path(path, target) ? path.str() : std::string(target);
}

static Expected<fs::TempFile> createBeside(StringRef path) {
  if (path.empty())
    return makeError("the path is empty");
  if (fs::is_directory(path))
    return makeError("it is a folder");
  // Only the name is a pattern: a '%' in the folder's name must stay.
  std::string prefix = path.str();
  for (char &c : llvm::reverse(prefix)) {
    if (c == '/')
      break;
    if (c == '%')
      c = '_';
  }
  return fs::TempFile::create(prefix + ".tmp-%%%%%%");
}

static Error writeAll(llvm::raw_fd_ostream &os, StringRef contents) {
  os << contents;
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return llvm::errorCodeToError(code);
}

static Error replaceFile(StringRef path, StringRef contents) {
  RB_TRY_ASSIGN(fs::TempFile temp, createBeside(path));
  llvm::raw_fd_ostream os(temp.FD, /*shouldClose=*/false);
  if (Error error = writeAll(os, contents))
    return joinErrors(std::move(error), temp.discard());
  return temp.keep(path);
}

Error bench::writeFile(StringRef path, StringRef contents) {
  if (!isStream(path))
    return cannotWrite(path, replaceFile(followLinks(path), contents));
  std::error_code code;
  llvm::raw_fd_ostream os(path, code);
  return cannotWrite(path, code ? llvm::errorCodeToError(code)
                                : writeAll(os, contents));
}

Error bench::checkWritable(StringRef path) {
  if (isStream(path))
    return Error::success();
  Expected<fs::TempFile> temp = createBeside(followLinks(path));
  return cannotWrite(path, temp ? temp->discard() : temp.takeError());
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

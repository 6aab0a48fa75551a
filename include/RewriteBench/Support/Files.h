//===- Files.h --------------------------------------------------*- C++ -*-===//
//
// Reading files, and writing them so that no reader sees half of one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_FILES_H
#define REWRITEBENCH_SUPPORT_FILES_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/Limits.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::bench {

/// Reads `path`, or standard input for "-", up to `maxTextBytes`.
Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path);
/// Refuses a file of more than `maxBytes`.
Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path,
                                                       uint64_t maxBytes);

/// `bytes` as UTF-8. They are UTF-8 already, or UTF-16 with a byte-order mark.
Expected<std::string> decodeText(StringRef bytes);
/// Reads and decodes a text file.
Expected<std::string> readText(StringRef path);

/// Replaces `path` atomically, or writes to standard output for "-". Pipes and
/// devices are written in place, and symbolic links are followed.
Error writeFile(StringRef path, StringRef contents);

/// Whether `path` is such a stream, to which each write adds.
bool isStream(StringRef path);

/// Fails if `writeFile(path, ...)` would, and leaves `path` as it is.
Error checkWritable(StringRef path);

/// Creates the folder `path` with its parents.
Error createFolder(StringRef path);

/// The first 128 bits of the BLAKE3 hash of `contents`, in hexadecimal.
std::string hashContents(StringRef contents);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_FILES_H

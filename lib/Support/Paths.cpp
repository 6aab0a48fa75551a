#include "RewriteBench/Support/Paths.h"

#include "llvm/ADT/StringExtras.h"

#include <filesystem>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;
using Path = std::filesystem::path;

static bool isAmongDescriptors(const Path &path) {
  std::error_code ignored;
  return std::filesystem::equivalent(path.parent_path(), "/proc/self/fd",
                                     ignored);
}

std::string bench::resolvePath(StringRef path) {
  // Linux takes a longer chain of links for a loop.
  constexpr int mostLinks = 40;
  std::error_code code;
  Path reached = std::filesystem::absolute(path.str(), code);
  for (int links = 0; links <= mostLinks; ++links) {
    Path folder =
        std::filesystem::weakly_canonical(reached.parent_path(), code);
    if (code)
      break;
    reached = folder / reached.filename();
    Path target = std::filesystem::read_symlink(reached, code);
    if (code || isAmongDescriptors(reached))
      break;
    reached = folder / target;
  }
  return reached;
}

std::optional<int> bench::descriptorOf(StringRef path) {
  if (path == "-")
    return STDOUT_FILENO;
  Path reached = resolvePath(path);
  int descriptor = 0;
  if (!isAmongDescriptors(reached) ||
      !llvm::to_integer(reached.filename().string(), descriptor, 10))
    return std::nullopt;
  return descriptor;
}

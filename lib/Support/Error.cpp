#include "RewriteBench/Support/Error.h"

#include "RewriteBench/Support/Failure.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;

llvm::Error bench::withContext(const Twine &place, Error error) {
  if (!error)
    return Error::success();
  auto [failure, message] = takeFailure(std::move(error));
  return makeError(failure, "{0}: {1}", place.str(), message);
}

std::string bench::suggestNearest(StringRef name,
                                  ArrayRef<std::string> candidates) {
  if (candidates.empty())
    return "";
  // Of two that are equally near, a typing error more often keeps the start.
  auto distanceTo = [&](StringRef other) {
    return std::pair(name.edit_distance_insensitive(other),
                     name.end() - llvm::mismatch(name, other).first);
  };
  const std::string *nearest =
      llvm::min_element(candidates, [&](StringRef a, StringRef b) {
        return distanceTo(a) < distanceTo(b);
      });
  return formatStr("; did you mean '{0}'?", *nearest);
}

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
  const std::string *nearest =
      llvm::min_element(candidates, [&](StringRef a, StringRef b) {
        return name.edit_distance_insensitive(a) <
               name.edit_distance_insensitive(b);
      });
  return formatStr("; did you mean '{0}'?", *nearest);
}

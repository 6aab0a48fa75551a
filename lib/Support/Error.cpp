#include "RewriteBench/Support/Error.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir;

llvm::Error bench::withContext(const Twine &place, Error error) {
  if (!error)
    return Error::success();
  return makeError("{0}: {1}", place.str(), toString(std::move(error)));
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

#include "RewriteBench/Dialect/SharedConstants.h"

#include "RewriteBench/Dialect/ContextData.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

/// A constant is large from 32 KiB.
static constexpr size_t leastDigits = 1 << 16;

/// Offers `append` each string of `ir` that begins as `opening` does, without
/// its quotes, and the result so far. It returns whether it took its place.
static std::string
replaceStrings(StringRef ir, StringRef opening,
               function_ref<bool(StringRef, std::string &)> append) {
  std::string result;
  for (size_t at = ir.find(opening); at != StringRef::npos;
       at = ir.find(opening)) {
    result += ir.take_front(at + 1);
    StringRef contents = ir.slice(at + 1, ir.find('"', at + 1));
    if (!append(contents, result))
      result += contents;
    ir = ir.drop_front(at + 1 + contents.size());
  }
  result += ir;
  return result;
}

std::string bench::extractConstants(StringRef ir, SharedConstants &constants) {
  return replaceStrings(ir, "\"0x", [&](StringRef digits, std::string &result) {
    if (digits.size() < leastDigits)
      return false;
    result +=
        "@" + constants.try_emplace(hashContents(digits), digits).first->first;
    return true;
  });
}

std::string bench::abbreviateConstants(StringRef ir,
                                       const SharedConstants &constants) {
  return replaceStrings(ir, "\"0x", [&](StringRef digits, std::string &result) {
    if (digits.size() < leastDigits || constants.empty())
      return false;
    std::string hash = hashContents(digits);
    if (!constants.contains(hash))
      return false;
    result += "@" + hash;
    return true;
  });
}

std::string bench::expandConstants(StringRef ir,
                                   const SharedConstants &constants) {
  return replaceStrings(ir, "\"@", [&](StringRef hash, std::string &result) {
    auto found = constants.find(hash.drop_front().str());
    if (found == constants.end())
      return false;
    result += found->second;
    return true;
  });
}

using GivenConstants = ContextData<struct GivenConstantsTag, SharedConstants>;

void bench::registerConstants(DialectRegistry &registry,
                              SharedConstants constants) {
  GivenConstants::give(registry, std::move(constants));
}

const SharedConstants &bench::getConstants(MLIRContext &context) {
  return GivenConstants::get(context);
}

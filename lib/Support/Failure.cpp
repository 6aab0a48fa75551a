#include "RewriteBench/Support/Failure.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

char FailureError::ID;

bool bench::fromJSON(const json::Value &value, FailureKind &kind,
                     json::Path path) {
  std::string name;
  if (!json::fromJSON(value, name, path))
    return false;
  kind = parseEnum<FailureKind>(name).value_or(FailureKind::Other);
  return true;
}

DescribedFailure bench::takeFailure(Error error) {
  Failure failure;
  SmallVector<std::string> messages;
  llvm::handleAllErrors(
      std::move(error),
      [&](const FailureError &typed) {
        failure = typed.failure;
        messages.push_back(typed.message());
      },
      [&](const llvm::ErrorInfoBase &other) {
        messages.push_back(other.message());
      });
  return {std::move(failure), llvm::join(messages, "\n")};
}

Error bench::withKind(FailureKind kind, Error error) {
  if (!error)
    return Error::success();
  auto [failure, message] = takeFailure(std::move(error));
  failure.kind = kind;
  return makeError(failure, "{0}", message);
}

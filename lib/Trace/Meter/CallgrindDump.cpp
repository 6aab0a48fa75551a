#include "CallgrindDump.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

// A call takes three lines: "cfn=NAME", "calls=COUNT LINE" and "LINE COST".
Expected<CallgrindDump>
CallgrindDump::read(StringRef path, function_ref<bool(StringRef)> isWanted) {
  RB_TRY_ASSIGN(auto file, readFile(path, maxDataBytes));
  CallgrindDump dump;
  Calls *callee = nullptr;
  bool isSound = true, hasEnded = false;
  auto number = [&](StringRef text) {
    int64_t value = 0;
    // A cost of 0 is left out.
    isSound &= text.empty() || llvm::to_integer(text, value, 10);
    return value;
  };
  for (StringRef rest = file->getBuffer(), line; !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    if (line.consume_front("cfn=")) {
      callee = isWanted(line) ? &dump.functions[line.str()] : nullptr;
    } else if (callee && line.consume_front("calls=")) {
      callee->count += number(line.split(' ').first);
      callee->instructions += number(rest.split('\n').first.split(' ').second);
    } else if (line.consume_front("totals:")) {
      dump.instructions = number(line.trim());
      hasEnded = true;
    }
  }
  if (!isSound || !hasEnded)
    return makeError("Callgrind's file '{0}' is truncated or damaged", path);
  return dump;
}

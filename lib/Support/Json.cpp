#include "RewriteBench/Support/Json.h"

using namespace mlir;
using namespace mlir::bench;

Expected<json::Value> bench::parseJson(StringRef text) {
  constexpr int maxDepth = 100;
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\';
    else if (c == ']' || c == '}')
      --depth;
    else if ((c == '[' || c == '{') && ++depth > maxDepth)
      return makeError("nested more than {0} deep at byte {1}", maxDepth, i);
  }
  return json::parse(text);
}

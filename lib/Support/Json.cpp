#include "RewriteBench/Support/Json.h"
#include "RewriteBench/Support/Limits.h"

using namespace mlir;
using namespace mlir::bench;

Expected<json::Value> bench::parseJson(StringRef text) {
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
    else if ((c == '[' || c == '{') && ++depth > maxJsonNesting)
      return makeError("nested more than {0} deep at byte {1}", maxJsonNesting,
                       i);
  }
  return json::parse(text);
}

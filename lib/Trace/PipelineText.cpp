#include "PipelineText.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// Splits at each `separator` that is outside brackets and quotes.
static SmallVector<StringRef> splitOutside(StringRef text,
                                           StringRef separators) {
  SmallVector<StringRef> parts;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (auto [at, c] : llvm::enumerate(text)) {
    if (quote) {
      quote = c == quote ? 0 : quote;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (depth == 0 && separators.contains(c)) {
      parts.push_back(text.slice(std::exchange(start, at + 1), at).trim());
    } else {
      depth += int(c == '(' || c == '{') - int(c == ')' || c == '}');
    }
  }
  parts.push_back(text.substr(start).trim());
  llvm::erase(parts, "");
  return parts;
}

static PipelineElement parseElement(StringRef text) {
  size_t open = text.find_first_of("({");
  PipelineElement element{text.take_front(open).rtrim().str()};
  if (open == StringRef::npos)
    return element;
  StringRef inside = text.slice(open + 1, text.size() - 1);
  element.isNested = text[open] == '(';
  if (element.isNested) {
    element.nested = parsePipelineText(inside);
    return element;
  }
  for (StringRef option : splitOutside(inside, " \t\n")) {
    auto [key, value] = option.split('=');
    element.options.push_back({key.str(), option.contains('=')
                                              ? std::optional(value.str())
                                              : std::nullopt});
  }
  return element;
}

SmallVector<StringRef> bench::splitPipelineText(StringRef text) {
  return splitOutside(text, ",");
}

std::vector<PipelineElement> bench::parsePipelineText(StringRef text) {
  std::vector<PipelineElement> elements;
  llvm::transform(splitPipelineText(text), std::back_inserter(elements),
                  parseElement);
  return elements;
}

static std::string printElement(const PipelineElement &element) {
  if (element.isNested)
    return element.name + "(" + printPipelineText(element.nested) + ")";
  std::vector<std::string> options;
  options.reserve(element.options.size());
  for (const auto &[key, value] : element.options)
    options.push_back(value ? key + "=" + *value : key);
  return options.empty() ? element.name
                         : element.name + "{" + llvm::join(options, " ") + "}";
}

std::string bench::printPipelineText(ArrayRef<PipelineElement> elements) {
  return llvm::join(llvm::map_range(elements, printElement), ",");
}

StringRef bench::unwrapOptionValue(StringRef value) {
  bool isWrapped = value.size() >= 2 && StringRef("{\"'").contains(value[0]);
  return isWrapped ? value.drop_front().drop_back() : value;
}

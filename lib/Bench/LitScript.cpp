#include "LitScript.h"

#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace mlir;
using namespace mlir::bench;

namespace {
struct Directive {
  int64_t line = 0;
  StringRef keyword;
  std::string text;
};

/// What DEFINE and REDEFINE lines have set so far.
class Definitions {
public:
  Error define(const Directive &directive);
  Expected<std::string> expand(const Directive &directive) const;

private:
  /// The latest comes first, so that its value may use earlier ones.
  std::deque<std::pair<std::string, std::string>> values;
};
} // namespace

Error Definitions::define(const Directive &directive) {
  auto [left, value] = StringRef(directive.text).split('=');
  StringRef name = left.trim();
  if (!name.starts_with("%{") || !name.ends_with("}"))
    return makeError("line {0}: expected '{1} %{{name} = value'",
                     directive.line, directive.keyword);
  auto known = llvm::find_if(
      values, [&](const auto &entry) { return entry.first == name; });
  if (known != values.end())
    known->second = value.trim();
  else
    values.emplace_front(name, value.trim());
  return Error::success();
}

Expected<std::string> Definitions::expand(const Directive &directive) const {
  // Each definition can double the length.
  constexpr size_t maxLength = 1 << 20;
  std::string text = directive.text;
  for (const auto &[name, value] : values) {
    if (text.size() + StringRef(text).count(name) * value.size() > maxLength)
      return makeError("line {0} expands to more than 1 MiB", directive.line);
    text = llvm::join(llvm::split(text, name), value);
  }
  return text;
}

/// As in lit, the first keyword counts, wherever it is in the line.
static std::optional<Directive> findDirective(StringRef line, int64_t number) {
  StringRef keyword;
  size_t start = StringRef::npos;
  for (StringRef candidate : {"RUN:", "DEFINE:", "REDEFINE:", "XFAIL:",
                              "REQUIRES:", "UNSUPPORTED:", "END."})
    if (size_t at = line.find(candidate); at < start)
      std::tie(keyword, start) = std::tie(candidate, at);
  if (keyword.empty())
    return std::nullopt;
  return Directive{number, keyword,
                   line.substr(start + keyword.size()).rtrim().str()};
}

/// A directive that ends in a backslash is joined to the next.
static Expected<std::vector<Directive>> listDirectives(StringRef text) {
  std::vector<Directive> directives;
  auto isOpen = [&] {
    return !directives.empty() && directives.back().text.ends_with('\\');
  };
  for (int64_t number = 1; !text.empty(); ++number) {
    StringRef line = text.take_front(text.find_first_of("\r\n"));
    text = text.substr(line.size());
    text = text.substr(text.starts_with("\r\n") ? 2 : 1);
    std::optional<Directive> next = findDirective(line, number);
    if (!next || (next->keyword == "END." && !next->text.empty()))
      continue;
    if (next->keyword == "END." ||
        (isOpen() && next->keyword != directives.back().keyword))
      break;
    if (isOpen()) {
      directives.back().text.pop_back();
      directives.back().text += next->text;
    } else {
      directives.push_back(std::move(*next));
    }
  }
  if (isOpen())
    return makeError("line {0} ends in a backslash, and no {1} line follows",
                     directives.back().line,
                     directives.back().keyword.drop_back());
  return directives;
}

Expected<LitScript> bench::parseLitScript(StringRef text) {
  RB_TRY_ASSIGN(std::vector<Directive> directives, listDirectives(text));
  LitScript script;
  Definitions definitions;
  for (const Directive &directive : directives) {
    if (directive.keyword == "RUN:") {
      RB_TRY_ASSIGN(std::string command, definitions.expand(directive));
      script.runLines.push_back({directive.line, std::move(command)});
    } else if (directive.keyword.ends_with("DEFINE:")) {
      RB_TRY(definitions.define(directive));
    } else if (directive.keyword == "XFAIL:") {
      script.mayFail = true;
    } else {
      script.isConditional = true;
    }
  }
  return script;
}

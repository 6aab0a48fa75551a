#include "Shell.h"

#include "RewriteBench/Support/Quoting.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

/// Whether `text` ends as a directive does before its colon: in capitals, as
/// RUN, CHECK-NEXT, CHECK-COUNT-2 and CHECK{LITERAL} do.
static bool endsLikeDirective(StringRef text) {
  text.consume_back("}");
  text = text.rtrim("-0123456789").take_back(3);
  return text.size() == 3 && llvm::all_of(text, llvm::isUpper);
}

std::string bench::hideDirectives(StringRef text) {
  std::string result;
  result.reserve(text.size());
  bool inString = false, inComment = false, isEscaped = false;
  for (char c : text) {
    StringRef before = result;
    bool endsDirective = (c == ':' && endsLikeDirective(before)) ||
                         (c == '.' && inString && before.ends_with("END"));
    if (c == '\n')
      inString = inComment = false;
    else if (c == '"' && !isEscaped && !inComment)
      inString = !inString;
    else if (c == '/' && !inString && before.ends_with("/"))
      inComment = true;
    isEscaped = c == '\\' && !isEscaped;
    if (!endsDirective)
      result += c;
    else if (inString)
      result += "\\" + llvm::utohexstr(c);
    else
      result += {' ', c};
  }
  return result;
}

static std::string quoteWord(StringRef word) {
  std::string quoted;
  for (char c : quoteForShell(word)) {
    // Empty quotes split what lit would take for a directive, for %(line), or
    // for its own stand-in for a percent sign.
    StringRef before = quoted;
    if ((c == ':' && endsLikeDirective(before)) ||
        (c == '(' && before.ends_with("%")) ||
        (c == '#' && before.ends_with("_MARKER_")))
      quoted += "''";
    quoted += c;
  }
  return quoted;
}

std::string bench::spellForShell(ArrayRef<std::string> words) {
  return llvm::join(llvm::map_range(words, quoteWord), " ");
}

std::string bench::spellForLit(ArrayRef<std::string> words) {
  return llvm::join(llvm::split(spellForShell(words), '%'), "%%");
}

std::string bench::anchorPath(StringRef path) {
  SmallString<128> whole = path;
  if (llvm::sys::fs::exists(whole))
    std::ignore = llvm::sys::fs::make_absolute(whole);
  return std::string(whole);
}

std::string bench::anchorPathsIn(StringRef pipeline) {
  std::string result, oneLine = pipeline.str();
  std::ranges::replace_if(oneLine, llvm::isSpace, ' ');
  pipeline = oneLine;
  int depth = 0;
  while (!pipeline.empty()) {
    StringRef word = pipeline.take_until(
        [](char c) { return StringRef("{}=, \"'").contains(c); });
    std::string path =
        depth > 0 && word.contains('.') && llvm::sys::fs::is_regular_file(word)
            ? anchorPath(word)
            : word.str();
    // A space ends an option, so such a path needs the quotes that it has.
    bool isQuoted = StringRef(result).ends_with("\"");
    result += path.find(' ') == std::string::npos || isQuoted
                  ? path
                  : "\"" + path + "\"";
    StringRef mark = pipeline.substr(word.size(), 1);
    depth += int(mark == "{") - int(mark == "}");
    result += mark;
    pipeline = pipeline.substr(word.size() + 1);
  }
  return result;
}

std::string bench::upstreamFile(StringRef path) {
  return (REWRITE_BENCH_LLVM_ROOT "/" + path).str();
}

Words bench::optCommand(const Setup &setup, StringRef pipeline, bool hasUOps) {
  Words words{upstreamFile("bin/mlir-opt")};
  if (std::optional<std::string> own = setup.optOf(Arm::Candidate)) {
    words = {StringRef(*own).contains('/') ? anchorPath(*own) : *own};
    llvm::append_range(words, setup.optArguments);
  } else if (hasUOps || pipeline.contains("(uop-") ||
             pipeline.contains(",uop-")) {
    SmallString<128> beside = llvm::sys::path::parent_path(setup.program);
    llvm::sys::path::append(beside, "uop-opt");
    words = {llvm::sys::fs::exists(beside) ? beside.c_str() : "uop-opt"};
    for (const std::string &path : setup.includeDirs)
      words.insert(words.end(), {"-I", anchorPath(path)});
  }
  for (const std::string &path : setup.dialectPlugins)
    words.push_back("--load-dialect-plugin=" + anchorPath(path));
  for (const std::string &path : setup.passPlugins)
    words.push_back("--load-pass-plugin=" + anchorPath(path));
  if (setup.allowsUnregisteredDialects)
    words.emplace_back("--allow-unregistered-dialect");
  words.push_back("--pass-pipeline=" + anchorPathsIn(pipeline));
  return words;
}

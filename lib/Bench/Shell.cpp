#include "Shell.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::bench;

static std::string quoteWord(StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char c) {
        return llvm::isAlnum(c) || StringRef("-_./=,+").contains(c);
      }))
    return word.str();
  std::string quoted = "'";
  for (char c : word) {
    if (c == '\'')
      quoted += "'\"'\"'";
    else
      quoted += llvm::isSpace(c) ? ' ' : c;
  }
  return quoted + "'";
}

std::string bench::spellForShell(ArrayRef<std::string> words) {
  return llvm::join(llvm::map_range(words, quoteWord), " ");
}

std::string bench::anchorPath(StringRef path) {
  SmallString<128> whole = path;
  if (llvm::sys::fs::exists(whole))
    std::ignore = llvm::sys::fs::make_absolute(whole);
  return std::string(whole);
}

std::string bench::anchorPathsIn(StringRef pipeline) {
  std::string result;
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

Expected<CommandOutcome> bench::runCommandOn(ArrayRef<std::string> words,
                                             StringRef input, Seconds timeout) {
  namespace sys = llvm::sys;
  llvm::ErrorOr<std::string> program = sys::findProgramByName(words.front());
  if (!program || !sys::fs::can_execute(*program))
    return makeError("there is no program '{0}'", words.front());
  SmallString<128> folder;
  if (std::error_code code =
          sys::fs::createUniqueDirectory("rewrite-bench", folder))
    return makeError("cannot create a temporary folder: {0}", code.message());
  llvm::scope_exit remove(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string in = (folder + "/input").str(), out = (folder + "/output").str(),
              errors = (folder + "/errors").str(), problem;
  RB_TRY(writeFile(in, input));
  CommandOutcome outcome;
  outcome.exitCode = sys::ExecuteAndWait(
      *program, SmallVector<StringRef>(words.begin(), words.end()),
      std::nullopt, {StringRef(in), StringRef(out), StringRef(errors)},
      unsigned(std::min(std::ceil(timeout.count()), 1e9)), /*MemoryLimit=*/0,
      &problem);
  RB_TRY_ASSIGN(auto output, readFile(out));
  RB_TRY_ASSIGN(auto messages, readFile(errors));
  outcome.output = output->getBuffer();
  outcome.errors = outcome.exitCode < 0 ? problem : messages->getBuffer().str();
  return outcome;
}

#include "OptRuns.h"

#include "RewriteBench/Trace/Pipeline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::bench;

//===----------------------------------------------------------------------===//
// Commands
//===----------------------------------------------------------------------===//

namespace {
struct LitCommand {
  /// The program comes first. Redirections, `not` and `env` are taken out.
  std::vector<std::string> words;
  /// The file after a '<'.
  std::optional<std::string> input;
  bool mayFail = false, feedsNext = false;
};
} // namespace

/// `separator` is the operator that follows the command.
static LitCommand parseLitCommand(StringRef text, StringRef separator) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> tokens;
  llvm::cl::TokenizeGNUCommandLine(text, saver, tokens);

  LitCommand command{.mayFail = separator == "||",
                     .feedsNext = separator == "|"};
  for (ArrayRef rest = tokens; !rest.empty();) {
    StringRef word = rest.consume_front(), redirection = word.ltrim("12&");
    if (redirection.starts_with("<") || redirection.starts_with(">")) {
      StringRef file = redirection.ltrim("<>&");
      if (file.empty() && !rest.empty())
        file = rest.consume_front();
      if (redirection.starts_with("<"))
        command.input = file;
    } else if (command.words.empty() && (word == "not" || word == "!")) {
      command.mayFail = true;
    } else if (!command.words.empty() ||
               (word != "env" && word != "--crash" && !word.contains('='))) {
      command.words.push_back(word.str());
    }
  }
  return command;
}

/// Splits `line` at the operators that are outside quotes.
static std::vector<LitCommand> parseLitCommands(StringRef line) {
  std::vector<LitCommand> commands;
  size_t start = 0;
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    char c = line[at];
    StringRef pair = line.substr(at, 2);
    if (c == '\\' && quote != '\'') {
      ++at;
    } else if (quote) {
      quote = c == quote ? 0 : quote;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '|' || c == ';' || pair == "&&") {
      StringRef separator =
          pair == "||" || pair == "&&" ? pair : pair.take_front();
      commands.push_back(parseLitCommand(line.slice(start, at), separator));
      start = at + separator.size();
      at = start - 1;
    }
  }
  commands.push_back(parseLitCommand(line.substr(start), ""));
  return commands;
}

/// Such as mlir-opt, %bin/foo-opt, %mlir_opt and %{foo-opt}.
static bool namesOptProgram(StringRef word) {
  word = word.rtrim('}');
  return !word.starts_with("-") &&
         (word.ends_with("-opt") || word.ends_with("_opt"));
}

//===----------------------------------------------------------------------===//
// Flags
//===----------------------------------------------------------------------===//

/// The flags of every `*-opt` program whose value may be the next word.
static bool takesOptValue(StringRef flag) {
  static const llvm::Regex flags(
      "^(o|p|pass-pipeline|debug-only|load-(pass|dialect)-plugin|irdl-file|"
      "(log|profile)-actions-to|log-mlir-actions-filter|emit-bytecode-version|"
      "mlir-(elide|print)-.*-if-larger|mlir-print-ir-(after|before|tree-dir)|"
      "mlir-(timing|pass-statistics)-display|mlir-debug-counter)$");
  return flags.match(flag);
}

/// The flags of every `*-opt` program that are not passes.
static bool isCommonOptFlag(StringRef flag) {
  static const llvm::Regex flags(
      "^(debug|stats|color|verify-(each|roundtrip)|dump-pass-pipeline|"
      "no-implicit-module|output-split-marker|emit-bytecode|"
      "elide-resource-data-from-bytecode|run-reproducer|show-dialects|"
      "list-passes|help(-.*)?|version|remarks?-(filter.*|format|output-file)|"
      "remark-policy|mlir-(print|elide|disable|pass-pipeline)-.*|"
      "mlir-(timing|pass-statistics|pretty-debuginfo|output-format|"
      "use-nameloc-as-prefix|generate-reproducer|enable-debugger-hook|"
      "diagnostic-verbosity-level|very-unsafe-disable-verifier-on-parsing))$");
  return flags.match(flag) || takesOptValue(flag);
}

namespace {
/// Builds a run from the commands of a chain.
class OptRunBuilder {
public:
  OptRunBuilder(StringRef test, ArrayRef<std::string> optArguments)
      : test(test), optArguments(optArguments) {}

  /// `isFed` says whether its standard input is the test, or the output of
  /// earlier commands on the test.
  void addCommand(const LitCommand &command, bool isFed);
  /// Records why the run cannot be measured. Only the first reason is kept.
  void obstruct(OmissionReason reason, const Twine &detail = "") {
    if (!run.obstacle)
      run.obstacle = {reason, detail.str()};
  }
  OptRun finish();

private:
  /// Takes the flag at the front of `words`, with its value.
  void addFlag(ArrayRef<std::string> &words);
  void addPasses(StringRef text);

  StringRef test;
  ArrayRef<std::string> optArguments;
  std::vector<std::string> passes;
  OptRun run;
};
} // namespace

void OptRunBuilder::addPasses(StringRef text) {
  // A path within an option, such as %S/script.mlir.
  static const llvm::Regex path("%[Sp](/[^ ,{}\"']*)");
  StringRef folder = llvm::sys::path::parent_path(test);
  std::string expanded;
  for (SmallVector<StringRef, 2> groups; text.contains('%');) {
    expanded += text.take_front(text.find('%'));
    text = text.substr(text.find('%'));
    if (!path.match(text, &groups) || groups[0].data() != text.data())
      return obstruct(OmissionReason::Substitution,
                      text.take_front(text.find_first_of(" ,)")));
    StringRef quote = folder.find_first_of(" ,") != StringRef::npos &&
                              !expanded.ends_with('"') &&
                              !expanded.ends_with('\'')
                          ? "\""
                          : "";
    expanded +=
        (quote + (folder.empty() ? "." : folder) + groups[1] + quote).str();
    text = text.substr(groups[0].size());
  }
  if (expanded += text; !expanded.empty())
    passes.push_back(std::move(expanded));
}

void OptRunBuilder::addFlag(ArrayRef<std::string> &words) {
  StringRef word = StringRef(words.consume_front()).ltrim('-');
  auto [flag, value] = word.split('=');
  if (flag == word && takesOptValue(flag) && !words.empty())
    value = words.consume_front();
  bool isOn = value != "0" && !value.equals_insensitive("false");
  auto isWord = [&](StringRef given) { return given.ltrim('-') == word; };

  if (flag == "split-input-file") {
    run.splitsInput = true;
  } else if (flag == "verify-diagnostics") {
    run.verifiesDiagnostics |= isOn;
  } else if (flag == "allow-unregistered-dialect") {
    run.allowsUnregisteredDialects |= isOn;
  } else if (flag == "pass-pipeline" || flag == "p") {
    value = value.trim();
    addPasses(stripAnchor(value.consume_front("any(")
                              ? "builtin.module(" + value.str()
                              : value.str()));
  } else if (!isCommonOptFlag(flag) && llvm::none_of(optArguments, isWord)) {
    addPasses(value.empty() ? flag.str() : (flag + "{" + value + "}").str());
  }
}

void OptRunBuilder::addCommand(const LitCommand &command, bool isFed) {
  if (command.mayFail)
    obstruct(OmissionReason::Negative, "the command is expected to fail");
  SmallVector<StringRef> inputs;
  for (ArrayRef words = ArrayRef(command.words).drop_front(); !words.empty();) {
    if (words.front().size() > 1 && words.front().starts_with('-'))
      addFlag(words);
    else
      inputs.push_back(words.consume_front());
  }
  llvm::erase(inputs, "-");
  if (inputs.empty() && command.input)
    inputs.push_back(*command.input);
  if (inputs.empty() && !isFed)
    obstruct(OmissionReason::OtherInput, "the output of another program");
  // A word such as %flags may stand for passes.
  static const llvm::Regex file("^([^%]|%/?[StTp]($|[^a-zA-Z_]))");
  for (StringRef input : inputs)
    if (input != "%s" && input != "%/s")
      obstruct(file.match(input) ? OmissionReason::OtherInput
                                 : OmissionReason::Substitution,
               input);
}

OptRun OptRunBuilder::finish() {
  if (passes.empty())
    obstruct(OmissionReason::NoPipeline);
  run.pipeline = llvm::join(passes, ",");
  return std::move(run);
}

std::vector<OptRun> bench::findOptRuns(const RunLine &runLine, StringRef test,
                                       ArrayRef<std::string> optArguments) {
  std::vector<OptRun> runs;
  std::optional<OptRunBuilder> chain;
  auto endChain = [&] {
    if (chain)
      runs.emplace_back(chain->finish()).line = runLine.number;
    chain.reset();
  };
  bool isFed = false;
  for (const LitCommand &command : parseLitCommands(runLine.text)) {
    bool isOpt = !command.words.empty() && namesOptProgram(command.words[0]);
    // Only the suite's configuration knows which branch runs.
    bool isBranch = llvm::is_contained(command.words, "%if") &&
                    llvm::any_of(command.words, namesOptProgram);
    // A command that names the test starts from it again.
    if (!isOpt || !isFed || llvm::is_contained(command.words, "%s"))
      endChain();
    if ((isOpt || isBranch) && !chain)
      chain.emplace(test, optArguments);
    if (isBranch)
      chain->obstruct(OmissionReason::Substitution, "%if");
    if (isOpt)
      chain->addCommand(command, isFed);
    isFed = command.feedsNext &&
            (chain || command.words == std::vector<std::string>{"cat", "%s"});
  }
  endChain();
  return runs;
}

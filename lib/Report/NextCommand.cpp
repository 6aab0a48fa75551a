#include "NextCommand.h"

#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/TextWidth.h"
#include "RewriteBench/Support/Quoting.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static bool isNamed(const Invocation::Option &option,
                    ArrayRef<StringRef> names) {
  return !option.empty() && llvm::is_contained(names, option.front());
}

bool bench::wasGivenAny(const Invocation &run, ArrayRef<StringRef> names) {
  return llvm::any_of(
      llvm::concat<const Invocation::Option>(run.common, run.others),
      [&](const Invocation::Option &option) { return isNamed(option, names); });
}

Invocation bench::inferInvocation(const Report &report, StringRef path) {
  Invocation run{"rewrite-bench", "", {path.str()}};
  // A suite's report does not hold a pipeline that can be run again.
  if (report.suite)
    run = {run.program,
           "suite",
           {StringRef(report.model).split(" + ").first.str()}};
  auto add = [&](const std::string &name, ArrayRef<std::string> values) {
    for (const std::string &value : values)
      run.common.push_back({name, value});
  };
  const RunOptions &options = report.options;
  add("--load-pass-plugin", options.passPlugins);
  add("--load-dialect-plugin", options.dialectPlugins);
  for (Arm arm : bothArms) {
    if (options.opts)
      add(formatStr("--{0}-opt", nameOf(arm)), (*options.opts)[arm]);
    if (options.armPlugins)
      add(formatStr("--{0}-plugin", nameOf(arm)), (*options.armPlugins)[arm]);
  }
  if (options.optArguments)
    add("--opt-arg", *options.optArguments);
  if (options.lowerWith)
    add("--lower-with", *options.lowerWith);
  return run;
}

NextCommand::NextCommand(const Invocation &run, StringRef command)
    : run(run), command(command), inputs(run.inputs), options(run.common) {}

NextCommand &NextCommand::keep(ArrayRef<StringRef> names) {
  for (const Invocation::Option &option : run.others)
    if (isNamed(option, names))
      options.push_back(option);
  return *this;
}

NextCommand &NextCommand::keepAll() {
  llvm::append_range(options, run.others);
  return *this;
}

NextCommand &NextCommand::drop(ArrayRef<StringRef> names) {
  llvm::erase_if(options, [&](const Invocation::Option &option) {
    return isNamed(option, names);
  });
  return *this;
}

NextCommand &NextCommand::set(Invocation::Option option) {
  drop(StringRef(option.front()));
  options.push_back(std::move(option));
  return *this;
}

NextCommand &NextCommand::replaceInputs(std::string path) {
  inputs = {std::move(path)};
  return *this;
}

/// Puts a backslash before each of `special`.
static std::string addBackslashes(StringRef text, StringRef special) {
  std::string result;
  for (char c : text)
    result += special.contains(c) ? std::string{'\\', c} : std::string{c};
  return result;
}

NextCommand &NextCommand::narrowTo(const KernelResult *kernel) {
  if (!kernel)
    return keep({"--kernel"});
  std::string name = kernel->name;
  // Among several models, a layer's name starts with that of its model.
  std::string layer = firstLayer(*kernel);
  auto [model, ownLayer] = StringRef(layer).split(": ");
  auto holdsModel = [&](StringRef input) {
    return model == input || model.starts_with(input.rtrim('/').str() + "/");
  };
  if (kernel->uses && kernel->uses->contains(model.str()) &&
      llvm::any_of(inputs, holdsModel) &&
      !wasGivenAny(run, optionsOfOneModel) &&
      !wasGivenAny(run, {"--split-input-file"})) {
    replaceInputs(model.str());
    // Such a name tells apart the kernels of several models.
    if (StringRef(name).contains("_v"))
      name = ownLayer;
  }
  return set({"--kernel", addBackslashes(name, "\\*?[]{}")});
}

static std::string spellOption(const Invocation::Option &option) {
  // A value with a dash of its own could be taken for an option.
  bool isAttached = option.size() == 2 && option[0].starts_with("--") &&
                    option[1].starts_with('-');
  return llvm::join(llvm::map_range(option, quoteForShell),
                    isAttached ? "=" : " ");
}

std::string NextCommand::offer(StringRef purpose) const {
  constexpr size_t mostBytes = 2000;
  std::vector<std::string> words{quoteForShell(run.program)};
  if (!command.empty())
    words.push_back(quoteForShell(command));
  for (const std::string &input : inputs)
    words.push_back(quoteForShell(
        input.starts_with('-') && input != "-" ? "./" + input : input));
  llvm::append_range(words, llvm::map_range(options, spellOption));
  std::string text = llvm::join(words, " ");
  if (text.size() > mostBytes)
    return formatStr("Next, {0}, run it on fewer inputs.", purpose);
  if (llvm::is_contained(inputs, "-"))
    return "Next, on the same standard input: " + text;
  std::string line = formatStr("Next, {0}: {1}", purpose, text),
              shorter = "Next: " + text;
  // A line that is too long in any case may as well keep its purpose.
  return displayWidth(line) > TextStyle::defaultWidth &&
                 displayWidth(shorter) <= TextStyle::defaultWidth
             ? shorter
             : line;
}

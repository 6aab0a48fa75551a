#include "CommandLine.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include <sstream>

using namespace mlir;
using namespace mlir::bench;
namespace po = boost::program_options;

CommandLine::CommandLine(std::string usage, std::string example)
    : usage(std::move(usage)), example(std::move(example)) {}

CommandLine::~CommandLine() = default;

void CommandLine::section(StringRef title) {
  constexpr unsigned lineLength = 100;
  sections.emplace_back(title.str(), lineLength);
}

void CommandLine::value(StringRef name, StringRef placeholder, StringRef help,
                        Setter set) {
  if (llvm::is_contained(withheld, name))
    return;
  // Boost declares -I as ",I".
  std::string declared =
      name.starts_with("-") ? "," + name.drop_front().str() : name.str();
  sections.back().add_options()(
      declared.c_str(), po::value<std::string>()->value_name(placeholder.str()),
      help.str().c_str());
  options[name.str()] = std::move(set);
}

void CommandLine::flag(StringRef name, StringRef help, bool &target,
                       bool whenGiven) {
  flag(name, help, [&target, whenGiven] { target = whenGiven; });
}

void CommandLine::flag(StringRef name, StringRef help,
                       std::function<void()> set) {
  if (llvm::is_contained(withheld, name))
    return;
  sections.back().add_options()(name.str().c_str(), help.str().c_str());
  options[name.str()] = [set = std::move(set)](StringRef) {
    set();
    return Error::success();
  };
}

void CommandLine::list(StringRef name, StringRef placeholder, StringRef help,
                       std::vector<std::string> &target) {
  auto append = [&target](StringRef given) {
    target.push_back(given.str());
    return Error::success();
  };
  value(name, placeholder, help, append);
}

void CommandLine::choice(StringRef name, StringRef help,
                         std::vector<std::string> choices,
                         std::function<void(StringRef)> set) {
  std::string listed = llvm::join(choices, "|");
  value(name, listed, help,
        [listed, choices = std::move(choices),
         set = std::move(set)](StringRef given) -> Error {
          if (!llvm::is_contained(choices, given))
            return makeError("expected {0}{1}", listed,
                             suggestNearest(given, choices));
          set(given);
          return Error::success();
        });
}

Expected<uint64_t> CommandLine::parseInteger(StringRef text, uint64_t least,
                                             uint64_t most) {
  uint64_t value = 0;
  if (text.getAsInteger(10, value) || value < least)
    return makeError("expected a whole number of at least {0}", least);
  if (value > most)
    return makeError("expected at most {0}", most);
  return value;
}

Expected<double> CommandLine::parseNumber(StringRef text, Sign sign) {
  double value = 0;
  if (text.getAsDouble(value) || !std::isfinite(value) || value < 0 ||
      (value == 0 && sign == Sign::Positive))
    return makeError("expected a number {0}",
                     sign == Sign::Positive ? "above 0" : "of at least 0");
  return value;
}

std::string CommandLine::help() const {
  po::options_description all(100);
  for (const po::options_description &section : sections)
    all.add(section);
  std::ostringstream text;
  text << usage << '\n' << all << "\nExample:\n  " << example << '\n';
  return text.str();
}

static std::string withDashes(const std::string &name) {
  return StringRef(name).starts_with("-") ? name : "--" + name;
}

Error CommandLine::checkIsValue(const std::string &name, StringRef word) const {
  if (!word.starts_with("-") || llvm::is_contained(anyWord, name))
    return Error::success();
  // The second form is that of -Iinclude.
  bool isOurs = declares(word.ltrim('-').split('=').first) ||
                declares(word.take_front(2));
  if (isOurs || (word.starts_with("--") && !llvm::is_contained(freeText, name)))
    return makeError("{0} has no value: '{1}' follows it. If that is the "
                     "value, write {0}{2}{1}",
                     withDashes(name), word, name.starts_with('-') ? "" : "=");
  return Error::success();
}

Error CommandLine::apply(const std::string &name,
                         ArrayRef<std::string> values) {
  if (StringRef flag = name;
      flag.consume_back("=") && attached.contains(flag.str())) {
    RB_TRY(attached[flag.str()](values.front()));
    RB_TRY(apply(flag.str(), {}));
    spelled.back().front() += "=" + values.front();
    return Error::success();
  }
  auto option = options.find(name);
  if (option == options.end()) {
    std::vector<std::string> names{"--help"};
    for (const auto &[known, unused] : options)
      names.push_back(withDashes(known));
    return makeError("unknown option '{0}'{1}", withDashes(name),
                     suggestNearest(withDashes(name), names));
  }

  given.push_back(name);
  llvm::append_range(spelled.emplace_back(1, withDashes(name)), values);
  StringRef text = values.empty() ? StringRef() : values.front();
  return withContext("bad value '" + text + "' for " + withDashes(name),
                     option->second(text));
}

Expected<std::optional<std::vector<std::string>>>
CommandLine::parse(ArrayRef<std::string> arguments, size_t least, size_t most) {
  if (llvm::is_contained(arguments, "--help") ||
      llvm::is_contained(arguments, "-h")) {
    RB_TRY(writeFile("-", help()));
    return std::nullopt;
  }
  po::options_description all;
  for (const po::options_description &section : sections)
    all.add(section);
  // Boost would give a flag with an optional value the next word.
  auto keepAttached = [&](const std::string &word) {
    auto [name, value] = StringRef(word).ltrim('-').split('=');
    return word.starts_with('-') && !value.empty() &&
                   attached.contains(name.str())
               ? std::pair(name.str() + "=", value.str())
               : std::pair<std::string, std::string>();
  };
  std::vector<po::option> parsed;
  try {
    // One dash will do, as in mlir-opt. An abbreviation will not: it would
    // break when an option is added.
    namespace style = po::command_line_style;
    parsed = po::command_line_parser(arguments.vec())
                 .options(all)
                 .style((style::unix_style | style::allow_long_disguise) &
                        ~style::allow_guessing)
                 .extra_parser(keepAttached)
                 .allow_unregistered()
                 .run()
                 .options;
  } catch (const po::error &error) {
    return makeError("{0}", error.what());
  }

  std::vector<std::string> positional;
  for (const po::option &option : parsed) {
    if (option.original_tokens.size() > 1)
      RB_TRY(checkIsValue(option.string_key, option.original_tokens.back()));
    if (option.string_key.empty())
      llvm::append_range(positional, option.value);
    else
      RB_TRY(apply(option.string_key, option.value));
  }
  StringRef synopsis = firstLineOf(usage);
  if (positional.size() < least)
    return makeError("an argument is missing\n{0}\nTry --help.", synopsis);
  if (positional.size() > most)
    return makeError("unexpected argument '{0}'\n{1}\nTry --help.",
                     positional[most], synopsis);
  return positional;
}

//===- CommandLine.h --------------------------------------------*- C++ -*-===//
//
// Declaring and parsing a command's options.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_COMMANDLINE_H
#define REWRITEBENCH_LIB_DRIVER_COMMANDLINE_H

#include "RewriteBench/Support/Json.h"

#include <memory>

namespace boost::program_options {
class options_description; // NOLINT(readability-identifier-naming)
} // namespace boost::program_options

namespace mlir::bench {

/// Which numbers an option takes.
enum class Sign { Positive, NonNegative };

class CommandLine {
public:
  /// `--help` prints `usage`, the options, then `example`.
  CommandLine(std::string usage, std::string example);
  ~CommandLine();

  /// These options are passed over when a shared section declares them.
  void withhold(std::vector<std::string> names) { withheld = std::move(names); }

  /// Starts a titled part of the help.
  void section(StringRef title);

  /// Takes each value given for an option, in order, so that the last one wins.
  /// Its error says what was expected.
  using Setter = std::function<Error(StringRef)>;
  void value(StringRef name, StringRef placeholder, StringRef help, Setter set);
  void flag(StringRef name, StringRef help, bool &target,
            bool whenGiven = true);
  void flag(StringRef name, StringRef help, std::function<void()> set);
  /// Lets the flag `name` be written as --name=VALUE too. A value never comes
  /// from the next word.
  void attachedValue(StringRef name, Setter set) {
    attached[name.str()] = std::move(set);
  }

  /// An option does not take a next word that looks like another option, since
  /// its value is then most likely missing. These two relax that: free text may
  /// be anything but an option of this command, and an argument for another
  /// program may be even that.
  void takesFreeText(StringRef name) { freeText.push_back(name.str()); }
  void takesAnyWord(StringRef name) { anyWord.push_back(name.str()); }

  template <typename T>
  void text(StringRef name, StringRef placeholder, StringRef help, T &target) {
    value(name, placeholder, help, [&target](StringRef given) {
      target = given.str();
      return Error::success();
    });
  }
  void list(StringRef name, StringRef placeholder, StringRef help,
            std::vector<std::string> &target);

  /// A whole number from `least` to `most`.
  template <typename T>
  void integer(StringRef name, StringRef help, T &target, uint64_t least,
               uint64_t most = llvm::maxIntN(64)) {
    value(name, "N", help, [=, &target](StringRef given) -> Error {
      RB_TRY_ASSIGN(target, parseInteger(given, least, most));
      return Error::success();
    });
  }

  template <typename T>
  void number(StringRef name, StringRef placeholder, StringRef help, T &target,
              Sign sign) {
    value(name, placeholder, help, [=, &target](StringRef given) -> Error {
      RB_TRY_ASSIGN(target, parseNumber(given, sign));
      return Error::success();
    });
  }

  /// One of `choices`, which `set` gets.
  void choice(StringRef name, StringRef help, std::vector<std::string> choices,
              std::function<void(StringRef)> set);

  /// Sets the options, and returns the other arguments, of which there must be
  /// `least` to `most`. Returns nothing if it printed the help instead.
  Expected<std::optional<std::vector<std::string>>>
  parse(ArrayRef<std::string> arguments, size_t least, size_t most);

  bool declares(StringRef name) const { return options.contains(name.str()); }

  /// Whether `parse` met the option.
  bool wasGiven(StringRef name) const {
    return llvm::is_contained(given, name);
  }

  /// Those that `parse` met, in order: each one's name, with its dashes, and
  /// then any value.
  ArrayRef<std::vector<std::string>> spelledOptions() const { return spelled; }

  static Expected<double> parseNumber(StringRef text, Sign sign);

private:
  static Expected<uint64_t> parseInteger(StringRef text, uint64_t least,
                                         uint64_t most);
  Error apply(const std::string &name, ArrayRef<std::string> values);
  Error checkIsValue(const std::string &name, StringRef word) const;
  std::string help() const;

  std::vector<std::vector<std::string>> spelled;
  std::string usage, example;
  std::vector<boost::program_options::options_description> sections;
  std::map<std::string, Setter> options, attached;
  std::vector<std::string> given, withheld, freeText, anyWord;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_COMMANDLINE_H

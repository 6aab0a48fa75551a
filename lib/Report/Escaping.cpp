#include "Escaping.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Escapes the strings within one field of a report, by the field's JSON name.
class FieldEscaper {
public:
  explicit FieldEscaper(StringRef field)
      : kind(llvm::StringSwitch<Kind>(field)
                 .Cases({"ir", "constants"}, Kind::Ir)
                 .Cases({"name", "model", "commit", "label", "layer", "layers",
                         "fused_layers", "kernel", "pass", "unchecked_passes",
                         "rule", "family", "tried_rules", "test", "tests",
                         "reproducer", "bug_report", "weights", "against"},
                        Kind::Name)
                 .Default(Kind::Lines)) {}

  void visit(std::string &text) const {
    auto isPlain = [&](char c) {
      return llvm::isPrint(c) || (c == '\n' && kind == Kind::Lines);
    };
    if (kind == Kind::Ir || llvm::all_of(text, isPlain))
      return;
    if (kind == Kind::Name) {
      text = printable(text);
      return;
    }
    // A pipeline from a script with Windows line ends must still parse.
    text = llvm::join(llvm::split(text, "\r\n"), "\n");
    llvm::replace(text, '\r', '\n');
    text = printableLines(text);
  }

  template <typename T>
  void visit(std::optional<T> &value) const {
    if (value)
      visit(*value);
  }

  template <typename T>
  void visit(std::vector<T> &values) const {
    for (T &value : values)
      visit(value);
  }

  /// Keys are names.
  template <typename T>
  void visit(std::map<std::string, T> &values) const {
    std::map<std::string, T> escaped;
    for (auto &[key, value] : values) {
      visit(value);
      escaped.emplace(printable(key), std::move(value));
    }
    values = std::move(escaped);
  }

  template <typename T>
  void visit(T &value) const {
    if constexpr (JsonRecord<T>)
      T::fields(value, [](StringLiteral name, auto &member) {
        if constexpr (!std::is_arithmetic_v<std::decay_t<decltype(member)>>)
          FieldEscaper(name).visit(member);
      });
  }

private:
  /// IR stays as it is: MLIR's printer has escaped it, and it is parsed again.
  enum class Kind { Name, Lines, Ir };
  Kind kind;
};
} // namespace

void bench::escapeText(Report &report) { FieldEscaper("").visit(report); }

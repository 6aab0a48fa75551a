//===- Actions.cpp --------------------------------------------------------===//
//
// The text of actions.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Actions.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// For each kind, with a '#' for each number.
static constexpr std::array<StringLiteral, 15> syntaxes{
    "upcast:#:#",  "unroll:#:#", "local:#:#",       "group:#:#",
    "swap:#:#",    "pad:#:#",    "stage:#x#x#:#x#", "tensor-core:#x#x#:#x#:#",
    "wgmma:#x#:#", "transpose",  "async-copy",      "split-reduce:#",
    "vector:#:#",  "pack-a",     "pack-b"};

static StringRef nameIn(StringRef text) { return text.split(':').first; }

Expected<Action> Action::parse(StringRef text) {
  constexpr int64_t largest = 1 << 24;
  StringRef name = nameIn(text), rest = text.drop_front(name.size());
  Action action{.fromTop = name.consume_back("-top")};
  const StringLiteral *syntax = llvm::find_if(
      syntaxes, [&](StringRef known) { return nameIn(known) == name; });
  action.kind = Kind(syntax - syntaxes.begin());
  if (syntax == syntaxes.end() || (action.fromTop && action.kind > Kind::Group))
    return makeError(
        "there is no action '{0}'{1}", nameIn(text),
        suggestNearest(name, llvm::map_to_vector(syntaxes, [](StringRef known) {
                         return nameIn(known).str();
                       })));
  bool matches = llvm::all_of(syntax->drop_front(name.size()), [&](char c) {
    if (c != '#')
      return rest.consume_front({&c, 1});
    int64_t &number = action.numbers.emplace_back();
    return !rest.consumeInteger(10, number) && number >= 0 && number <= largest;
  });
  if (!matches || !rest.empty())
    return makeError("'{0}' is not of the form {1}, with numbers up to 2^24",
                     text, *syntax);
  return action;
}

std::string Action::str() const {
  StringRef syntax = syntaxes[size_t(kind)];
  std::string text = nameIn(syntax).str() + (fromTop ? "-top" : "");
  const int64_t *next = numbers.begin();
  for (char c : syntax.drop_front(nameIn(syntax).size()))
    text += c == '#' ? std::to_string(*next++) : std::string(1, c);
  return text;
}

Expected<Actions> bench::parseActions(StringRef text) {
  SmallVector<StringRef> parts;
  text.split(parts, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  Actions actions;
  for (StringRef part : parts) {
    RB_TRY_ASSIGN(actions.emplace_back(), Action::parse(part.trim()));
  }
  return actions;
}

std::string bench::printActions(ArrayRef<Action> actions) {
  return llvm::join(llvm::map_range(actions, std::mem_fn(&Action::str)), ",");
}

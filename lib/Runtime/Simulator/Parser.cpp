//===- Parser.cpp ---------------------------------------------------------===//
//
// The directives, declarations and functions of a PTX module.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::SmallVector;
using llvm::StringRef;

namespace {
class Parser {
public:
  Parser(StringRef text, Module &module)
      : lexer(text), module(module), symbols(module) {}

  Error run();

private:
  void parseDirective();
  void parseVersion();
  Type parseType();
  void parseRegisters();
  /// What follows the name of the state space.
  size_t parseVariable(StringRef space, bool isExternal = false);
  void parseInitializer(Variable &variable, size_t elementBytes);
  SmallVector<size_t> parseParameters();
  void parseTuning(Function &function);
  void parseFunction(bool isKernel, bool isExternal);
  void parseBody();
  void parseStatement();
  void define(size_t label);

  Lexer lexer;
  Module &module;
  Symbols symbols;
};
} // namespace

Type Parser::parseType() {
  StringRef name = lexer.next();
  std::optional<Type> type = Type::parse(name.substr(1));
  if (!type)
    lexer.fail("the simulator does not know the type '" + name + "'");
  return type.value_or(b32);
}

void Parser::parseRegisters() {
  Type type = parseType();
  do {
    StringRef name = lexer.next();
    std::optional<uint64_t> count;
    if (lexer.consume("<")) {
      count = lexer.number();
      lexer.expect(">");
    }
    symbols.declareRegister(name, type.bits, count);
  } while (lexer.consume(","));
}

void Parser::parseInitializer(Variable &variable, size_t elementBytes) {
  bool isList = lexer.consume("{");
  do {
    uint64_t value = lexer.number();
    for (size_t byte = 0; byte < elementBytes; ++byte)
      variable.contents.push_back(char(value >> 8 * byte));
  } while (isList && lexer.consume(","));
  if (isList)
    lexer.expect("}");
}

size_t Parser::parseVariable(StringRef space, bool isExternal) {
  constexpr uint64_t largest = 1 << 24;
  uint64_t alignment = lexer.consume(".align") ? lexer.number() : 0;
  uint64_t elementBytes = llvm::divideCeil(parseType().bits, 8);
  // What a pointer parameter promises of its target changes nothing here.
  if (lexer.consume(".ptr")) {
    lexer.consume(".global");
    if (lexer.consume(".align"))
      lexer.number();
  }
  Variable variable{.name = lexer.next().str(),
                    .isDynamic = isExternal,
                    .size = elementBytes,
                    .alignment = std::max(alignment, elementBytes)};
  if (space == ".shared")
    variable.space = Space::Shared;
  else if (space == ".local" || space == ".param")
    variable.space = Space::Local;
  while (lexer.consume("[")) {
    variable.size = llvm::SaturatingMultiply(
        variable.size, lexer.peek() == "]" ? 0 : lexer.number());
    lexer.expect("]");
  }
  if (isExternal && variable.space != Space::Shared)
    lexer.fail("'" + variable.name + "' is not defined");
  if (std::max(variable.size, variable.alignment) > largest) {
    lexer.fail("'" + variable.name + "' is larger than 16 MiB");
    variable.size = variable.alignment = 1;
  }
  if (variable.space == Space::Global) {
    if (lexer.consume("="))
      parseInitializer(variable, elementBytes);
    variable.size = std::max(variable.size, variable.contents.size());
    variable.contents.resize(variable.size);
  }
  return symbols.declareVariable(std::move(variable));
}

SmallVector<size_t> Parser::parseParameters() {
  SmallVector<size_t> parameters;
  if (!lexer.consume("(") || lexer.consume(")"))
    return parameters;
  do {
    lexer.expect(".param");
    parameters.push_back(parseVariable(".param"));
  } while (lexer.consume(","));
  lexer.expect(")");
  return parameters;
}

void Parser::parseTuning(Function &function) {
  while (llvm::is_contained(
      {".maxntid", ".reqntid", ".minnctapersm", ".maxnreg"}, lexer.peek())) {
    StringRef directive = lexer.next();
    std::array<uint32_t, 3> extents{uint32_t(lexer.number()), 1, 1};
    for (size_t axis = 1; axis < 3 && lexer.consume(","); ++axis)
      extents[axis] = lexer.number();
    if (directive == ".maxntid")
      function.maxThreads = uint64_t(extents[0]) * extents[1] * extents[2];
    if (directive == ".reqntid")
      function.requiredBlock = extents;
  }
}

void Parser::define(size_t label) {
  if (std::exchange(module.labels[label], module.code.size()) !=
      Symbols::undefined)
    lexer.fail("a label or function is defined twice");
}

void Parser::parseStatement() {
  StringRef word = lexer.next();
  if (word == ".loc")
    return lexer.skipLine();
  if (lexer.consume(":"))
    return define(symbols.label(word));
  if (word.starts_with('.')) {
    if (word == ".reg")
      parseRegisters();
    else if (word == ".pragma")
      lexer.next();
    else if (llvm::is_contained({".local", ".param", ".shared"}, word))
      parseVariable(word);
    else
      lexer.fail("the simulator does not know the directive '" + word + "'");
    return lexer.expect(";");
  }
  Instruction instruction;
  if (word == "@") {
    instruction.isGuardNegated = lexer.consume("!");
    instruction.guard = symbols.findRegister(lexer.next());
    if (!instruction.guard || instruction.guard->bits != 1)
      lexer.fail("a guard must be a predicate");
    word = lexer.next();
  }
  Decoder::decode(lexer, symbols, word, instruction);
  module.code.push_back(std::move(instruction));
}

void Parser::parseBody() {
  size_t depth = 0;
  do {
    if (lexer.consume("{")) {
      symbols.enterScope();
      ++depth;
    } else if (depth > 0 && lexer.consume("}")) {
      symbols.leaveScope();
      --depth;
    } else if (depth == 0 || lexer.peek().empty()) {
      return lexer.expect(depth == 0 ? "{" : "}");
    } else {
      parseStatement();
    }
  } while (depth > 0);
  for (const auto &[name, label] : symbols.labels)
    if (module.labels[label] == Symbols::undefined)
      lexer.fail("there is no label '" + name + "'");
}

void Parser::parseFunction(bool isKernel, bool isExternal) {
  symbols.enterScope();
  symbols.labels.clear();
  SmallVector<size_t> results = parseParameters();
  StringRef name = lexer.next();
  auto [entry, isNew] = module.functions.try_emplace(name);
  Function &function = *(symbols.function = &entry->second);
  if (isNew)
    function = {.isKernel = isKernel,
                .entry = symbols.newLabel(),
                .returnAddress = symbols.newRegister(32)};
  function.results = results;
  function.parameters = parseParameters();
  parseTuning(function);

  bool hasBody = !lexer.consume(";");
  if (hasBody || isExternal) {
    define(function.entry);
    if (hasBody)
      parseBody();
    else if (Effect effect = findMathFunction(name, module, function))
      module.code.push_back({.effect = std::move(effect), .name = name.str()});
    else
      lexer.fail("'" + name + "' is not defined");
    Lexer implied(";");
    Decoder::decode(implied, symbols, "ret", module.code.emplace_back());
  }
  symbols.leaveScope();
}

void Parser::parseVersion() {
  auto [majorText, minorText] = lexer.next().split('.');
  unsigned major = 0, minor = 0;
  if (majorText.getAsInteger(10, major) || minorText.getAsInteger(10, minor))
    lexer.fail("cannot read the version");
  module.version = 10 * major + minor;
}

void Parser::parseDirective() {
  bool isExternal = lexer.consume(".extern");
  if (!lexer.consume(".visible"))
    lexer.consume(".weak");
  StringRef word = lexer.next();
  if (word == ".version") {
    parseVersion();
  } else if (word == ".target") {
    module.target = lexer.next();
  } else if (word == ".address_size") {
    lexer.expect("64");
  } else if (word == ".file") {
    lexer.skipLine();
  } else if (word == ".section") {
    // Debug information.
    while (!lexer.peek().empty() && lexer.peek() != "}")
      lexer.next();
    lexer.expect("}");
  } else if (word == ".entry" || word == ".func") {
    parseFunction(word == ".entry", isExternal);
  } else if (llvm::is_contained({".global", ".const", ".shared"}, word)) {
    parseVariable(word, isExternal);
    lexer.expect(";");
  } else {
    lexer.fail("the simulator does not know the directive '" + word + "'");
  }
}

Error Parser::run() {
  while (!lexer.peek().empty())
    parseDirective();
  for (const auto &[name, function] : module.functions)
    if (module.labels[function.entry] == Symbols::undefined)
      lexer.fail("'" + name + "' is not defined");
  return lexer.takeError();
}

Expected<Module> Module::parse(StringRef ptx) {
  Module module;
  RB_TRY(Parser(ptx, module).run());
  return module;
}

const Function *Module::findKernel(StringRef name) const {
  auto found = functions.find(name);
  return found != functions.end() && found->second.isKernel ? &found->second
                                                            : nullptr;
}

uint64_t Module::staticSharedBytes(const Function &kernel) const {
  uint64_t bytes = 0;
  for (size_t number : kernel.sharedVariables)
    if (const Variable &variable = variables[number]; !variable.isDynamic)
      bytes = llvm::alignTo(bytes, variable.alignment) + variable.size;
  return bytes;
}

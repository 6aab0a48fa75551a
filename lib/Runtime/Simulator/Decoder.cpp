#include "Decoder.h"

using namespace mlir::bench::sim;
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

void Decoder::decode(Lexer &lexer, Symbols &symbols, StringRef name,
                     Instruction &instruction) {
  instruction.name = name;
  instruction.line = lexer.line();
  Decoder d(lexer, symbols, instruction);
  name.split(d.modifiers, '.');
  d.opcode = d.modifiers.front();
  d.modifiers.erase(d.modifiers.begin());
  for (auto family :
       {decodeControl, decodeMemory, decodeMatrix, decodeMove, decodeComparison,
        decodeConversion, d.hasFloatType() ? decodeFloat : decodeInteger})
    if (!instruction.effect)
      instruction.effect = family(d);
  if (!instruction.effect || !d.modifiers.empty())
    d.refuse();
  lexer.expect(";");
}

Effect Decoder::refuse() {
  lexer.fail("the simulator does not know the instruction '" +
             instruction.name + "'");
  return [](Warp &) {};
}

bool Decoder::take(StringRef modifier) {
  auto *found = llvm::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

std::optional<size_t> Decoder::takeAny(ArrayRef<StringRef> choices) {
  for (auto [position, choice] : llvm::enumerate(choices))
    if (take(choice))
      return position;
  return std::nullopt;
}

void Decoder::require(ArrayRef<StringRef> required) {
  for (StringRef modifier : required)
    if (!take(modifier))
      refuse();
}

StringRef Decoder::takeWithPrefix(StringRef prefix) {
  for (StringRef modifier : modifiers)
    if (modifier.starts_with(prefix) && take(modifier))
      return modifier.drop_front(prefix.size());
  return "";
}

Type Decoder::takeType() {
  for (StringRef modifier : modifiers)
    if (std::optional<Type> type = Type::parse(modifier);
        type && take(modifier))
      return *type;
  refuse();
  return b32;
}

bool Decoder::hasFloatType() const {
  return llvm::any_of(modifiers, [](StringRef modifier) {
    return Type::parse(modifier).value_or(b32).isFloat();
  });
}

Register Decoder::namedRegister(Type type, Width width) {
  StringRef name = lexer.next();
  std::optional<Register> found = symbols.findRegister(name);
  if (!found)
    lexer.fail("the simulator does not know the operand '" + name + "'");
  else if (width == Width::Exact ? found->bits != type.bits
                                 : found->bits < type.bits)
    lexer.fail("'" + name + "' has the wrong size for '" + instruction.name +
               "'");
  lexer.consume(",");
  return found.value_or(Register());
}

Register Decoder::result(Type type, Width width) {
  if (lexer.consume("_")) {
    lexer.consume(",");
    return symbols.newRegister(type.bits);
  }
  return namedRegister(type, width);
}

std::optional<Register> Decoder::secondResult() {
  return lexer.consume("|") ? std::optional(result(predicate)) : std::nullopt;
}

std::optional<Register> Decoder::variableAddress() {
  std::optional<size_t> number = symbols.findVariable(lexer.peek());
  if (!number)
    return std::nullopt;
  lexer.next();
  lexer.consume(",");
  const Variable &variable = symbols.module.variables[*number];
  if (variable.space == Space::Shared)
    symbols.function->sharedVariables.insert(*number);
  return variable.addressRegister;
}

Register Decoder::source(Type type, Width width) {
  if (!lexer.isAtNumber()) {
    if (std::optional<Register> variable = variableAddress())
      return *variable;
    Register named = namedRegister(type, width);
    symbols.module.readRows.insert(named.row);
    return named;
  }
  // Any other constant would have to be converted.
  if (type.isFloat() && type.elementBits() > 16 &&
      !lexer.peek().starts_with_insensitive(type.bits == 64 ? "0d" : "0f"))
    lexer.fail("the simulator needs the constants of '" + instruction.name +
               "' as the bits of that type");
  return symbols.constant(immediate());
}

uint64_t Decoder::immediate() {
  uint64_t value = lexer.number();
  lexer.consume(",");
  return value;
}

size_t Decoder::lengthOfList() const {
  Lexer ahead = lexer;
  if (!ahead.consume("{"))
    return 0;
  size_t length = 1;
  while (!ahead.peek().empty() && ahead.peek() != "}")
    length += ahead.next() == "," ? 1 : 0;
  return length;
}

SmallVector<Register, 4> Decoder::list(size_t count,
                                       llvm::function_ref<Register()> element) {
  if (count == 1 && lexer.peek() != "{")
    return {element()};
  SmallVector<Register, 4> elements;
  lexer.expect("{");
  while (elements.size() < count)
    elements.push_back(element());
  lexer.expect("}");
  lexer.consume(",");
  return elements;
}

SmallVector<Register, 4> Decoder::results(Type type, size_t count,
                                          Width width) {
  return list(count, [&] { return result(type, width); });
}

SmallVector<Register, 4> Decoder::sources(Type type, size_t count,
                                          Width width) {
  return list(count, [&] { return source(type, width); });
}

Address Decoder::address() {
  lexer.expect("[");
  Address address{source(b32, Width::AtLeast)};
  if (lexer.consume("+") || lexer.peek() == "-")
    address.offset = lexer.number();
  lexer.expect("]");
  lexer.consume(",");
  return address;
}

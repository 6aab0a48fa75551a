#include "Symbols.h"

#include "Memory.h"

using namespace mlir::bench::sim;
using llvm::StringRef;

std::optional<Type> Type::parse(StringRef name) {
  if (name == "pred")
    return predicate;
  if (name == "tf32")
    return Type{Kind::Tf32};
  Type type{.isPair = name.consume_back("x2")};
  if (name == "bf16" || name == "f16")
    return Type{name == "f16" ? Kind::Float : Kind::BFloat,
                type.isPair ? 32U : 16U, type.isPair};
  size_t letter = StringRef("busf").find(name.take_front());
  if (type.isPair || letter == StringRef::npos ||
      name.substr(1).getAsInteger(10, type.bits) ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, type.bits) || name == "f8")
    return std::nullopt;
  type.kind = Kind(letter);
  return type;
}

Symbols::Symbols(Module &module) : module(module), scopes(1) {
  for (auto [row, name] : llvm::enumerate(specialRegisters))
    scopes.back().registers[name] = {uint32_t(row)};
}

void Symbols::declareRegister(StringRef name, unsigned bits,
                              std::optional<uint64_t> count) {
  if (count)
    scopes.back().families[name] = {bits, *count};
  else
    scopes.back().registers[name] = newRegister(bits);
}

size_t Symbols::declareVariable(Variable variable) {
  size_t number = module.variables.size();
  // Variables never touch, so that an access past one reaches no other.
  if (variable.space == Space::Local) {
    variable.address = llvm::alignTo(module.localBytes + 1, variable.alignment);
    module.localBytes = variable.address + variable.size;
  } else if (variable.space == Space::Global) {
    variable.address = moduleWindow + (uint64_t(number) << 32);
  }
  variable.addressRegister = newRegister(64);
  scopes.back().variables[variable.name] = number;
  module.variables.push_back(std::move(variable));
  return number;
}

std::optional<Register> Symbols::findRegister(StringRef name) {
  StringRef stem = name.rtrim("0123456789");
  for (Scope &scope : llvm::reverse(scopes)) {
    if (auto found = scope.registers.find(name); found != scope.registers.end())
      return found->second;
    // Only the members of a family that are used take up rows.
    uint64_t index = 0;
    if (auto family = scope.families.find(stem);
        family != scope.families.end() &&
        !name.substr(stem.size()).getAsInteger(10, index) &&
        index < family->second.count)
      return scope.registers[name] = newRegister(family->second.bits);
  }
  return std::nullopt;
}

std::optional<size_t> Symbols::findVariable(StringRef name) const {
  for (const Scope &scope : llvm::reverse(scopes))
    if (auto found = scope.variables.find(name); found != scope.variables.end())
      return found->second;
  return std::nullopt;
}

size_t Symbols::label(StringRef name) {
  auto [entry, isNew] = labels.try_emplace(name);
  if (isNew)
    entry->second = newLabel();
  return entry->second;
}

size_t Symbols::newLabel() {
  module.labels.push_back(undefined);
  return module.labels.size() - 1;
}

Register Symbols::constant(uint64_t value) {
  auto [entry, isNew] = module.constants.try_emplace(value);
  if (isNew)
    entry->second = newRegister(64);
  return entry->second;
}

Register Symbols::newRegister(unsigned bits) {
  return {std::exchange(module.rows, module.rows + (bits == 64 ? 2 : 1)), bits};
}

//===- Symbols.h ------------------------------------------------*- C++ -*-===//
//
// What the names in a PTX module stand for, while it is parsed.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_SYMBOLS_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_SYMBOLS_H

#include "Module.h"

#include <deque>

namespace mlir::bench::sim {

/// A type of the PTX manual, such as `.s32` or `.f16x2`.
struct Type {
  enum class Kind { Bits, Unsigned, Signed, Float, BFloat, Tf32, Predicate };

  /// `name` has no dot.
  static std::optional<Type> parse(StringRef name);
  bool isFloat() const { return kind >= Kind::Float && kind <= Kind::Tf32; }
  bool isSigned() const { return kind == Kind::Signed; }
  unsigned elementBits() const { return isPair ? bits / 2 : bits; }
  bool operator==(const Type &) const = default;

  Kind kind = Kind::Bits;
  unsigned bits = 32;
  bool isPair = false;
};

constexpr Type b32{}, b64{.bits = 64}, predicate{Type::Kind::Predicate, 1};

class Symbols {
public:
  /// The place of a label that has been used, and not yet defined.
  static constexpr uint32_t undefined = ~0U;

  explicit Symbols(Module &module);

  void enterScope() { scopes.emplace_back(); }
  void leaveScope() { scopes.pop_back(); }

  /// With a `count`, declares `name0`, `name1` and so on.
  void declareRegister(StringRef name, unsigned bits,
                       std::optional<uint64_t> count);
  /// Gives `variable` its address, and returns its number.
  size_t declareVariable(Variable variable);

  std::optional<Register> findRegister(StringRef name);
  std::optional<size_t> findVariable(StringRef name) const;
  /// The number of the current function's label, which may be defined later.
  size_t label(StringRef name);
  size_t newLabel();
  Register constant(uint64_t value);
  Register newRegister(unsigned bits);

  Module &module;
  /// The function that is being parsed, and its labels.
  Function *function = nullptr;
  llvm::StringMap<size_t> labels;

private:
  struct Family {
    unsigned bits;
    uint64_t count;
  };
  struct Scope {
    llvm::StringMap<Register> registers;
    llvm::StringMap<Family> families;
    llvm::StringMap<size_t> variables;
  };

  std::deque<Scope> scopes;
};

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_SYMBOLS_H

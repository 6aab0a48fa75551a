//===- Decoder.h ------------------------------------------------*- C++ -*-===//
//
// Reading one instruction, and the families of instructions that are known.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_DECODER_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_DECODER_H

#include "Lexer.h"
#include "Symbols.h"
#include "Warp.h"

namespace mlir::bench::sim {

struct Address {
  Lanes<uint64_t> evaluate(const Warp &warp) const;

  Register base;
  uint64_t offset = 0;
};

/// Hands out an instruction's modifiers and operands. An instruction with any
/// that nobody takes is refused, so nothing is silently ignored.
class Decoder {
public:
  /// Reads from the instruction's name through its semicolon.
  static void decode(Lexer &lexer, Symbols &symbols, StringRef name,
                     Instruction &instruction);

  /// Takes `modifier`, if the instruction has it.
  bool take(StringRef modifier);
  /// Takes the first of `choices` that it has, and returns its position.
  std::optional<size_t> takeAny(ArrayRef<StringRef> choices);
  /// Takes all of `required`.
  void require(ArrayRef<StringRef> required);
  /// Takes the first modifier that starts with `prefix`, and returns its rest.
  StringRef takeWithPrefix(StringRef prefix);
  /// Takes the first type that is left.
  Type takeType();
  bool hasFloatType() const;

  /// Loads, stores and conversions allow a register wider than their type.
  enum class Width { Exact, AtLeast };
  Register result(Type type, Width width = Width::Exact);
  /// The `|p` that may follow a result.
  std::optional<Register> secondResult();
  Register source(Type type, Width width = Width::Exact);
  /// A list in braces, or one operand without them.
  SmallVector<Register, 4> results(Type type, size_t count,
                                   Width width = Width::Exact);
  SmallVector<Register, 4> sources(Type type, size_t count,
                                   Width width = Width::Exact);
  /// How many operands the next list in braces has, or 0 if none is next.
  size_t lengthOfList() const;
  Address address();
  uint64_t immediate();
  bool hasOperand() const { return lexer.peek() != ";"; }

  /// Fails, as for an unknown instruction.
  Effect refuse();

  StringRef opcode;
  Lexer &lexer;
  Symbols &symbols;
  Instruction &instruction;

private:
  Decoder(Lexer &lexer, Symbols &symbols, Instruction &instruction)
      : lexer(lexer), symbols(symbols), instruction(instruction) {}

  Register namedRegister(Type type, Width width);
  std::optional<Register> variableAddress();
  SmallVector<Register, 4> list(size_t count, function_ref<Register()> element);

  SmallVector<StringRef> modifiers;
};

/// Each returns null for an opcode that is not of its family.
Effect decodeControl(Decoder &d);
Effect decodeMemory(Decoder &d);
Effect decodeMatrix(Decoder &d);
Effect decodeMove(Decoder &d);
Effect decodeComparison(Decoder &d);
Effect decodeConversion(Decoder &d);
Effect decodeFloat(Decoder &d);
Effect decodeInteger(Decoder &d);

/// What a function of libdevice does, for PTX that was made without that
/// library. Null if `name` is not one of those that kernels call.
Effect findMathFunction(StringRef name, const Module &module,
                        const Function &function);

/// Applies `function` in each lane, to operands that are read as `Operand`.
template <typename Operand, typename Function, typename... Registers>
Effect lanewise(Register result, Function function, Registers... sources) {
  return [=](Warp &warp) {
    [&](const auto &...operands) {
      Lanes<decltype(function(operands[0]...))> values;
      for (unsigned lane = 0; lane < warpSize; ++lane)
        values[lane] = function(operands[lane]...);
      warp.write(result, values);
    }(warp.read<Operand>(sources)...);
  };
}

/// Calls `make` with a zero of the C++ type for an integer `type`.
template <typename Make>
Effect forIntegerType(Decoder &d, Type type, Make make) {
  if (type.bits == 16)
    return type.isSigned() ? make(int16_t(0)) : make(uint16_t(0));
  if (type.bits == 32)
    return type.isSigned() ? make(int32_t(0)) : make(uint32_t(0));
  if (type.bits == 64)
    return type.isSigned() ? make(int64_t(0)) : make(uint64_t(0));
  return d.refuse();
}

/// Likewise, where the sign and the unused bits of a row make no difference.
template <typename Make>
Effect forWordType(Type type, Make make) {
  return type.bits == 64 ? make(uint64_t(0)) : make(uint32_t(0));
}

/// Extends the low bits of `value` as `type` says.
inline uint64_t extend(uint64_t value, Type type) {
  unsigned unused = 64 - type.bits;
  return type.isSigned() ? uint64_t(int64_t(value << unused) >> unused)
                         : value << unused >> unused;
}

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_DECODER_H

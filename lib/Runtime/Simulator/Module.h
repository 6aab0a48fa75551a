//===- Module.h -------------------------------------------------*- C++ -*-===//
//
// PTX text, decoded for the simulator.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_MODULE_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_MODULE_H

#include "RewriteBench/Support/Error.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

#include <array>
#include <functional>
#include <map>

namespace mlir::bench::sim {

class Warp;

constexpr unsigned warpSize = 32;

/// A value for each thread of a warp.
template <typename T>
using Lanes = std::array<T, warpSize>;

/// A place in a warp's register file, which has rows of 32-bit words. A 64-bit
/// register has its high words in the next row. Constants and the addresses of
/// variables have rows too, so every operand is a register.
struct Register {
  uint32_t row = 0, bits = 32;
};

/// What an instruction does to the active threads of a warp.
using Effect = std::function<void(Warp &)>;

struct Instruction {
  Effect effect;
  /// The predicate of `@p`, or of `@!p`.
  std::optional<Register> guard;
  bool isGuardNegated = false;
  /// Whether threads wait here for the rest of their warp.
  bool isCollective = false;
  /// For messages.
  std::string name;
  unsigned line = 0;
};

/// The parameters of kernels and functions live in local memory.
enum class Space { Generic, Global, Shared, Local };

struct Variable {
  std::string name;
  Space space = Space::Global;
  /// A shared array with `.extern` has the size that the launch gives it.
  bool isDynamic = false;
  uint64_t size = 0, alignment = 1;
  /// A shared variable is given its address by each launch.
  uint64_t address = 0;
  Register addressRegister;
  /// Of a global or constant variable.
  std::vector<char> contents;
};

/// A kernel or a device function. Its variables are numbered as in the module.
/// PTX without recursion needs no stack, so a function's registers and local
/// variables have fixed places.
struct Function {
  bool isKernel = false;
  /// The label of its first instruction.
  size_t entry = 0;
  SmallVector<size_t> parameters, results;
  /// 0 while the function is not running.
  Register returnAddress;
  llvm::SetVector<size_t> sharedVariables;
  /// From `.maxntid` and `.reqntid`.
  uint64_t maxThreads = 1024;
  std::optional<std::array<uint32_t, 3>> requiredBlock;
};

/// The registers that the hardware sets. They are the first rows.
constexpr std::array specialRegisters{
    "%tid.x",    "%tid.y",    "%tid.z",   "%ntid.x",  "%ntid.y",
    "%ntid.z",   "%ctaid.x",  "%ctaid.y", "%ctaid.z", "%nctaid.x",
    "%nctaid.y", "%nctaid.z", "%laneid"};
/// The flag that `add.cc` and its like set.
constexpr Register carryFlag{specialRegisters.size()};

struct Module {
  /// Fails, naming the line, on anything that the simulator does not know.
  static Expected<Module> parse(StringRef ptx);

  /// Null if there is no such kernel.
  const Function *findKernel(StringRef name) const;
  uint64_t staticSharedBytes(const Function &kernel) const;

  /// From `.version` and `.target`: 74 and "sm_80", for example.
  unsigned version = 0;
  std::string target;

  std::vector<Instruction> code;
  /// The instruction that each label stands before.
  std::vector<uint32_t> labels;
  llvm::StringMap<Function> functions;
  std::vector<Variable> variables;
  std::map<uint64_t, Register> constants;
  uint32_t rows = carryFlag.row + 1;
  /// The rows that some instruction has as a source.
  llvm::DenseSet<uint32_t> readRows;
  uint64_t localBytes = 0;
  /// The narrowest access that may reach shared memory, up to four bytes.
  unsigned sharedGrain = 4;
  bool usesAsyncProxy = false;
};

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_MODULE_H

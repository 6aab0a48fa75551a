//===- Executable.h ---------------------------------------------*- C++ -*-===//
//
// A function that is compiled with its checks, and can be run on a trial.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_EXECUTABLE_H
#define REWRITEBENCH_LIB_TRIAL_EXECUTABLE_H

#include "Binding.h"
#include "Externals.h"
#include "Inputs.h"
#include "Jit.h"
#include "Lower.h"
#include "Marshal.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace mlir::bench::trial {

/// What the reference and each subject have in common.
struct Interface {
  Signature signature;
  std::vector<Global> globals;
  Externals externals;
};

/// LLVM IR for the host, with no debug information.
Expected<std::unique_ptr<llvm::Module>>
translateForHost(ModuleOp lowered, llvm::LLVMContext &context);

/// What a global that has no initial value holds in `trial`.
Array seedGlobal(const Global &global, const Trial &trial);

class Executable {
public:
  struct Build {
    Role role;
    bool isOptimised = false, isNoisy = false;
  };
  /// `interface` must outlive it.
  static Expected<Executable> compile(const LoweredFunction &function,
                                      const Interface &interface, Build build);

  struct Call {
    const Trial &trial;
    const Binding &binding;
    /// How many steps it may take.
    int64_t budget;
    /// The reference's outcome, which has the extents of out-parameters.
    const Outcome *expected = nullptr;
    Noise noise = {};
  };
  Outcome run(const Call &call) const;

  /// Whether anything but its arguments can differ between two trials.
  bool hasSeededState() const;

  Frame frame;
  Links links;
  std::vector<GpuLaunch> launches;

private:
  /// A global of any kind, which lives in the machine's memory.
  struct Variable {
    std::string name;
    uint64_t size, alignment;
    bool isConstant, isInitialised;
    Address address = 0;
    const void *image = nullptr;
  };

  Error placeVariables(llvm::Module &module);
  /// Returns false if there is no room for them.
  bool initialiseVariables(const Trial &trial) const;
  /// Calls `visit` with each of the interface's globals that this code has.
  void forEachGlobal(
      function_ref<void(const Global &, const Variable &)> visit) const;
  /// Fills the frame. Returns the buffer of each argument and out-parameter.
  std::optional<std::vector<Descriptor>> pass(const Call &call,
                                              Address address) const;
  void collect(const Call &call, Address address, ArrayRef<Descriptor> buffers,
               Outcome &outcome) const;

  const Interface *interface = nullptr;
  Memory *memory = nullptr;
  Role role = Role::Reference;
  std::vector<Variable> variables;
  std::vector<Frame> launchFrames;
  JitCode code;
  void (*entry)(Address) = nullptr;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_EXECUTABLE_H

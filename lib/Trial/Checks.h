//===- Checks.h -------------------------------------------------*- C++ -*-===//
//
// The calls through which instrumented code asks the machine whether it may go
// on. Code that will be optimised gets the common case inline.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_CHECKS_H
#define REWRITEBENCH_LIB_TRIAL_CHECKS_H

#include "Memory.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/IRBuilder.h"

namespace mlir::bench::trial {

/// It folds, so that a shadow which is known to be clean costs nothing.
using FoldingBuilder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

/// The address of a copy of `text` that lives as long as the process.
uint64_t internText(StringRef text);

/// Calls the machine's routine `name`. Pointers stay, and integers become i64.
llvm::Value *callRoutine(llvm::IRBuilderBase &builder, StringRef name,
                         llvm::Type *result, ArrayRef<llvm::Value *> arguments);

class Checks {
public:
  Checks(FoldingBuilder &builder, const Memory &memory, bool areInline)
      : builder(builder), memory(memory), areInline(areInline) {}

  /// Each ends the run if the i1 is true. `text` follows "it".
  void forbid(llvm::Value *isWrong, StringRef text);
  void forbidPoison(llvm::Value *isPoison, StringRef text);
  void step();

  /// `shadow` is an i1 or a vector of them, and each lane has `laneBytes`.
  llvm::Value *read(llvm::Value *pointer, llvm::Type *shadow,
                    uint64_t laneBytes);
  void write(llvm::Value *pointer, llvm::Value *shadow, uint64_t laneBytes);

private:
  using Emitter = function_ref<llvm::Value *(ArrayRef<llvm::Value *>)>;

  /// Gives a null `result` if `isUsual`, and otherwise what `slow` gives. Both
  /// get the `arguments`. The code is shared under `name`.
  llvm::Value *emit(const Twine &name, llvm::Type *result,
                    ArrayRef<llvm::Value *> arguments, Emitter isUsual,
                    Emitter slow);
  void forbid(StringRef routine, llvm::Value *isWrong, StringRef text);
  /// Whether each of the bytes has `state` in the bits of `mask`.
  llvm::Value *hasState(llvm::Value *pointer, uint64_t bytes, uint8_t mask,
                        uint8_t state);
  llvm::Value *scratch(llvm::Type *type);

  FoldingBuilder &builder;
  const Memory &memory;
  bool areInline;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_CHECKS_H

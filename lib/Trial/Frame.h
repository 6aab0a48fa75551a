//===- Frame.h --------------------------------------------------*- C++ -*-===//
//
// Calling compiled code, and being called by it, whatever the signature.
//
// Arguments and results cross in a frame: a block of the machine's memory with
// a slot for each number and pointer in them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_FRAME_H
#define REWRITEBENCH_LIB_TRIAL_FRAME_H

#include "Array.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::bench::trial {

struct Slot {
  Element element;
  bool isPointer;
  uint64_t offset;
};

struct Frame {
  SmallVector<Slot> arguments, results;
  uint64_t bytes = 0;
};

/// Adds a function `name`, which takes a frame and calls `callee` from it.
Frame addEntry(llvm::Function &callee, StringRef name);

/// Gives the declaration `stub` a body, which passes `number` and a frame to
/// "rb.external". Its result is that of `real` if there is one, and otherwise
/// what has been put in the frame.
Frame defineStub(llvm::Function &stub, uint64_t number, llvm::Function *real);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_FRAME_H

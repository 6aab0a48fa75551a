//===- Gpu.h ----------------------------------------------------*- C++ -*-===//
//
// GPU kernels in a function that is being checked. They are compiled to PTX and
// run on CUDA or in the simulator, on copies of the machine's buffers. They
// have no shadows, so they get only small, finite inputs.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_GPU_H
#define REWRITEBENCH_LIB_TRIAL_GPU_H

#include "Frame.h"
#include "Machine.h"
#include "Port.h"
#include "RewriteBench/Trial/TrialOptions.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench::trial {

class GpuCode;

/// A `gpu.launch_func`, which has become a call of a function with no body.
struct GpuLaunch {
  /// Does what the call with this frame stands for, or sets a fault.
  void run(Machine &machine, const Frame &frame, Address address) const;
  std::string deviceName() const;

  std::string symbol, kernel;
  std::shared_ptr<GpuCode> code;
  /// The call's arguments, if all can be described.
  std::vector<Port> ports;
};

/// Takes the gpu dialect out of `module`. What the host does with the GPU's
/// memory, it now does with its own.
Expected<std::vector<GpuLaunch>> outlineLaunches(ModuleOp module,
                                                 const TrialOptions &options);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_GPU_H

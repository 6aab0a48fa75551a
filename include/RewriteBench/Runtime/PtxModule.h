//===- PtxModule.h ----------------------------------------------*- C++ -*-===//
//
// Running PTX that someone else wrote, with any grid and any arguments, on
// buffers that the host holds.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUNTIME_PTXMODULE_H
#define REWRITEBENCH_RUNTIME_PTXMODULE_H

#include "RewriteBench/Runtime/Device.h"

namespace mlir::bench {

struct PtxLaunch {
  /// The bytes of a parameter, or else the buffer that it points to.
  struct Argument {
    StringRef bytes;
    std::optional<size_t> buffer;
  };

  std::string kernel;
  std::array<uint32_t, 3> grid, block;
  uint32_t dynamicSharedBytes = 0;
  std::vector<Argument> arguments;
  std::vector<MutableArrayRef<char>> buffers;
};

class PtxModule {
public:
  /// `device` is CUDA or the simulator, and must outlive the module.
  static Expected<std::unique_ptr<PtxModule>> load(Device &device,
                                                   StringRef ptx);
  virtual ~PtxModule() = default;

  /// Waits, and leaves in the buffers what the kernel wrote. After an error on
  /// CUDA, this process can no longer use the GPU.
  virtual Error run(const PtxLaunch &launch) = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RUNTIME_PTXMODULE_H

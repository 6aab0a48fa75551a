//===- Devices.h ------------------------------------------------*- C++ -*-===//
//
// The devices behind `openDevice`, and what those on the host share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_DEVICES_H
#define REWRITEBENCH_LIB_RUNTIME_DEVICES_H

#include "RewriteBench/Runtime/Device.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::bench {

std::unique_ptr<Device> openCpu(std::optional<int64_t> threads);
std::unique_ptr<Device> openSimulator();
Expected<std::unique_ptr<Device>> openCuda();
/// Without `threads`, the library chooses.
Expected<LibraryGemm> loadOpenBlasGemm(const GemmShape &shape,
                                       std::optional<int64_t> threads);

/// Fails if `launch` has more blocks than a GPU's grid can.
Error checkGrid(const Launch &launch);

/// A device whose memory is the host's.
class HostDevice : public Device {
public:
  Expected<Allocation> allocate(size_t bytes) override;
  Error write(DeviceSpan to, const char *from) override;
  Error fill(DeviceSpan to, uint8_t byte) override;
  Expected<const char *> read(DeviceSpan from,
                              std::vector<char> &staging) override;

  static void *pointerTo(DeviceSpan span) {
    return llvm::bit_cast<void *>(span.address);
  }

protected:
  static int64_t freeBytes();
};

/// A binary's entry points, linked into this process.
class HostCode {
public:
  static Expected<HostCode> link(const Binary &binary);

  /// One for each launch.
  std::vector<HostEntry> entries;

private:
  std::shared_ptr<void> jit;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_RUNTIME_DEVICES_H

//===- HostDevice.cpp -----------------------------------------------------===//
//
// Memory on the host.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"

#include "RewriteBench/Support/MemoryLimits.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::bench;

Expected<Allocation> HostDevice::allocate(size_t bytes) {
  // A wide fence of forbidden pages turns most wild accesses into faults.
  // Under `ulimit -v`, a thousand buffers' fences take at most an eighth.
  constexpr uint64_t widestFence = 64 << 20, fenceShare = 1 << 14;
  size_t page = llvm::sys::Process::getPageSizeEstimate(),
         fence = llvm::alignTo(fitAddressSpace(widestFence, fenceShare), page),
         usable = llvm::alignTo(bytes, page);
  size_t total = usable + 2 * fence;
  void *base =
      mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base != MAP_FAILED) {
    Allocation memory({llvm::bit_cast<uintptr_t>(base) + fence, bytes},
                      [=] { munmap(base, total); });
    if (mprotect(pointerTo(memory.span()), usable, PROT_READ | PROT_WRITE) ==
        0) {
      madvise(pointerTo(memory.span()), usable, MADV_HUGEPAGE);
      return memory;
    }
  }
  std::string reason = llvm::sys::StrError();
  return makeError(FailureKind::OutOfMemory,
                   "cannot allocate {0} bytes: {1}{2}", bytes, reason,
                   adviseOnMemory(/*hasMemoryLimit=*/false));
}

Error HostDevice::write(DeviceSpan to, const char *from) {
  std::copy_n(from, to.size, static_cast<char *>(pointerTo(to)));
  return Error::success();
}

Error HostDevice::fill(DeviceSpan to, uint8_t byte) {
  std::memset(pointerTo(to), byte, to.size);
  return Error::success();
}

Expected<const char *> HostDevice::read(DeviceSpan from, std::vector<char> &) {
  return static_cast<const char *>(pointerTo(from));
}

/// The number that follows `label` in a file of the kernel's.
static std::optional<int64_t> readNumber(StringRef path, StringRef label) {
  auto file = llvm::MemoryBuffer::getFileAsStream(path);
  if (!file)
    return std::nullopt;
  StringRef text = (*file)->getBuffer();
  text = text.substr(text.find(label)).substr(label.size()).ltrim();
  int64_t number = 0;
  return text.consumeInteger(10, number) ? std::nullopt : std::optional(number);
}

int64_t HostDevice::freeBytes() {
  constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();
  std::optional<int64_t> kibibytes =
      readNumber("/proc/meminfo", "MemAvailable:");
  // A container may be allowed far less than its host has.
  return std::min(
      kibibytes ? *kibibytes * 1024 : unlimited,
      readNumber("/sys/fs/cgroup/memory.max", "").value_or(unlimited));
}

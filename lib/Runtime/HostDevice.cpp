//===- HostDevice.cpp -----------------------------------------------------===//
//
// Memory and code on the host.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::bench;
namespace orc = llvm::orc;

Expected<std::unique_ptr<Device>> bench::openDevice(DeviceKind kind) {
  if (kind == DeviceKind::Cuda)
    return openCuda();
  return kind == DeviceKind::Cpu ? openCpu() : openSimulator();
}

Expected<std::unique_ptr<Program>> Device::record(std::vector<Step> steps) {
  struct Sequence : Program {
    explicit Sequence(std::vector<Step> steps) : steps(std::move(steps)) {}
    Error run(ArrayRef<DeviceTensor>) override {
      for (const Step &step : steps)
        RB_TRY(step.program->run(step.buffers));
      return Error::success();
    }
    std::vector<Step> steps;
  };
  return std::make_unique<Sequence>(std::move(steps));
}

Expected<std::unique_ptr<LaunchClock>> Device::createClock() {
  return makeError("the {0} device cannot time kernels", nameOf(info().kind));
}

Expected<LibraryGemm> Device::loadLibraryGemm(const GemmShape &) {
  return makeError("the {0} device has no vendor's library",
                   nameOf(info().kind));
}

Expected<Allocation> HostDevice::allocate(size_t bytes) {
  // A wide fence of forbidden pages turns most wild accesses into faults.
  constexpr size_t fence = size_t(64) << 20;
  size_t usable =
      llvm::alignTo(bytes, llvm::sys::Process::getPageSizeEstimate());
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
  return makeError("cannot allocate {0} bytes: {1}", bytes,
                   llvm::sys::StrError());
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

Expected<HostCode> HostCode::link(const Binary &binary,
                                  ArrayRef<Symbol> symbols) {
  llvm::InitializeNativeTarget();
  RB_TRY_ASSIGN(std::shared_ptr<orc::LLJIT> jit,
                orc::LLJITBuilder()
                    .setPlatformSetUp(orc::setUpInactivePlatform)
                    .create());
  orc::SymbolMap provided;
  for (auto [name, address] : symbols)
    provided[jit->mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                            llvm::JITSymbolFlags::Exported};
  RB_TRY(
      jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(provided))));
  RB_TRY(
      jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(binary.image)));

  HostCode code;
  for (const Launch &launch : binary.launches) {
    RB_TRY_ASSIGN(orc::ExecutorAddr entry, jit->lookup(launch.entry));
    code.entries.push_back(entry.toPtr<HostEntry>());
  }
  code.jit = std::move(jit);
  return code;
}

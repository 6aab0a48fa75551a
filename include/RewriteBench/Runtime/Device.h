//===- Device.h -------------------------------------------------*- C++ -*-===//
//
// The interface to whatever runs kernels.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUNTIME_DEVICE_H
#define REWRITEBENCH_RUNTIME_DEVICE_H

#include "RewriteBench/Runtime/Binary.h"
#include "RewriteBench/Runtime/Clock.h"
#include "RewriteBench/Support/HostTensor.h"

namespace mlir::bench {

/// Bytes in a device's memory.
struct DeviceSpan {
  uintptr_t address = 0;
  size_t size = 0;

  DeviceSpan slice(size_t offset, size_t length) const {
    return {address + offset, length};
  }
};

/// A tensor in a device's memory.
struct DeviceTensor {
  DeviceSpan span;
  TensorSpec spec;
  /// Whether it is the same in every run, as a weight is.
  bool isConstant = false;
};

/// Owns memory on a device, which must outlive it.
class Allocation {
public:
  Allocation(DeviceSpan span, std::function<void()> release)
      : memory(span),
        owner(nullptr, [release = std::move(release)](void *) { release(); }) {}
  DeviceSpan span() const { return memory; }

private:
  DeviceSpan memory;
  std::shared_ptr<void> owner;
};

/// A binary that is ready to run.
class Program {
public:
  virtual ~Program() = default;
  /// Runs every launch and waits. After an error the device may be unusable.
  virtual Error run(ArrayRef<DeviceTensor> buffers) = 0;
  /// As `run`, but need not wait.
  virtual Error enqueue(ArrayRef<DeviceTensor> buffers) { return run(buffers); }
  /// Precomputes what depends only on the constant buffers among `buffers`,
  /// such as a packed weight. The returned program must be run on those same
  /// constant buffers, and must not outlive this one.
  virtual Expected<std::unique_ptr<Program>>
  specialize(ArrayRef<DeviceTensor> buffers);
};

/// C[b, m, n] is the sum over k of A[b, m, k] * B[b, n, k], in f32.
struct GemmShape {
  int64_t b = 1, m = 1, k = 1, n = 1;

  double flops() const {
    return 2 * double(b) * double(m) * double(k) * double(n);
  }
  auto operator<=>(const GemmShape &) const = default;
  static void fields(auto &self, auto field) {
    field("b", self.b);
    field("m", self.m);
    field("k", self.k);
    field("n", self.n);
  }
};

/// A vendor's GEMM, to compare with. It takes C, A and B.
struct LibraryGemm {
  std::unique_ptr<Program> program;
  std::string library;
};

struct DeviceInfo {
  DeviceKind kind = DeviceKind::Cpu;
  std::string name;
  int64_t freeBytes = 0;
  /// Whether PTX runs in the simulator, which a stand-in for the driver may do.
  std::optional<bool> isSimulated = false;

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("name", self.name);
    field("free_bytes", self.freeBytes);
    field("simulated", self.isSimulated);
  }
};

class Device {
public:
  virtual ~Device() = default;

  virtual DeviceInfo info() const = 0;
  virtual Target target() const = 0;

  /// The memory is aligned to at least 256 bytes.
  virtual Expected<Allocation> allocate(size_t bytes) = 0;
  virtual Error write(DeviceSpan to, const char *from) = 0;
  virtual Error fill(DeviceSpan to, uint8_t byte) = 0;
  /// The contents of `from`, valid until it changes. A device whose memory the
  /// host cannot read copies them into `staging`.
  virtual Expected<const char *> read(DeviceSpan from,
                                      std::vector<char> &staging) = 0;

  virtual Expected<std::unique_ptr<Program>> load(const Binary &binary) = 0;

  struct Step {
    Program *program;
    SmallVector<DeviceTensor> buffers;
  };
  /// One program, taking no buffers, that runs `steps` in order, each
  /// specialized. On CUDA it is a graph.
  virtual Expected<std::unique_ptr<Program>> record(std::vector<Step> steps);

  /// The device must outlive it.
  virtual Expected<std::unique_ptr<LaunchClock>> createClock();
  /// cuBLAS on CUDA, and OpenBLAS on the CPU.
  virtual Expected<LibraryGemm> loadLibraryGemm(const GemmShape &shape);
};

constexpr int64_t maxCpuThreads = 1024;

/// Opening CUDA fails, with the reason, where there is no usable GPU.
Expected<std::unique_ptr<Device>> openDevice(DeviceKind kind);
/// The CPU runs kernels on `threads` threads, by default one for each core.
Expected<std::unique_ptr<Device>> openDevice(DeviceKind kind,
                                             std::optional<int64_t> threads);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUNTIME_DEVICE_H

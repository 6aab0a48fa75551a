//===- SimMemory.h ----------------------------------------------*- C++ -*-===//
//
// The simulator's memory, which knows who last touched each part of it.
//
// Two accesses race if they touch one word between the same two barriers, from
// different threads, and one of them writes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMMEMORY_H
#define REWRITEBENCH_LIB_RUNTIME_SIMMEMORY_H

#include "RewriteBench/Runtime/Device.h"

namespace mlir::bench {

/// Who makes an access, and when.
struct SimMoment {
  /// Stands for the tensor cores, and for more than one reader.
  static constexpr int32_t several = -1;

  int32_t thread = 0;
  /// Counts barriers through the whole launch.
  int64_t phase = 0, firstPhaseOfBlock = 0;
};

/// Its functions return what is wrong, or null.
class SimShared {
public:
  explicit SimShared(size_t bytes)
      : storage(llvm::divideCeil(bytes, sizeof(Quad))),
        shadows(bytes / sizeof(uint32_t)) {}

  uint32_t *words() { return storage.data()->data(); }

  /// An access to `count` words from `index`, which must be aligned to that
  /// many.
  const char *check(int64_t index, int64_t count, bool isWrite,
                    const SimMoment &now);
  /// Marks checked words as those that an asynchronous copy is, or no longer
  /// is, writing.
  void setInFlight(int64_t index, int64_t count, bool isInFlight);

private:
  struct Shadow {
    int64_t writePhase = -1, readPhase = -1;
    int32_t writer = 0, reader = 0;
    bool isInFlight = false;
  };
  struct alignas(16) Quad : std::array<uint32_t, 4> {};

  static const char *touch(Shadow &shadow, bool isWrite, const SimMoment &now);

  std::vector<Quad> storage;
  std::vector<Shadow> shadows;
};

/// A buffer in global memory, through all of a program's launches.
struct SimGlobal {
  enum class Role { Output, Input, Scratch };

  SimGlobal(const DeviceTensor &tensor, Role role)
      : tensor(tensor), role(role),
        writtenIn(role == Role::Input ? 0 : tensor.spec.elements()) {}
  const char *check(int64_t index, int64_t count, bool isWrite, uint8_t launch);

  DeviceTensor tensor;
  Role role;
  /// For each element, the launch that wrote it, counted from 1.
  std::vector<uint8_t> writtenIn;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_RUNTIME_SIMMEMORY_H

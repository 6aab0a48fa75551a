//===- Binary.h -------------------------------------------------*- C++ -*-===//
//
// What code generation hands to a device, and what it must know of one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUNTIME_BINARY_H
#define REWRITEBENCH_RUNTIME_BINARY_H

#include "RewriteBench/Compat/Simulator.h"
#include "RewriteBench/Support/Json.h"
#include "RewriteBench/Support/Kinds.h"

namespace mlir::bench {

/// A description of a device that is enough to generate code for it.
struct Target {
  DeviceKind kind = DeviceKind::Cpu;
  /// An LLVM processor name, such as "znver5" or "sm_90".
  std::string processor;
  /// LLVM's features of the host, for the CPU.
  std::string features;
  /// The f32 lanes in a host vector, and how many such registers there are.
  int64_t lanes = 1, vectorRegisters = 16;
  /// Whether it has `wgmma`, and Hopper's larger shared memory.
  bool isHopper = false;

  bool hasTensorCores() const {
    return kind != DeviceKind::Cpu && processor >= "sm_80";
  }

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("processor", self.processor);
    field("features", self.features);
    field("lanes", self.lanes);
    field("vector_registers", self.vectorRegisters);
    field("is_hopper", self.isHopper);
  }

  /// This machine's CPU, or the simulator on it.
  static Target host(DeviceKind kind);
  static Target cuda(int major, int minor);
};

/// One call of an entry point, over a grid. On the CPU a block is a task for
/// the thread pool, and has one thread.
struct Launch {
  std::string entry;
  int64_t blocks = 1, threads = 1;
  /// The sizes in bytes of the buffers that are private to a block. In PTX
  /// they are static shared memory. On the CPU they follow the other arguments.
  std::vector<int64_t> blockBuffers;
  int64_t dynamicSharedBytes = 0;

  /// Says of a launch that it only fills one scratch buffer, which no other
  /// launch writes, from these of the group's buffers.
  struct Packing {
    size_t scratch = 0;
    std::vector<size_t> inputs;
  };
  std::optional<Packing> packing;
};

/// A compiled group. Every launch takes the group's buffers, then the scratch
/// buffers.
struct Binary {
  /// An object file for the CPU, and otherwise PTX.
  std::string image;
  std::vector<Launch> launches;
  /// Sizes in bytes.
  std::vector<int64_t> scratchBuffers;
};

/// An entry point in host code. Its one integer is the block.
using HostEntry = void (*)(void *const *buffers, const int64_t *integers);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUNTIME_BINARY_H

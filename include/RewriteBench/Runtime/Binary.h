//===- Binary.h -------------------------------------------------*- C++ -*-===//
//
// What code generation hands to a device, and what it must know of one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUNTIME_BINARY_H
#define REWRITEBENCH_RUNTIME_BINARY_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

enum class DeviceKind { Cpu, Cuda, Sim };
constexpr auto enumNames(DeviceKind) {
  return std::array{"cpu", "cuda", "sim"};
}

/// A description of a device that is enough to generate code for it.
struct Target {
  DeviceKind kind = DeviceKind::Cpu;
  /// An LLVM processor name, such as "znver5" or "sm_90".
  std::string processor;
  /// LLVM's features of the host, which runs `Cpu` and `Sim` code.
  std::string features;
  /// The f32 lanes in a host vector, and how many such registers there are.
  int64_t lanes = 1, vectorRegisters = 16;
  /// Whether it has `wgmma`, and Hopper's larger shared memory.
  bool isHopper = false;

  bool hasTensorCores() const {
    return kind == DeviceKind::Sim ||
           (kind == DeviceKind::Cuda && processor >= "sm_80");
  }

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("processor", self.processor);
    field("features", self.features);
    field("lanes", self.lanes);
    field("vector_registers", self.vectorRegisters);
    field("is_hopper", self.isHopper);
  }

  static Target host(DeviceKind kind);
  static Target cuda(int major, int minor);
};

/// One call of an entry point, over a grid. On the CPU a block is a task for
/// the thread pool, and has one thread.
struct Launch {
  std::string entry;
  int64_t blocks = 1, threads = 1;
  /// The sizes in bytes of the buffers that are private to a block. On CUDA
  /// they are static shared memory; elsewhere they follow the other arguments.
  std::vector<int64_t> blockBuffers;
  /// Shared memory that only PTX instructions address.
  int64_t dynamicSharedBytes = 0;
};

/// A compiled group. Every launch takes the group's buffers, then the scratch
/// buffers.
struct Binary {
  /// PTX for CUDA, and otherwise an object file for the host.
  std::string image;
  std::vector<Launch> launches;
  /// Sizes in bytes.
  std::vector<int64_t> scratchBuffers;
};

/// An entry point in host code. The CPU passes the block as the one integer;
/// the simulator passes the block, the thread and its own state.
using HostEntry = void (*)(void *const *buffers, const int64_t *integers);

/// The calls that simulated code makes, each with the state first:
///   i64 access(state, argument, index, count, isWrite), which returns the
///       index to use instead: the same one, unless that would be unsafe;
///   void barrier(state).
constexpr StringLiteral simAccessSymbol = "rewrite_bench_sim_access";
constexpr StringLiteral simBarrierSymbol = "rewrite_bench_sim_barrier";

/// Inline PTX becomes `push(state, bits)` for each operand, `execute(state,
/// instruction)`, and `i64 pull(state)` for each result.
constexpr StringLiteral simPushSymbol = "rewrite_bench_sim_push";
constexpr StringLiteral simExecuteSymbol = "rewrite_bench_sim_execute";
constexpr StringLiteral simPullSymbol = "rewrite_bench_sim_pull";

/// Where the simulator's dynamic shared memory starts: no better aligned than
/// CUDA promises.
constexpr int64_t simSharedBase = 16;

/// The instructions that the simulator knows, each by a part of its text.
enum class SimInstruction {
  StoreShared,
  CopyAsync,
  CommitCopies,
  WaitForCopies,
  FenceProxy,
  RoundToTf32,
  LoadMatrices,
  MmaF16,
  MmaBF16,
  MmaTf32,
  WgmmaF16,
  WgmmaBF16
};
constexpr auto enumNames(SimInstruction) {
  return std::array{"st.shared",
                    "cp.async.cg.shared.global",
                    "cp.async.commit_group",
                    "cp.async.wait_group",
                    "fence.proxy.async",
                    "cvt.rna.tf32.f32",
                    "ldmatrix.sync.aligned.m8n8.x4.shared.b16",
                    "m16n8k16.row.col.f32.f16.f16.f32",
                    "m16n8k16.row.col.f32.bf16.bf16.f32",
                    "m16n8k8.row.col.f32.tf32.tf32.f32",
                    "k16.f32.f16.f16",
                    "k16.f32.bf16.bf16"};
}

} // namespace mlir::bench

#endif // REWRITEBENCH_RUNTIME_BINARY_H

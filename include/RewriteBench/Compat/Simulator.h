//===- Simulator.h ----------------------------------------------*- C++ -*-===//
//
// Released declarations that nothing here uses. They were the interface between
// instrumented host code and the simulator, which executes PTX instead.
// Runtime/Binary.h includes them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_COMPAT_SIMULATOR_H
#define REWRITEBENCH_COMPAT_SIMULATOR_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

constexpr StringLiteral simAccessSymbol = "rewrite_bench_sim_access";
constexpr StringLiteral simBarrierSymbol = "rewrite_bench_sim_barrier";
constexpr StringLiteral simPushSymbol = "rewrite_bench_sim_push";
constexpr StringLiteral simExecuteSymbol = "rewrite_bench_sim_execute";
constexpr StringLiteral simPullSymbol = "rewrite_bench_sim_pull";

constexpr int64_t simSharedBase = 16;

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

#endif // REWRITEBENCH_COMPAT_SIMULATOR_H

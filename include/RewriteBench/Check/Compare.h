//===- Compare.h ------------------------------------------------*- C++ -*-===//
//
// Judging outputs that are already in host memory.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_COMPARE_H
#define REWRITEBENCH_CHECK_COMPARE_H

#include "RewriteBench/Reference/Exact.h"
#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Run/ModelData.h"
#include "RewriteBench/Runtime/Device.h"
#include "RewriteBench/Support/Arm.h"

namespace mlir::bench {

/// What each arm's output is filled with before it runs. They differ, so an
/// element that neither arm writes still differs between them.
constexpr PerArm<uint8_t> poison{0xFF, 0xFE};

/// How kernels for `target` may add up products.
Summation summationOn(const Target &target);

/// Compares the arms on every element, then has the reference judge both: where
/// they differ most, and at corners, borders and seeded points. `group` is in
/// graph form, and `inputs` are the buffers that the kernels read.
CheckResult compareKernelOutputs(ModuleOp group, ArrayRef<TensorRef> inputs,
                                 const PerArm<TensorRef> &outputs,
                                 uint64_t seed, const Tolerance &tolerance = {},
                                 Summation summation = Summation::Rounding);

/// Compares the arms' whole-model outputs. If the model is small, the reference
/// also evaluates it unscheduled, which checks fusion and buffer reuse.
Expected<CheckResult> compareModelOutputs(
    ModuleOp model, const Schedule &schedule, const ModelData &data,
    const PerArm<std::vector<HostTensor>> &outputs,
    const Tolerance &tolerance = {}, Summation summation = Summation::Rounding);

/// As `compareKernelOutputs`, for tensors on a device: the baseline's output
/// and the inputs, and then the candidate's output.
Expected<CheckResult> compareOnDevice(Device &device, ModuleOp group,
                                      ArrayRef<DeviceTensor> tensors,
                                      const DeviceTensor &candidate,
                                      uint64_t seed,
                                      const Tolerance &tolerance);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_COMPARE_H

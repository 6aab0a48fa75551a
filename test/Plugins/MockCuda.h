//===- MockCuda.h -----------------------------------------------*- C++ -*-===//
//
// What the stand-ins for the driver and for the toolkit's libraries share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TEST_PLUGINS_MOCKCUDA_H
#define REWRITEBENCH_TEST_PLUGINS_MOCKCUDA_H

#include <cuda.h>

/// Null unless the bytes lie within one allocation.
void *resolve(CUdeviceptr address, size_t size);

/// Tells the stand-in for CUPTI that a kernel has run.
void recordKernel();

#endif // REWRITEBENCH_TEST_PLUGINS_MOCKCUDA_H

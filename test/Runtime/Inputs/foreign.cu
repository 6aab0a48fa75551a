//===- foreign.cu ---------------------------------------------------------===//
//
// Kernels for nvcc to compile, whose PTX is unlike ours. foreign.py has their
// right answers.
//
//===----------------------------------------------------------------------===//

#include <cuda_fp16.h>

/// Three grid axes, 16-bit shared memory, and a tile that overhangs.
extern "C" __global__ void transpose(short *out, const short *in, int rows,
                                     int columns) {
  __shared__ short tile[16][17];
  size_t plane = size_t(blockIdx.z) * rows * columns;
  unsigned row = blockIdx.y * 16, column = blockIdx.x * 16;
  if (row + threadIdx.y < rows && column + threadIdx.x < columns)
    tile[threadIdx.y][threadIdx.x] =
        in[plane + size_t(row + threadIdx.y) * columns + column + threadIdx.x];
  __syncthreads();
  if (column + threadIdx.y < columns && row + threadIdx.x < rows)
    out[plane + size_t(column + threadIdx.y) * rows + row + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y];
}

__device__ __noinline__ static int stepsToOne(long long n) {
  int steps = 0;
  for (; n > 1; ++steps)
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
}

/// Threads that diverge inside a call, and then meet for a scan by shuffles.
extern "C" __global__ void scanSteps(int *out, const int *in) {
  int sum = stepsToOne(in[threadIdx.x]);
  for (int distance = 1; distance < 32; distance *= 2) {
    int earlier = __shfl_up_sync(~0U, sum, distance);
    sum += threadIdx.x % 32 >= distance ? earlier : 0;
  }
  out[threadIdx.x] = sum;
}

/// Dynamic shared memory, half precision, and nvcc's own math library.
extern "C" __global__ void softmax(float *out, const __half *in, int length) {
  extern __shared__ float terms[];
  for (unsigned i = threadIdx.x; i < length; i += blockDim.x)
    terms[i] = expf(__half2float(in[blockIdx.x * length + i]));
  __syncthreads();
  double sum = 0;
  for (int i = 0; i < length; ++i)
    sum += terms[i];
  for (unsigned i = threadIdx.x; i < length; i += blockDim.x)
    out[blockIdx.x * length + i] = float(terms[i] / sum);
}

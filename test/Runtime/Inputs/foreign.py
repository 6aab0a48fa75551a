"""Runs foreign.cu's PTX through the driver API, and tries the driver's limits."""

import ctypes
import sys
from pathlib import Path

import numpy as np

INVALID_VALUE, INVALID_PTX, MAX_DYNAMIC_SHARED = 1, 218, 8
cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    assert getattr(cuda, name)(*arguments) == 0, name


def made_by(name, *arguments):
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def upload(array):
    address = made_by("cuMemAlloc_v2", ctypes.c_size_t(array.nbytes))
    call("cuMemcpyHtoD_v2", address, array.ctypes, ctypes.c_size_t(array.nbytes))
    return address


def launch(function, grid, block, arguments, shared=0):
    """Returns the driver's code. Arrays among the arguments are copied there and back."""
    values = [upload(a) if isinstance(a, np.ndarray) else ctypes.c_int(a) for a in arguments]
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    code = cuda.cuLaunchKernel(function, *grid, *block, shared, None, pointers, None)
    for array, address in zip(arguments, values, strict=True):
        if isinstance(array, np.ndarray):
            call("cuMemcpyDtoH_v2", array.ctypes, address, ctypes.c_size_t(array.nbytes))
    return code


def load(ptx):
    call("cuInit", 0)
    call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", 0))
    return made_by("cuModuleLoadDataEx", ptx, 0, None, None)


def steps_to_one(n):
    return 0 if n <= 1 else 1 + steps_to_one(n // 2 if n % 2 == 0 else 3 * n + 1)


def main(path, shared_limit):
    ptx = Path(path).read_bytes()
    module, random = load(ptx), np.random.default_rng(0)
    transpose, scan, softmax = (
        made_by("cuModuleGetFunction", module, name)
        for name in (b"transpose", b"scanSteps", b"softmax")
    )

    x, y = random.integers(-999, 999, (3, 20, 37), np.int16), np.zeros((3, 37, 20), np.int16)
    assert launch(transpose, (3, 2, 3), (16, 16, 1), [y, x, 20, 37]) == 0
    np.testing.assert_array_equal(y, x.transpose(0, 2, 1))

    x, y = random.integers(1, 9999, 64, np.int32), np.zeros(64, np.int32)
    assert launch(scan, (1, 1, 1), (64, 1, 1), [y, x]) == 0
    steps = np.array([steps_to_one(int(n)) for n in x]).reshape(2, 32)
    np.testing.assert_array_equal(y, steps.cumsum(1).ravel())

    x, y = random.normal(0, 3, (4, 100)).astype(np.float16), np.zeros((4, 100), np.float32)

    def run_softmax(threads, shared):
        return launch(softmax, (4, 1, 1), (threads, 1, 1), [y, x, 100], shared)

    assert run_softmax(48, 400) == 0
    terms = np.exp(x.astype(np.float64))
    np.testing.assert_allclose(y, terms / terms.sum(1, keepdims=True), rtol=1e-6)

    assert run_softmax(1025, 400) == INVALID_VALUE
    assert run_softmax(48, 48 * 1024 + 1) == INVALID_VALUE
    assert cuda.cuFuncSetAttribute(softmax, MAX_DYNAMIC_SHARED, shared_limit + 1) == INVALID_VALUE
    call("cuFuncSetAttribute", softmax, MAX_DYNAMIC_SHARED, shared_limit)
    assert run_softmax(48, shared_limit) == 0

    # The simulator would run this, and only ptxas knows better.
    newer = ptx.replace(b".target sm_75", b".target sm_120")
    assert cuda.cuModuleLoadDataEx(ctypes.byref(module), newer, 0, None, None) == INVALID_PTX


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) * 1024)

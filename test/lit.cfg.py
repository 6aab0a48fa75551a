# ruff: noqa: F821 (lit defines `config`)
import ctypes.util
import importlib
import os
import shutil
import struct
import subprocess
import sys

import lit.formats

config.name = "RewriteBench"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")

# conda-forge keeps FileCheck and its kin apart from the other programs.
test_tools = os.path.join(config.llvm_tools_dir, "..", "libexec", "llvm")
config.environment["PATH"] = os.pathsep.join(
    [config.llvm_tools_dir, test_tools, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")
# Messages then stay on one line for FileCheck, and tables keep every column.
config.environment["COLUMNS"] = "1000"

# docs/building.md explains the first two. Planted faults must end a worker as they do without a
# sanitizer, and a report must not pass for a mismatch, which also exits with 1.
config.environment["ASAN_OPTIONS"] = (
    "allow_user_poisoning=0:use_sigaltstack=0:handle_segv=0:handle_sigfpe=0:exitcode=99"
)
config.environment["LSAN_OPTIONS"] = f"suppressions={config.test_source_root}/Inputs/leaks.supp"
config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:exitcode=99"
if config.sanitizers:
    config.available_features.add("sanitizers")

inputs = os.path.join(config.test_source_root, "Inputs")
config.substitutions += [
    ("%build", config.build_dir),
    ("%cxx", config.cxx),
    ("%bench", "rewrite-bench --device cpu --sampling-time 0.01"),
    ("%faults", f"--load-pass-plugin {config.build_dir}/lib/libFaultPasses.so"),
    ("%drivers", f"--load-pass-plugin {config.build_dir}/lib/libDriverPasses.so"),
    ("%mock_cuda", f"env LD_LIBRARY_PATH={config.test_exec_root}/MockCuda"),
    ("%no_toolkit", f"CUDA_HOME={inputs}/empty-toolkit"),
    ("%cmake", config.cmake),
    ("%exits", f"{inputs}/exits"),
    ("%inputs", inputs),
    ("%lit", config.lit),
    ("%python", config.python),
    ("%source", config.source_dir),
]

if config.cuda_root:
    config.available_features.add("cuda-toolkit")
    config.substitutions.append(("%nvcc", f"{config.cuda_root}/bin/nvcc"))
    config.environment.setdefault("CUDA_HOME", config.cuda_root)
config.available_features |= {name for name, found in config.libraries.items() if found}
if config.has_stand_in:
    config.available_features.add("stand-in")
if subprocess.run([config.python, "-c", "import jsonschema"], capture_output=True).returncode == 0:
    config.available_features.add("jsonschema")
with open("/proc/cpuinfo") as processors:
    if "fma" in processors.read().split():
        config.available_features.add("fma")
if ctypes.util.find_library("openblas"):
    config.available_features.add("openblas")
# `tools/dev test` installs test/requirements.txt there.
peers = os.path.join(config.build_dir, "test-venv", "bin", "python")
if os.path.exists(peers):
    config.available_features.add("onnxruntime")
    config.substitutions.append(("%peers", f"{peers} -B"))
if os.path.isdir("/usr/share/libonnx-testdata"):
    config.available_features.add("onnx-testdata")
if os.path.exists(os.path.join(os.path.dirname(peers), "iree-opt")):
    config.available_features.add("iree-opt")
for tool in ("chromium", "dpkg-shlibdeps", "mlir-opt-19", "valgrind"):
    if shutil.which(tool):
        config.available_features.add(tool)
# The stand-in for a hardware counter asks perf_event_open for a task's time in user space.
if number := {"x86_64": 298, "aarch64": 241}.get(os.uname().machine):
    event = struct.pack("IIQ24xQ16x", 1, 64, 1, 0x60)
    if (counter := ctypes.CDLL(None).syscall(number, event, 0, -1, -1, ctypes.c_ulong())) >= 0:
        os.close(counter)
        config.available_features.add("software-counter")

sys.path.append(os.path.join(config.build_dir, "share", "lit"))
importlib.import_module("rewrite_bench_lit").configure(config)

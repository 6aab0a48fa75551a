# ruff: noqa: F821 (lit defines `config`)
import os
import subprocess

import lit.formats

config.name = "RewriteBench"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")

bin_dir = os.path.join(config.build_dir, "bin")
config.environment["PATH"] = os.pathsep.join([bin_dir, config.llvm_tools_dir, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

inputs = os.path.join(config.test_source_root, "Inputs")
config.substitutions += [
    ("%bench", "rewrite-bench --device cpu --sampling-time 0.01"),
    ("%faults", f"--load-pass-plugin {config.build_dir}/lib/libFaultPasses.so"),
    ("%mock_cuda", f"env LD_LIBRARY_PATH={config.test_exec_root}/MockCuda"),
    ("%exits", f"{inputs}/exits"),
    ("%inputs", inputs),
    ("%python", config.python),
    ("%source", config.source_dir),
]

if config.cuda_root:
    config.available_features.add("cuda-toolkit")
probe = [f"{bin_dir}/rewrite-bench", "tiny", "--device=cuda", "--no-verify", "--sampling-time=0.01"]
if subprocess.run(probe, capture_output=True, check=False).returncode == 0:
    config.available_features.add("cuda")

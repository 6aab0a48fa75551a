find_package(benchmark REQUIRED CONFIG)
rewrite_bench_program(bench-schedule Schedule.cpp LINKS RewriteBenchDriver benchmark::benchmark_main)
rewrite_bench_program(bench-arms Arms.cpp LINKS RewriteBenchDriver benchmark::benchmark)
rewrite_bench_program(bench-kernels Kernels.cpp LINKS RewriteBenchDriver benchmark::benchmark)
rewrite_bench_program(bench-growth Growth.cpp LINKS RewriteBenchDriver benchmark::benchmark)

rewrite_bench_program(rewrite-bench-slowed Slowed.cpp ../tools/rewrite-bench/rewrite-bench.cpp
  LINKS RewriteBenchDriver)
target_link_options(rewrite-bench-slowed PRIVATE LINKER:--wrap=_ZN4mlir11PassManager3runEPNS_9OperationE)
add_dependencies(check-rewrite-bench rewrite-bench-slowed)

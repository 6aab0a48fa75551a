find_package(benchmark REQUIRED CONFIG)
rewrite_bench_program(bench-schedule Schedule.cpp LINKS RewriteBenchDriver benchmark::benchmark_main)
rewrite_bench_program(bench-arms Arms.cpp LINKS RewriteBenchDriver benchmark::benchmark)
rewrite_bench_program(bench-kernels Kernels.cpp LINKS RewriteBenchDriver benchmark::benchmark)

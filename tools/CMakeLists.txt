rewrite_bench_program(rewrite-bench rewrite-bench/rewrite-bench.cpp LINKS RewriteBenchDriver)
rewrite_bench_program(uop-opt uop-opt/uop-opt.cpp LINKS RewriteBenchCodegen RewriteBenchRewrite)

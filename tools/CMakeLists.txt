rewrite_bench_tool(rewrite-bench rewrite-bench/rewrite-bench.cpp RewriteBenchDriver)
rewrite_bench_tool(uop-opt uop-opt/uop-opt.cpp RewriteBenchRewrite)

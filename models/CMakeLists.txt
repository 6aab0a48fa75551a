rewrite_bench_library(Models Models.cpp ResNet.cpp USES Frontend)

rewrite_bench_library(Models MobileNet.cpp Models.cpp ResNet.cpp Transformers.cpp USES Frontend)

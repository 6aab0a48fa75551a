rewrite_bench_library(Models
  MobileNet.cpp Models.cpp Products.cpp ResNet.cpp Transformers.cpp
  USES Frontend)

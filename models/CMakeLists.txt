rewrite_bench_library(Models
  Llama.cpp MobileNet.cpp ModelConfig.cpp Models.cpp Namings.cpp Pretrained.cpp Products.cpp ResNet.cpp
  Transformers.cpp WeightNames.cpp
  USES Frontend)

# Sets ONNX_FOUND and REWRITE_BENCH_ONNX_TARGET. The installed package includes this too.

# Recent protobufs have a package, which also brings Abseil. Debian 12's has only CMake's module.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE QUIET)
endif()
if(Protobuf_FOUND)
  find_package(ONNX CONFIG QUIET)
endif()
if(TARGET ONNX::onnx_proto)
  set(REWRITE_BENCH_ONNX_TARGET ONNX::onnx_proto protobuf::libprotobuf)
else()
  set(REWRITE_BENCH_ONNX_TARGET onnx_proto)
endif()

find_package(GTest REQUIRED CONFIG)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(REWRITE_BENCH_LIT NAMES lit llvm-lit lit.py REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)

file(GLOB unit_tests CONFIGURE_DEPENDS */*Test.cpp Helpers/*.cpp)
rewrite_bench_program(RewriteBenchUnitTests ${unit_tests} 
  LINKS RewriteBenchDriver GTest::gmock_main onnx_proto)
target_include_directories(RewriteBenchUnitTestsObjects PRIVATE .)
set_target_properties(RewriteBenchUnitTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY Unit)

add_library(FaultPasses MODULE Plugins/FaultPasses.cpp)
target_link_libraries(FaultPasses PRIVATE RewriteBenchBase)

rewrite_bench_precompile(FaultPasses)

# Every build compiles these, and one with libFuzzer links them.
add_library(FuzzReaders OBJECT Fuzz/Mutators.cpp Fuzz/Readers.cpp)
target_link_libraries(FuzzReaders PUBLIC RewriteBenchReport onnx_proto)
rewrite_bench_precompile(FuzzReaders)
if(REWRITE_BENCH_SANITIZERS MATCHES fuzzer)
  add_executable(fuzz-readers)
  target_link_libraries(fuzz-readers PRIVATE FuzzReaders)
  target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
endif()

if(REWRITE_BENCH_CUDA_PARTS STREQUAL "CUDA;CUPTI;CUBLAS")
  set(has_stand_in TRUE)
  add_library(MockCuda SHARED Plugins/MockCuda.cpp Plugins/MockLaunch.cpp Plugins/MockToolkit.cpp)
  target_link_libraries(MockCuda PRIVATE RewriteBenchRuntime)
  target_include_directories(MockCuda PRIVATE ../lib)
  rewrite_bench_use_cuda(MockCuda)
  set_target_properties(MockCuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY MockCuda)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/MockCuda)
  foreach(name cupti.so.${CUDAToolkit_VERSION_MAJOR} cublas.so.${CUDAToolkit_VERSION_MAJOR} nvidia-ml.so.1)
    file(CREATE_LINK libcuda.so.1 ${CMAKE_CURRENT_BINARY_DIR}/MockCuda/lib${name} SYMBOLIC)
  endforeach()
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)
set(lit_command ${REWRITE_BENCH_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/Unit)
add_test(NAME lit COMMAND ${lit_command})
add_custom_target(check-rewrite-bench COMMAND ${lit_command} USES_TERMINAL)
add_dependencies(check-rewrite-bench rewrite-bench uop-opt RewriteBenchUnitTests FaultPasses)
if(TARGET MockCuda)
  add_dependencies(check-rewrite-bench MockCuda)
endif()

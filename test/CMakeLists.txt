find_package(GTest REQUIRED CONFIG)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(REWRITE_BENCH_LIT NAMES lit llvm-lit lit.py REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)

file(GLOB unit_tests CONFIGURE_DEPENDS */*Test.cpp Helpers/*.cpp)
if(NOT REWRITE_BENCH_HAS_Z3)
  list(FILTER unit_tests EXCLUDE REGEX ProverTest)
endif()
rewrite_bench_program(RewriteBenchUnitTests ${unit_tests} LINKS RewriteBenchDriver GTest::gmock_main)
target_compile_definitions(RewriteBenchUnitTestsObjects PRIVATE
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" TEST_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_include_directories(RewriteBenchUnitTestsObjects PRIVATE .)
set_target_properties(RewriteBenchUnitTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY Unit)

rewrite_bench_program(run-onnx-models Onnx/RunModels.cpp Helpers/Helpers.cpp LINKS RewriteBenchDriver GTest::gmock)
target_include_directories(run-onnx-modelsObjects PRIVATE .)

add_library(FaultPasses MODULE Plugins/FaultPasses.cpp)
target_link_libraries(FaultPasses PRIVATE RewriteBenchBase)

rewrite_bench_precompile(FaultPasses)

add_library(DriverPasses MODULE Plugins/DriverPasses.cpp)
target_link_libraries(DriverPasses PRIVATE RewriteBenchBase)
rewrite_bench_precompile(DriverPasses)

add_library(GrowthPasses MODULE Plugins/GrowthPasses.cpp)
target_link_libraries(GrowthPasses PRIVATE RewriteBenchBase)
rewrite_bench_precompile(GrowthPasses)

# The README's example.
add_library(MyPasses MODULE ${PROJECT_SOURCE_DIR}/docs/examples/plugin/MyPasses.cc)
target_link_libraries(MyPasses PRIVATE RewriteBenchBase)
rewrite_bench_precompile(MyPasses)

foreach(planted 0 1)
  add_library(Cost${planted} MODULE Plugins/CostPass.cpp)
  target_compile_definitions(Cost${planted} PRIVATE IS_PLANTED=${planted})
  target_link_libraries(Cost${planted} PRIVATE RewriteBenchBase)
  rewrite_bench_precompile(Cost${planted})
endforeach()
add_library(MockCounter MODULE Plugins/MockCounter.cpp)
add_library(Tripwire MODULE Plugins/Tripwire.cpp)

# Somebody else's compiler, with MLIR linked statically, and the same passes as two builds of a plugin.
add_library(FooDialect OBJECT Foo/Foo.cpp)
target_link_libraries(FooDialect PRIVATE RewriteBenchBase)
rewrite_bench_precompile(FooDialect)
add_executable(foo-opt Foo/FooOpt.cpp $<TARGET_OBJECTS:FooDialect>)
target_include_directories(foo-opt SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
target_link_libraries(foo-opt PRIVATE MLIROptLib MLIRArithDialect MLIRFuncDialect MLIRTransforms)
foreach(fault None Rewrite)
  add_library(Foo${fault} MODULE Foo/FooPlugin.cpp $<TARGET_OBJECTS:FooDialect>)
  target_compile_definitions(Foo${fault} PRIVATE FOO_FAULT=${fault})
  target_link_libraries(Foo${fault} PRIVATE RewriteBenchBase)
endforeach()

# Every build compiles these, and one with libFuzzer links them.
if(REWRITE_BENCH_HAS_ONNX)
  add_library(FuzzReaders OBJECT Fuzz/Mutators.cpp Fuzz/Readers.cpp)
  target_link_libraries(FuzzReaders PUBLIC RewriteBenchGemm ${REWRITE_BENCH_ONNX_TARGET})
  rewrite_bench_precompile(FuzzReaders)
endif()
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
add_dependencies(check-rewrite-bench rewrite-bench uop-opt RewriteBenchUnitTests FaultPasses DriverPasses
  foo-opt FooNone FooRewrite GrowthPasses Cost0 Cost1 MockCounter Tripwire MyPasses run-onnx-models)
if(TARGET MockCuda)
  add_dependencies(check-rewrite-bench MockCuda)
endif()

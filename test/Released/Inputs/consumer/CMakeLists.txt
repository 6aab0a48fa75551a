cmake_minimum_required(VERSION 3.24)
project(Released CXX)
find_package(RewriteBench 0.1 REQUIRED COMPONENTS Libraries)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)

foreach(program rewrite-bench uop-opt)
  get_target_property(path RewriteBench::${program} LOCATION)
  execute_process(COMMAND ${path} --version OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT EXISTS ${RewriteBench_LIT_DIR}/rewrite_bench_lit.py)
  message(FATAL_ERROR "RewriteBench_LIT_DIR has no helper")
endif()

# The headers are compiled once. Each program keeps one function of the result, as its main.
add_library(Uses OBJECT Uses.cc)
target_link_libraries(Uses PRIVATE RewriteBench::Base)
target_compile_options(Uses PRIVATE -ffunction-sections -fdata-sections)
foreach(name Base Check Codegen Dialect Driver Execute Frontend Lowering Measure Models Onnx Reference
             Report Rewrite Runtime Schedule Support Tune)
  add_executable(${name} $<TARGET_OBJECTS:Uses>)
  target_link_libraries(${name} PRIVATE RewriteBench::${name})
  target_link_options(${name} PRIVATE LINKER:--gc-sections,--defsym=main=use${name})
endforeach()

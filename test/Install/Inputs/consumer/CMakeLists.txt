# Another project that uses rewrite-bench, installed or fetched from GIT_URL.
cmake_minimum_required(VERSION 3.24)
project(Consumer CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(RewriteBench GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(RewriteBench)
else()
  find_package(RewriteBench 0.1 REQUIRED COMPONENTS Libraries)
endif()

add_executable(count-kernels CountKernels.cc)
target_link_libraries(count-kernels PRIVATE RewriteBench::Models RewriteBench::Schedule)

add_library(BrokenPasses MODULE BrokenPasses.cc)
target_link_libraries(BrokenPasses PRIVATE RewriteBench::Base)

configure_file(lit.cfg.py.in lit.cfg.py @ONLY)

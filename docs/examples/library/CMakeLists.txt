cmake_minimum_required(VERSION 3.24)
project(MyTools CXX)
find_package(RewriteBench REQUIRED COMPONENTS Libraries)

add_executable(compare-pipelines ComparePipelines.cc)
target_link_libraries(compare-pipelines PRIVATE RewriteBench::Bench)

add_executable(my-bench MyBench.cc)
target_link_libraries(my-bench PRIVATE RewriteBench::Driver)

add_executable(worst-kernel WorstKernel.cc)
target_link_libraries(worst-kernel PRIVATE RewriteBench::Report)

cmake_minimum_required(VERSION 3.24)
project(MyPasses CXX)
find_package(RewriteBench REQUIRED COMPONENTS Libraries)

add_library(MyPasses MODULE MyPasses.cc)
target_link_libraries(MyPasses PRIVATE RewriteBench::Base)

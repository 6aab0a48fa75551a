# Finds the libraries. docs/building.md says what each is for.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "MLIR 22 is needed, but MLIR_DIR has ${LLVM_VERSION}")
endif()
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED CONFIG)

# dtl and libcsv are small, and not every distribution has them. One that is missing is downloaded.
include(FetchContent)
find_path(REWRITE_BENCH_DTL_DIR dtl/dtl.hpp DOC "The folder that holds dtl/dtl.hpp")
if(NOT REWRITE_BENCH_DTL_DIR)
  FetchContent_Declare(dtl GIT_REPOSITORY https://github.com/cubicdaiya/dtl.git
    GIT_TAG 32567bb9ec704f09040fb1ed7431a3d967e3df03) # 1.21
  FetchContent_MakeAvailable(dtl)
  set(REWRITE_BENCH_DTL_DIR ${dtl_SOURCE_DIR})
endif()

find_library(REWRITE_BENCH_CSV_LIBRARY csv DOC "libcsv")
find_path(REWRITE_BENCH_CSV_DIR csv.h DOC "The folder that holds libcsv's csv.h")
function(rewrite_bench_use_csv target)
  if(REWRITE_BENCH_CSV_LIBRARY AND REWRITE_BENCH_CSV_DIR)
    target_link_libraries(${target} PRIVATE ${REWRITE_BENCH_CSV_LIBRARY})
    target_include_directories(${target} SYSTEM PRIVATE ${REWRITE_BENCH_CSV_DIR})
    return()
  endif()
  FetchContent_Declare(libcsv GIT_REPOSITORY https://github.com/rgamble/libcsv.git
    GIT_TAG b1d5212831842ee5869d99bc208a21837e4037d5) # 3.0.3, with later fixes
  FetchContent_MakeAvailable(libcsv)
  target_sources(${target} PRIVATE ${libcsv_SOURCE_DIR}/libcsv.c)
  set_source_files_properties(${libcsv_SOURCE_DIR}/libcsv.c PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -w)
  target_include_directories(${target} SYSTEM PRIVATE ${libcsv_SOURCE_DIR})
endfunction()

# The optional ones. Each sets REWRITE_BENCH_HAS_<name>.
set(REWRITE_BENCH_WITHOUT "" CACHE STRING "Libraries to leave out: some of Z3, ONNX, PLPLOT and CHART_JS")
find_package(PkgConfig)
if(PKG_CONFIG_FOUND AND NOT Z3 IN_LIST REWRITE_BENCH_WITHOUT)
  pkg_check_modules(Z3 IMPORTED_TARGET z3)
  set(REWRITE_BENCH_HAS_Z3 ${Z3_FOUND})
endif()
if(PKG_CONFIG_FOUND AND NOT PLPLOT IN_LIST REWRITE_BENCH_WITHOUT)
  pkg_check_modules(PLplot IMPORTED_TARGET plplot)
  set(REWRITE_BENCH_HAS_PLPLOT ${PLplot_FOUND})
endif()
if(NOT ONNX IN_LIST REWRITE_BENCH_WITHOUT)
  include(${CMAKE_CURRENT_LIST_DIR}/FindOnnx.cmake)
  set(REWRITE_BENCH_HAS_ONNX ${ONNX_FOUND})
endif()
if(NOT CHART_JS IN_LIST REWRITE_BENCH_WITHOUT)
  find_file(REWRITE_BENCH_CHART_JS NAMES chart.min.js chart.umd.min.js
    PATHS /usr/share/javascript/chart.js /usr/share/nodejs/chart.js/dist
    DOC "Chart.js 3, which HTML reports embed")
  if(REWRITE_BENCH_CHART_JS)
    set(REWRITE_BENCH_HAS_CHART_JS TRUE)
  endif()
endif()
foreach(name Z3 ONNX PLPLOT CHART_JS)
  if(NOT REWRITE_BENCH_HAS_${name})
    message(NOTICE "rewrite-bench: building without ${name}; docs/building.md says what needs it")
  endif()
endforeach()

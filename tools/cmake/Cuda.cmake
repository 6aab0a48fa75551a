# The parts of the CUDA Toolkit that the build can use. Only their headers are needed, since the
# libraries are opened at run time. A part that is missing or too old is left out.
#
# Sets REWRITE_BENCH_CUDA_ROOT, and REWRITE_BENCH_CUDA_PARTS to some of CUDA, CUPTI and CUBLAS.

set(REWRITE_BENCH_CUDA_PARTS "")
if(REWRITE_BENCH_CUDA)
  find_package(CUDAToolkit)
endif()
if(REWRITE_BENCH_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_VERSION VERSION_LESS 11.4)
  message(WARNING "Building without CUDA: the toolkit is ${CUDAToolkit_VERSION}, and 11.4 is the oldest that works")
elseif(REWRITE_BENCH_CUDA AND CUDAToolkit_FOUND)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH REWRITE_BENCH_CUDA_ROOT)
  set(parts CUDA CUPTI CUBLAS)
  set(headers cuda.h cupti_activity.h cublas_v2.h)
  foreach(part header IN ZIP_LISTS parts headers)
    find_path(${part}_folder ${header} NO_CACHE NO_DEFAULT_PATH
      PATHS ${CUDAToolkit_INCLUDE_DIRS} ${REWRITE_BENCH_CUDA_ROOT}/extras/CUPTI/include)
    if(${part}_folder AND CUDA_folder)
      list(APPEND REWRITE_BENCH_CUDA_PARTS ${part})
      list(APPEND REWRITE_BENCH_CUDA_INCLUDES ${${part}_folder})
    else()
      message(WARNING "Building without ${part}: the toolkit has no ${header}")
    endif()
  endforeach()
endif()

# Gives <target> those headers, and defines REWRITE_BENCH_HAS_<part> for each part.
function(rewrite_bench_use_cuda target)
  list(TRANSFORM REWRITE_BENCH_CUDA_PARTS PREPEND REWRITE_BENCH_HAS_ OUTPUT_VARIABLE definitions)
  target_compile_definitions(${target} PRIVATE ${definitions})
  target_include_directories(${target} SYSTEM PRIVATE ${REWRITE_BENCH_CUDA_INCLUDES})
endfunction()

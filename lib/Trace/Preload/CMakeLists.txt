# It is optimised in every kind of build, since its instructions are counted. Without builtins, the compiler
# does not turn its malloc and memset into a call of its calloc. It needs only the C library.
add_library(RewriteBenchPreload MODULE Preload.cpp TypeIds.cpp)
target_link_libraries(RewriteBenchPreload PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(RewriteBenchPreload PRIVATE
  -O2 -g0 -fno-builtin -fno-exceptions -fno-threadsafe-statics -fno-sanitize=all)
target_link_options(RewriteBenchPreload PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,now)

# Launcher.cpp embeds it. The empty expression keeps a folder for the configuration out of the path.
set_target_properties(RewriteBenchPreload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib$<0:>)
set(path ${PROJECT_BINARY_DIR}/lib/libRewriteBenchPreload.so)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/PreloadPath.inc
  CONTENT "#define REWRITE_BENCH_PRELOAD_PATH \"@path@\"\n" @ONLY)
set_source_files_properties(../Meter/Launcher.cpp TARGET_DIRECTORY RewriteBenchTrace
  PROPERTIES OBJECT_DEPENDS ${path})
add_dependencies(RewriteBenchTrace RewriteBenchPreload)

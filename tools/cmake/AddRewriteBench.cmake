# The functions that declare the project's libraries and generated sources.

# What every library needs: the headers, and the shared MLIR and LLVM.
add_library(RewriteBenchBase INTERFACE)
target_compile_features(RewriteBenchBase INTERFACE cxx_std_20)
target_include_directories(RewriteBenchBase INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(RewriteBenchBase SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
target_link_libraries(RewriteBenchBase INTERFACE MLIR LLVM)
add_library(RewriteBench::Base ALIAS RewriteBenchBase)
set_target_properties(RewriteBenchBase PROPERTIES EXPORT_NAME Base)

add_custom_target(RewriteBenchGenerated)
add_dependencies(RewriteBenchBase RewriteBenchGenerated)

# Parsing MLIR's headers is most of the cost of a typical file.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(RewriteBenchPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(RewriteBenchPrecompiled PRIVATE RewriteBenchBase)
target_precompile_headers(RewriteBenchPrecompiled PRIVATE
  <llvm/ADT/TypeSwitch.h> <llvm/Support/JSON.h> <mlir/Bytecode/BytecodeOpInterface.h>
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h> <mlir/IR/PatternMatch.h>
  <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h> <chrono> <deque> <map> <random>)

function(rewrite_bench_precompile target)
  target_precompile_headers(${target} REUSE_FROM RewriteBenchPrecompiled)
endfunction()

# rewrite_bench_tablegen(<input.td> <output> <mlir-tblgen arguments>...)
function(rewrite_bench_tablegen input output)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/include
            ${CMAKE_CURRENT_SOURCE_DIR}/${input} --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${input} DEPFILE ${path}.d COMMENT "Generating ${output}")
  string(MAKE_C_IDENTIFIER "RewriteBench_${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(RewriteBenchGenerated ${target})
endfunction()

# rewrite_bench_library(<name> <source>... [USES <name>...] [LINKS <target>...])
function(rewrite_bench_library name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND RewriteBench)
  add_library(RewriteBench${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  set_property(GLOBAL APPEND PROPERTY REWRITE_BENCH_LIBRARIES ${name})
  rewrite_bench_precompile(RewriteBench${name})
  target_link_libraries(RewriteBench${name} PUBLIC RewriteBenchBase ${ARG_USES} PRIVATE ${ARG_LINKS})
endfunction()

# rewrite_bench_optional(<name> <dependency> WITH <source>... LINKS <target>... WITHOUT <source>...)
# Adds one set of sources to the library <name>, by whether the dependency was found.
function(rewrite_bench_optional name dependency)
  cmake_parse_arguments(ARG "" "" "WITH;LINKS;WITHOUT" ${ARGN})
  if(REWRITE_BENCH_HAS_${dependency})
    target_sources(RewriteBench${name} PRIVATE ${ARG_WITH})
    target_link_libraries(RewriteBench${name} PRIVATE ${ARG_LINKS})
  else()
    target_sources(RewriteBench${name} PRIVATE ${ARG_WITHOUT})
  endif()
endfunction()

# rewrite_bench_batch(<name>...)
# Compiles these libraries' sources several at a time, since most of a file's cost is in the headers and
# templates that its neighbours share. Private names must therefore be unique within a folder. Each
# folder's first file stays apart, so that compile_commands.json has flags for clangd and clang-tidy.
function(rewrite_bench_batch)
  foreach(name IN LISTS ARGN)
    set_target_properties(RewriteBench${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources RewriteBench${name} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER ${folder} folder)
      if(DEFINED seen_${folder})
        math(EXPR batch "${seen_${folder}} / 8")
        math(EXPR seen_${folder} "${seen_${folder}} + 1")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}${batch})
      else()
        set(seen_${folder} 0)
      endif()
    endforeach()
  endforeach()
endfunction()

# rewrite_bench_program(<name> <source>... LINKS <target>...)
function(rewrite_bench_program name)
  cmake_parse_arguments(ARG "" "" "LINKS" ${ARGN})
  # An executable's own sources are compiled as PIE, which the headers were not.
  add_library(${name}Objects OBJECT ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}Objects PUBLIC ${ARG_LINKS})
  rewrite_bench_precompile(${name}Objects)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}Objects)
  # Plugins resolve the dialect's symbols against the program.
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
endfunction()

# rewrite_bench_embed(<target> <file>... [AS <name>])
# The target can then include "<name>.inc", which is the file as a string literal.
function(rewrite_bench_embed target)
  cmake_parse_arguments(ARG "" "AS" "" ${ARGN})
  foreach(path IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(GET path FILENAME name)
    if(ARG_AS)
      set(name ${ARG_AS})
    endif()
    file(READ ${path} contents)
    file(CONFIGURE OUTPUT Embedded/${name}.inc CONTENT "R\"embedded(@contents@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Embedded)
endfunction()

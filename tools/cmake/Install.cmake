# Installing, the CMake package, and the .deb.

include(CMakePackageConfigHelpers)

# The lit helper finds the programs from its own place, here and once installed.
set(lit_dir ${CMAKE_INSTALL_DATADIR}/rewrite-bench/lit)
file(RELATIVE_PATH lit_to_bin ${CMAKE_INSTALL_FULL_DATADIR}/rewrite-bench/lit ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(tools/lit/rewrite_bench_lit.py Installed/rewrite_bench_lit.py @ONLY)
set(lit_to_bin ../../bin)
configure_file(tools/lit/rewrite_bench_lit.py share/lit/rewrite_bench_lit.py @ONLY)

# FetchContent gives the same names as find_package.
set(RewriteBench_LIT_DIR ${PROJECT_BINARY_DIR}/share/lit CACHE INTERNAL "The folder of rewrite_bench_lit.py")
add_executable(RewriteBench::rewrite-bench ALIAS rewrite-bench)
add_executable(RewriteBench::uop-opt ALIAS uop-opt)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/RewriteBench)
get_property(libraries GLOBAL PROPERTY REWRITE_BENCH_EXPORTS)
install(TARGETS rewrite-bench uop-opt EXPORT RewriteBenchTools)
install(TARGETS RewriteBenchBase ${libraries} EXPORT RewriteBenchLibraries)
install(EXPORT RewriteBenchTools NAMESPACE RewriteBench:: DESTINATION ${package_dir})
install(EXPORT RewriteBenchLibraries NAMESPACE RewriteBench:: DESTINATION ${package_dir})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE
  # These are internal.
  REGEX "RewriteBench/Support/(MemoryLimits|Quoting)\\.h$" EXCLUDE
  REGEX "RewriteBench/(Dialect/(ContextData|ModuleFile|SharedConstants)|Rewrite/IncludeDirs|Support/Printable)\\.h$" EXCLUDE
  REGEX "RewriteBench/(Dialect/OpaqueModule|Support/Process|Trace/(OptCompiler|OptProgram|PassList))\\.h$" EXCLUDE
  REGEX "RewriteBench/(Check/TimeFunction|Trial/FunctionTimer)\\.h$" EXCLUDE
  REGEX "RewriteBench/(Measure/Exponent|Report/Growth|Schedule/Grow)\\.h$" EXCLUDE
  REGEX "RewriteBench/(Frontend/(OutputNames|Pretrained)|Support/Timeouts)\\.h$" EXCLUDE
  REGEX "RewriteBench/(Bench/InputFiles|Frontend/CheckpointFiles|Onnx/ExternalData|Support/Paths)\\.h$" EXCLUDE
  REGEX "RewriteBench/Report/(Conclusion|TextWidth)\\.h$" EXCLUDE
  REGEX "RewriteBench/Trace/Meter\\.h$" EXCLUDE
  REGEX "RewriteBench/(Support/(Interruption|Leftovers)|Trace/AskWorker)\\.h$" EXCLUDE
  REGEX "RewriteBench/Frontend/(Backward|Dice|RandomFunction)\\.h$" EXCLUDE
  REGEX "RewriteBench/(Bench/Commands|Check/ShrinkFunction|Codegen/(Backend|LlvmPasses)|Report/(Digest|Format|Suite|Table)|Runtime/PtxModule|Trial/Examiner)\\.h$" EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/Installed/rewrite_bench_lit.py DESTINATION ${lit_dir})
install(FILES docs/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/rewrite-bench)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/rewrite-bench)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/rewrite-bench)

configure_package_config_file(tools/cmake/RewriteBenchConfig.cmake.in Installed/RewriteBenchConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS lit_dir)
write_basic_package_version_file(Installed/RewriteBenchConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/Installed/RewriteBenchConfig.cmake
  ${PROJECT_BINARY_DIR}/Installed/RewriteBenchConfigVersion.cmake tools/cmake/FindOnnx.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME rewrite-bench)
  set(CPACK_PACKAGE_CONTACT "The rewrite-bench developers")
  set(CPACK_PACKAGE_DESCRIPTION "Ranks the kernels whose lowering a pipeline slows most, and runs them against a reference.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS plplot-driver-cairo)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenblas0, llvm-22-tools, mlir-22-tools, libmlir-22-dev, valgrind")
  include(CPack)
endif()

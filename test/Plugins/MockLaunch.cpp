//===- MockLaunch.cpp -----------------------------------------------------===//
//
// The stand-in driver's modules, launches, streams and graphs.
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"

#include "RewriteBench/Support/Config.h"
#include "RewriteBench/Support/Files.h"
#include "Runtime/Simulator/Launch.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::bench;

// The names and parameters are cuda.h's.
// NOLINTBEGIN(readability-identifier-naming)

struct CUfunc_st {
  const sim::Module *module;
  const sim::Function *kernel;
  unsigned registers;
  uint64_t staticSharedBytes, maxDynamicSharedBytes;
};

struct CUmod_st {
  sim::Module module;
  /// What `ptxas -v` said.
  std::string log;
  llvm::StringMap<CUfunc_st> functions;
};

struct CUgraph_st {
  /// A launch has its own copy of its arguments.
  struct Launch {
    CUfunction function;
    sim::LaunchOptions options;
    std::vector<std::string> arguments;
  };
  std::vector<Launch> launches;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  std::unique_ptr<CUgraph_st> captured;
};

/// Has ptxas compile for the card, as the driver's own compiler would.
static Error assemble(StringRef ptx, CUmod_st &loaded) {
  SmallString<128> source, log;
  if (llvm::sys::fs::createTemporaryFile("stand-in", "ptx", source) ||
      llvm::sys::fs::createTemporaryFile("stand-in", "log", log))
    return makeError("cannot create a temporary file");
  llvm::FileRemover removeSource(source), removeLog(log);
  RB_TRY(writeFile(source, ptx));
  StringRef ptxas = REWRITE_BENCH_CUDA_ROOT "/bin/ptxas";
  std::string architecture =
      formatStr("sm_{0}{1}", MockGpu::get().capability,
                StringRef(loaded.module.target).ends_with("a") ? "a" : "");
  int code = llvm::sys::ExecuteAndWait(
      ptxas, {ptxas, "-v", "-arch", architecture, source, "-o", "/dev/null"},
      std::nullopt, {std::nullopt, log.str(), log.str()});
  RB_TRY_ASSIGN(auto said, readFile(log));
  loaded.log = said->getBuffer();
  return code == 0 ? Error::success() : makeError("{0}", loaded.log);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image,
                            unsigned numOptions, CUjit_option *options,
                            void **optionValues) {
  MockGpu &gpu = MockGpu::get();
  MOCK_TRY(gpu.statusOutsideCapture());
  MockGpu::log(llvm::sys::Process::GetEnv("CUDA_CACHE_DISABLE") == "1"
                   ? "load: compiled afresh"
                   : "load");
  StringRef ptx = static_cast<const char *>(image);
  auto loaded = std::make_unique<CUmod_st>();
  Error error = sim::Module::parse(ptx).moveInto(loaded->module);
  // CUDA 11.4 came with PTX 7.4, 12.0 with 8.0, and so on.
  if (!error && int(loaded->module.version) > gpu.driverVersion / 1000 * 10 -
                                                  40 +
                                                  gpu.driverVersion % 1000 / 10)
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  if (!error)
    error = assemble(ptx, *loaded);
  if (!error) {
    *module = loaded.release();
    return CUDA_SUCCESS;
  }
  std::map<CUjit_option, void *> given;
  for (unsigned index = 0; index < numOptions; ++index)
    given[options[index]] = optionValues[index];
  std::snprintf(
      static_cast<char *>(given[CU_JIT_ERROR_LOG_BUFFER]),
      llvm::bit_cast<size_t>(given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]), "%s",
      toString(std::move(error)).c_str());
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule hmod) {
  delete hmod;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod,
                             const char *name) {
  const sim::Function *kernel = hmod->module.findKernel(name);
  unsigned registers = 0;
  if (!kernel || StringRef(hmod->log)
                     .split(formatStr("entry function '{0}'", name))
                     .second.split("Used ")
                     .second.consumeInteger(10, registers))
    return CUDA_ERROR_NOT_FOUND;
  uint64_t bytes = hmod->module.staticSharedBytes(*kernel);
  *hfunc = &hmod->functions
                .try_emplace(name, CUfunc_st{&hmod->module, kernel, registers,
                                             bytes, (48 << 10) - bytes})
                .first->second;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib,
                            int value) {
  MOCK_TRY(requireValid(
      attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
      hfunc->staticSharedBytes + value <= MockGpu::get().sharedBytes()));
  hfunc->maxDynamicSharedBytes = value;
  return CUDA_SUCCESS;
}

// A fault shows at the next call, and at every one after it.
static void run(const CUgraph_st::Launch &launch) {
  MockGpu &gpu = MockGpu::get();
  if (gpu.fault != CUDA_SUCCESS)
    return;
  auto arguments = llvm::map_to_vector(
      launch.arguments,
      [](const std::string &bytes) -> const void * { return bytes.data(); });
  if (Error error =
          sim::launch(*launch.function->module, *launch.function->kernel,
                      launch.options, arguments, gpu.memory)) {
    llvm::errs() << "stand-in: " << toString(std::move(error)) << '\n';
    gpu.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  ++gpu.finishedKernels;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                        unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **) {
  MockGpu &gpu = MockGpu::get();
  MOCK_TRY(gpu.status());
  CUgraph_st::Launch launch{f,
                            {{gridDimX, gridDimY, gridDimZ},
                             {blockDimX, blockDimY, blockDimZ},
                             sharedMemBytes,
                             gpu.capability}};
  MOCK_TRY(requireValid(
      !errorToBool(sim::checkBlockShape(*f->kernel, launch.options)) &&
      blockDimZ <= 64 && !llvm::is_contained(launch.options.grid, 0U) &&
      llvm::isUInt<31>(gridDimX) && llvm::isUInt<16>(gridDimY | gridDimZ) &&
      sharedMemBytes <= f->maxDynamicSharedBytes));
  // Registers are given to whole warps, eight to a thread at a time.
  unsigned threads = blockDimX * blockDimY * blockDimZ;
  if (llvm::alignTo(threads, 32) * llvm::alignTo(f->registers, 8) > 1 << 16)
    return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  for (auto [index, number] : llvm::enumerate(f->kernel->parameters))
    launch.arguments.emplace_back(
        static_cast<const char *>(kernelParams[index]),
        f->module->variables[number].size);

  if (hStream && hStream->captured) {
    hStream->captured->launches.push_back(std::move(launch));
    return requireValid(!MockGpu::plants("capture"));
  }
  MockGpu::log(formatStr("launch: {0} blocks of {1} threads, {2} arguments",
                         gridDimX, threads, launch.arguments.size()));
  run(launch);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream) {
  return MockGpu::get().statusOutsideCapture();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned) {
  *phStream = new CUstream_st;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
  delete hStream;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode) {
  MOCK_TRY(MockGpu::get().statusOutsideCapture());
  if (!hStream)
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  MockGpu::log("capture begins");
  MockGpu::get().isCapturing = true;
  hStream->captured = std::make_unique<CUgraph_st>();
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
  MOCK_TRY(requireValid(hStream && hStream->captured));
  MockGpu::log("capture ends");
  MockGpu::get().isCapturing = false;
  *phGraph = hStream->captured.release();
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long) {
  *phGraphExec = new CUgraphExec_st{*hGraph};
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  delete hGraph;
  return requireValid(hGraph != nullptr);
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  delete hGraphExec;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream) {
  MOCK_TRY(MockGpu::get().statusOutsideCapture());
  MockGpu::log(formatStr("graph of {0}", hGraphExec->launches.size()));
  if (!MockGpu::plants("idle-graph"))
    llvm::for_each(hGraphExec->launches, run);
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-identifier-naming)

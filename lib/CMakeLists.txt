# A library uses only those in the layers above it; test/Layering holds that.
rewrite_bench_library(Support
  Support/Error.cpp Support/Files.cpp Support/HostTensor.cpp Support/Json.cpp Support/Progress.cpp
  Support/Worker.cpp)

rewrite_bench_library(Dialect
  Dialect/Bounds.cpp Dialect/Text.cpp Dialect/TextLimits.cpp Dialect/Types.cpp
  Dialect/UOpDialect.cpp Dialect/UOps.cpp Dialect/UniqueOps.cpp Dialect/View.cpp
  Dialect/ViewBuilders.cpp
  USES Support)
rewrite_bench_library(Runtime
  Runtime/Binary.cpp Runtime/CpuDevice.cpp Runtime/CudaDevice.cpp Runtime/Device.cpp
  Runtime/HostCode.cpp Runtime/HostDevice.cpp Runtime/OpenBlas.cpp Runtime/SimDevice.cpp
  Runtime/Simulator/ControlInstructions.cpp Runtime/Simulator/Decoder.cpp
  Runtime/Simulator/FloatInstructions.cpp Runtime/Simulator/Floats.cpp
  Runtime/Simulator/IntegerInstructions.cpp Runtime/Simulator/Launch.cpp Runtime/Simulator/Lexer.cpp
  Runtime/Simulator/MatrixInstructions.cpp Runtime/Simulator/Memory.cpp
  Runtime/Simulator/MemoryInstructions.cpp Runtime/Simulator/Parser.cpp Runtime/Simulator/Symbols.cpp
  Runtime/Simulator/Warp.cpp
  USES Support LINKS ${CMAKE_DL_LIBS})
if(REWRITE_BENCH_CUDA_PARTS)
  target_sources(RewriteBenchRuntime PRIVATE Runtime/Cublas.cpp Runtime/CudaClock.cpp Runtime/Cupti.cpp)
  rewrite_bench_use_cuda(RewriteBenchRuntime)
endif()

rewrite_bench_library(Measure
  Measure/Sampler.cpp Measure/Statistics.cpp Measure/Timer.cpp
  USES Support LINKS Boost::headers)
rewrite_bench_library(Reference
  Reference/Drift.cpp Reference/Exact.cpp Reference/IndexInterpreter.cpp Reference/Interpreter.cpp
  Reference/Prover.cpp Reference/Terms.cpp
  USES Dialect LINKS PkgConfig::Z3)

rewrite_bench_library(Frontend
  Frontend/BlockSparse.cpp Frontend/Functions.cpp Frontend/GemmRows.cpp Frontend/Indexing.cpp
  Frontend/Layers.cpp Frontend/Npy.cpp Frontend/RandomGraph.cpp Frontend/Safetensors.cpp
  Frontend/Tensor.cpp Frontend/Windows.cpp
  USES Dialect)
rewrite_bench_library(Schedule
  Schedule/Functions.cpp Schedule/Fusion.cpp Schedule/Outline.cpp Schedule/Schedule.cpp
  Schedule/Storage.cpp
  USES Dialect)
rewrite_bench_library(Lowering
  Lowering/Index.cpp Lowering/Passes.cpp
  USES Dialect)

rewrite_bench_library(Onnx
  Onnx/Data.cpp Onnx/ElementwiseOps.cpp Onnx/Graph.cpp Onnx/Import.cpp Onnx/IndexingOps.cpp
  Onnx/Inputs.cpp Onnx/NormalizationOps.cpp Onnx/OnnxNode.cpp Onnx/OpTable.cpp Onnx/ProductOps.cpp
  Onnx/Protos.cpp Onnx/ReductionOps.cpp Onnx/ResizeOps.cpp Onnx/ShapeOps.cpp Onnx/Values.cpp
  Onnx/WindowOps.cpp
  USES Frontend Reference LINKS onnx_proto)
rewrite_bench_library(Rewrite
  Rewrite/AlgebraRules.cpp Rewrite/ConstantFolding.cpp Rewrite/FastMathRules.cpp
  Rewrite/IndexRules.cpp Rewrite/LinearForm.cpp Rewrite/MaskRules.cpp Rewrite/Natives.cpp
  Rewrite/Passes.cpp Rewrite/ReduceRules.cpp Rewrite/RuleDriver.cpp Rewrite/RuleFile.cpp
  Rewrite/Rules.cpp Rewrite/Sweep.cpp Rewrite/ViewRules.cpp
  USES Lowering)
rewrite_bench_embed(RewriteBenchRewrite Rewrite/uop.pdll)
rewrite_bench_library(Codegen
  Codegen/Access.cpp Codegen/Actions.cpp Codegen/ApplyActionsPass.cpp Codegen/Arithmetic.cpp
  Codegen/Backend.cpp Codegen/Compile.cpp Codegen/Emitter.cpp Codegen/Heuristic.cpp
  Codegen/IndexKernel.cpp Codegen/KernelBuilder.cpp Codegen/Plan.cpp Codegen/Planner.cpp
  Codegen/Point.cpp Codegen/Strides.cpp
  Codegen/CPU/CpuBackend.cpp Codegen/CPU/CpuEmitter.cpp Codegen/CPU/StageCpu.cpp
  Codegen/CPU/TranslateHost.cpp
  Codegen/CUDA/CudaBackend.cpp Codegen/CUDA/GpuEmitter.cpp Codegen/CUDA/Ptx.cpp Codegen/CUDA/Runs.cpp
  Codegen/CUDA/StageGpu.cpp Codegen/CUDA/TensorCores.cpp Codegen/CUDA/TiledEmitter.cpp
  Codegen/CUDA/TranslatePtx.cpp
  USES Dialect Runtime)

rewrite_bench_library(Execute
  Execute/Build.cpp Execute/DeviceWorker.cpp Execute/FunctionRunner.cpp Execute/KernelTimes.cpp
  Execute/LoweringService.cpp Execute/LoweringWorker.cpp Execute/Memory.cpp Execute/ModelData.cpp
  Execute/ModelRunner.cpp Execute/Pipeline.cpp Execute/Profile.cpp Execute/Proofs.cpp
  Execute/RuleChoice.cpp Execute/Steps.cpp Execute/Tracer.cpp Execute/WeightGradients.cpp
  USES Codegen Measure Onnx Rewrite Schedule)

rewrite_bench_library(Check
  Check/Bisect.cpp Check/Check.cpp Check/Checker.cpp Check/Compare.cpp Check/Gemm.cpp
  Check/Judge.cpp Check/JudgeFunction.cpp Check/JudgeKernel.cpp Check/Points.cpp Check/Shrink.cpp
  USES Execute Models Reference)

rewrite_bench_library(Tune
  Tune/Search.cpp Tune/SearchSpace.cpp Tune/TrialService.cpp Tune/TuningCache.cpp
  Tune/WorkerTrials.cpp
  USES Check LINKS SQLite::SQLite3)

rewrite_bench_library(Report
  Report/Analyze.cpp Report/Csv.cpp Report/Dashboards.cpp Report/Diff.cpp Report/DiffTable.cpp
  Report/Digest.cpp Report/Format.cpp Report/Gates.cpp Report/GemmTable.cpp Report/Html.cpp
  Report/Ledger.cpp Report/Markdown.cpp Report/Payback.cpp Report/Plot.cpp Report/Proofs.cpp
  Report/Report.cpp Report/RunTables.cpp Report/Saved.cpp Report/Shards.cpp Report/Sweep.cpp
  Report/Table.cpp Report/Terminal.cpp Report/Tuning.cpp
  USES Tune LINKS PkgConfig::PLplot)
find_file(REWRITE_BENCH_CHART_JS NAMES chart.min.js chart.umd.min.js REQUIRED
  PATHS /usr/share/javascript/chart.js /usr/share/nodejs/chart.js/dist
  DOC "Chart.js 3, which HTML reports embed")
rewrite_bench_embed(RewriteBenchReport Report/page.html Report/page.css Report/page.js Report/sweeps.html)
rewrite_bench_embed(RewriteBenchReport ${REWRITE_BENCH_CHART_JS} AS chart.js)

rewrite_bench_library(Driver
  Driver/BenchCommand.cpp Driver/Benchmark.cpp Driver/CacheCommand.cpp Driver/ChoosePipelines.cpp
  Driver/CommandLine.cpp Driver/Diagnose.cpp Driver/DiffCommand.cpp Driver/Driver.cpp
  Driver/Emit.cpp Driver/FuzzCommand.cpp Driver/GateOptions.cpp Driver/GemmCommand.cpp
  Driver/KernelsCommand.cpp Driver/LoadedModel.cpp Driver/MergeCommand.cpp Driver/ModelsCommand.cpp
  Driver/Outputs.cpp Driver/Prove.cpp Driver/ReportCommand.cpp Driver/RulesCommand.cpp
  Driver/RunCommand.cpp Driver/Session.cpp Driver/SweepCommand.cpp Driver/SweepPlan.cpp
  Driver/TuneCommand.cpp Driver/Tuner.cpp Driver/Verify.cpp Driver/Workload.cpp
  USES Report LINKS Boost::program_options)

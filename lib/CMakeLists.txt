# A library uses only those in the layers above it; test/Layering holds that.
rewrite_bench_library(Support
  Support/Error.cpp Support/Failure.cpp Support/Files.cpp Support/HostTensor.cpp Support/Json.cpp
  Support/KeepAlive.cpp Support/Paths.cpp Support/Printable.cpp Support/Process.cpp Support/Progress.cpp
  Support/Timeouts.cpp Support/Worker.cpp Support/Interruption.cpp Support/Leftovers.cpp
  Support/MemoryLimits.cpp Support/Quoting.cpp Support/SharedText.cpp)

rewrite_bench_library(Dialect
  Dialect/Bounds.cpp Dialect/IntRanges.cpp Dialect/Text.cpp Dialect/TextLimits.cpp Dialect/Types.cpp
  Dialect/UOpDialect.cpp Dialect/UOps.cpp Dialect/UniqueOps.cpp Dialect/View.cpp
  Dialect/ViewBuilders.cpp Dialect/ModuleFile.cpp Dialect/SharedConstants.cpp
  Dialect/OpaqueModule.cpp
  USES Support)
rewrite_bench_library(Results
  Results/Proofs.cpp Results/Report.cpp Results/Samples.cpp Results/Steps.cpp Results/Timing.cpp
  USES Support LINKS Boost::headers)
target_include_directories(RewriteBenchResults SYSTEM PRIVATE ${REWRITE_BENCH_DTL_DIR})
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # dtl 1.20 has an ill-formed member, which Clang rejects even though nothing calls it.
  set_source_files_properties(Results/Steps.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
endif()
rewrite_bench_library(Runtime
  Runtime/Binary.cpp Runtime/CpuDevice.cpp Runtime/CudaDevice.cpp Runtime/Device.cpp
  Runtime/HostCode.cpp Runtime/HostDevice.cpp Runtime/OpenBlas.cpp Runtime/PtxModule.cpp
  Runtime/SimDevice.cpp Runtime/CpuClock.cpp Runtime/BlockPool.cpp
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
  Measure/Exponent.cpp Measure/Sampler.cpp Measure/Statistics.cpp Measure/Timer.cpp
  USES Results LINKS Boost::headers)
rewrite_bench_library(Reference
  Reference/Drift.cpp Reference/Exact.cpp Reference/IndexInterpreter.cpp Reference/Interpreter.cpp
  USES Dialect)
rewrite_bench_optional(Reference Z3
  WITH Reference/IntegerOps.cpp Reference/Prover.cpp Reference/Refinement.cpp Reference/SymbolicRun.cpp
  Reference/Terms.cpp LINKS PkgConfig::Z3 WITHOUT Reference/Absent/NoProver.cpp)
rewrite_bench_library(Frontend
  Frontend/BlockSparse.cpp Frontend/Functions.cpp Frontend/Indexing.cpp Frontend/Layers.cpp
  Frontend/Npy.cpp Frontend/RandomGraph.cpp Frontend/Safetensors.cpp Frontend/Tensor.cpp
  Frontend/Windows.cpp
  Frontend/Checkpoint.cpp Frontend/CheckpointFiles.cpp Frontend/OutputNames.cpp
  Frontend/Backward/Backward.cpp Frontend/Backward/Derivatives.cpp Frontend/Backward/Recompute.cpp
  Frontend/Backward/Scatter.cpp Frontend/Backward/Unfolding.cpp
  Frontend/Random/Dice.cpp Frontend/Random/AffineNests.cpp Frontend/Random/AffineRecipes.cpp
  Frontend/Random/ArithRecipes.cpp Frontend/Random/LinalgRecipes.cpp Frontend/Random/RandomFunction.cpp
  Frontend/Random/ScfRecipes.cpp Frontend/Random/TensorRecipes.cpp Frontend/Random/VectorRecipes.cpp
  Frontend/Random/Writer.cpp
  USES Dialect)
rewrite_bench_library(Schedule
  Schedule/Functions.cpp Schedule/Fusion.cpp Schedule/Outline.cpp Schedule/Schedule.cpp
  Schedule/Storage.cpp Schedule/Isolate.cpp Schedule/FusionLimits.cpp
  Schedule/Flatten.cpp Schedule/Partition.cpp Schedule/Roles.cpp Schedule/TensorKernels.cpp
  Schedule/Grow.cpp Schedule/Wiring.cpp
  USES Dialect)
rewrite_bench_library(Lowering
  Lowering/Index.cpp Lowering/Passes.cpp
  USES Dialect)

rewrite_bench_library(Onnx USES Frontend Reference)
rewrite_bench_optional(Onnx ONNX WITH
  Onnx/ActivationOps.cpp Onnx/Elementary.cpp Onnx/Inliner.cpp Onnx/LossOps.cpp Onnx/SamplingOps.cpp
  Onnx/SignalOps.cpp
  Onnx/Data.cpp Onnx/ElementwiseOps.cpp Onnx/Graph.cpp Onnx/Import.cpp Onnx/IndexingOps.cpp
  Onnx/Inputs.cpp Onnx/NormalizationOps.cpp Onnx/OnnxNode.cpp Onnx/OpTable.cpp Onnx/ProductOps.cpp
  Onnx/Protos.cpp Onnx/ReductionOps.cpp Onnx/ResizeOps.cpp Onnx/ShapeOps.cpp Onnx/Values.cpp
  Onnx/Widening.cpp Onnx/ConvolutionOps.cpp Onnx/PoolOps.cpp Onnx/Slides.cpp
  Onnx/AttentionOps.cpp Onnx/Composition.cpp Onnx/FusedAttentionOps.cpp Onnx/FusedOps.cpp
  Onnx/FusedQuantizedOps.cpp Onnx/Heads.cpp Onnx/Packing.cpp Onnx/Quantization.cpp
  Onnx/QuantizedOps.cpp Onnx/RecurrentOps.cpp Onnx/ScatterOps.cpp Onnx/SortingOps.cpp Onnx/ExternalData.cpp
  LINKS ${REWRITE_BENCH_ONNX_TARGET} WITHOUT Onnx/Absent/NoOnnx.cpp)
rewrite_bench_library(Rewrite
  Rewrite/AlgebraRules.cpp Rewrite/ConstantFolding.cpp Rewrite/FastMathRules.cpp
  Rewrite/IndexRules.cpp Rewrite/LinearForm.cpp Rewrite/GatedIndex.cpp Rewrite/MaskRules.cpp Rewrite/Natives.cpp
  Rewrite/Passes.cpp Rewrite/ReduceRules.cpp Rewrite/RuleDriver.cpp Rewrite/RuleFile.cpp
  Rewrite/Rules.cpp Rewrite/Sweep.cpp Rewrite/ViewRules.cpp Rewrite/IncludeDirs.cpp
  USES Lowering)
rewrite_bench_embed(RewriteBenchRewrite Rewrite/uop.pdll)
rewrite_bench_library(Codegen
  Codegen/Access.cpp Codegen/Actions.cpp Codegen/ApplyActionsPass.cpp Codegen/Arithmetic.cpp
  Codegen/Backend.cpp Codegen/Compile.cpp Codegen/Emitter.cpp Codegen/Heuristic.cpp
  Codegen/IndexKernel.cpp Codegen/KernelBuilder.cpp Codegen/Plan.cpp Codegen/Planner.cpp
  Codegen/LlvmPasses.cpp Codegen/Point.cpp Codegen/Strides.cpp Codegen/Lanes.cpp Codegen/CompileCache.cpp
  Codegen/CPU/CpuBackend.cpp Codegen/CPU/CpuEmitter.cpp Codegen/CPU/StageCpu.cpp
  Codegen/CPU/ExpandMath.cpp Codegen/CPU/TranslateHost.cpp
  Codegen/CPU/CpuHeuristic.cpp Codegen/CPU/Panels.cpp Codegen/CPU/VectorEmitter.cpp
  Codegen/CUDA/CudaBackend.cpp Codegen/CUDA/GpuEmitter.cpp Codegen/CUDA/Ptx.cpp Codegen/CUDA/Runs.cpp
  Codegen/CUDA/StageGpu.cpp Codegen/CUDA/TensorCores.cpp Codegen/CUDA/TiledEmitter.cpp
  Codegen/CUDA/GpuLoops.cpp Codegen/CUDA/TranslatePtx.cpp
  USES Dialect Runtime)

rewrite_bench_library(Report
  Report/Analysis.cpp Report/Csv.cpp Report/Dashboards.cpp Report/DiffTable.cpp Report/Digest.cpp
  Report/Format.cpp Report/Gates.cpp Report/Html.cpp Report/Ledger.cpp Report/Markdown.cpp
  Report/PageData.cpp Report/PageDiffs.cpp
  Report/Metrics.cpp Report/Payback.cpp Report/Proofs.cpp Report/ReportDiff.cpp Report/RunTables.cpp
  Report/Shards.cpp Report/Stored.cpp Report/Sweep.cpp Report/SweepPoint.cpp Report/Table.cpp
  Report/Terminal.cpp Report/Tuning.cpp Report/IrDiff.cpp Report/Moves.cpp Report/Suite.cpp
  Report/Ablation.cpp Report/Launches.cpp Report/Growth.cpp Report/GrowthPlots.cpp Report/Readings.cpp
  Report/ReadingsDiff.cpp Report/Escaping.cpp Report/Problems.cpp Report/Totals.cpp Report/TextWidth.cpp
  Report/Conclusion.cpp Report/CheckSentences.cpp Report/CostSentences.cpp Report/NextCommand.cpp Report/NextStep.cpp
  USES Measure)
rewrite_bench_optional(Report PLPLOT
  WITH Report/Plot.cpp LINKS PkgConfig::PLplot WITHOUT Report/Absent/NoPlot.cpp)
rewrite_bench_embed(RewriteBenchReport
  Report/Page/page.html Report/Page/page.css Report/Page/sweeps.html Report/Page/elements.js
  Report/Page/metrics.js Report/Page/table.js Report/Page/diff.js Report/Page/charts.js Report/Page/passes.js
  Report/Page/kernel.js Report/Page/overview.js Report/Page/main.js)
if(REWRITE_BENCH_HAS_CHART_JS)
  rewrite_bench_embed(RewriteBenchReport ${REWRITE_BENCH_CHART_JS} AS chart.js)
endif()

rewrite_bench_library(Trace
  Trace/ChangeLog.cpp Trace/Compiler.cpp Trace/CycleGuard.cpp Trace/Events.cpp Trace/Hooks.cpp
  Trace/LoweringService.cpp Trace/LoweringWorker.cpp Trace/NestedCopies.cpp Trace/OptActions.cpp
  Trace/OptCompiler.cpp Trace/OptProgram.cpp Trace/OptTimer.cpp Trace/PassList.cpp
  Trace/PassPlaces.cpp Trace/Pipeline.cpp Trace/PipelineText.cpp Trace/Profile.cpp Trace/Prove.cpp
  Trace/RuleChoice.cpp Trace/RunningClock.cpp Trace/StepRecorder.cpp Trace/Survey.cpp Trace/Tracer.cpp
  Trace/Whereabouts.cpp Trace/Meter/CallgrindDump.cpp Trace/Meter/HardwareCounter.cpp
  Trace/Meter/Launcher.cpp Trace/Meter/MeterService.cpp Trace/Meter/OptMeter.cpp Trace/Meter/Slots.cpp
  Trace/Meter/WorkerMeter.cpp
  USES Measure Reference Rewrite Schedule LINKS ${CMAKE_DL_LIBS})
add_subdirectory(Trace/Preload)

rewrite_bench_library(Trial
  Trial/Array.cpp Trial/Binding.cpp Trial/Checks.cpp Trial/Decompose.cpp Trial/Differences.cpp
  Trial/Examiner.cpp Trial/Executable.cpp Trial/Extents.cpp Trial/Externals.cpp Trial/Frame.cpp Trial/Given.cpp
  Trial/Gpu.cpp Trial/Guards.cpp Trial/Inputs.cpp Trial/Jit.cpp Trial/Lower.cpp Trial/Machine.cpp
  Trial/MainWriter.cpp Trial/Marks.cpp Trial/Marshal.cpp Trial/Memory.cpp Trial/Noise.cpp
  Trial/Poison.cpp Trial/Port.cpp Trial/Reference.cpp Trial/Shadow.cpp Trial/Simplify.cpp
  Trial/StandIn.cpp Trial/Values.cpp
  Trial/Calls.cpp Trial/FunctionTimer.cpp Trial/Heap.cpp Trial/Native.cpp Trial/Ordinary.cpp
  USES Codegen Measure Onnx LINKS ${CMAKE_DL_LIBS})

rewrite_bench_library(Run
  Run/Build.cpp Run/DeviceWorker.cpp Run/FunctionRunner.cpp Run/KernelTimes.cpp Run/Memory.cpp
  Run/ModelData.cpp Run/ModelRunner.cpp
  USES Trace Trial)

rewrite_bench_library(Check
  Check/Bisect.cpp Check/Check.cpp Check/Checker.cpp Check/Compare.cpp Check/Judge.cpp
  Check/JudgeFunction.cpp Check/JudgeKernel.cpp Check/Points.cpp Check/Shrink.cpp
  Check/Reductions.cpp Check/ShrinkFunction.cpp Check/TimeFunction.cpp
  USES Run)

rewrite_bench_library(Tune
  Tune/Listing.cpp Tune/Search.cpp Tune/SearchSpace.cpp Tune/TrialService.cpp Tune/TuningCache.cpp
  Tune/WorkerTrials.cpp
  USES Check Report LINKS SQLiteCpp SQLite::SQLite3)
rewrite_bench_library(Gemm
  Gemm/Csv.cpp Gemm/Measure.cpp Gemm/Rows.cpp Gemm/Table.cpp Gemm/WeightGradients.cpp
  USES Check Models Report)
rewrite_bench_use_csv(RewriteBenchGemm)

rewrite_bench_library(Bench
  Bench/Arms.cpp Bench/Compare.cpp Bench/Comparison.cpp Bench/Diagnose.cpp Bench/Emit.cpp
  Bench/FunctionFamily.cpp Bench/Fuzz.cpp Bench/Gemm.cpp Bench/Load.cpp Bench/LoadedModel.cpp
  Bench/Nodes.cpp Bench/Profile.cpp Bench/Reader.cpp Bench/Reproducer.cpp Bench/RunOnce.cpp
  Bench/Sampling.cpp Bench/Serve.cpp Bench/Split.cpp Bench/Tune.cpp Bench/TunedActions.cpp
  Bench/UOpFamily.cpp Bench/Verify.cpp Bench/Workload.cpp Bench/PatternInstance.cpp
  Bench/SharedOutputs.cpp
  Bench/RuleCases.cpp Bench/Ablation.cpp Bench/IdlePasses.cpp Bench/Stability.cpp Bench/LitScript.cpp
  Bench/OptRuns.cpp Bench/Suite.cpp Bench/SuiteKernels.cpp Bench/BugReport.cpp Bench/Shell.cpp
  Bench/Compilers.cpp Bench/OptInput.cpp Bench/GrownInput.cpp Bench/Growth.cpp Bench/GrowthSeries.cpp
  Bench/Meters.cpp Bench/Builtin.cpp Bench/Expectation.cpp Bench/InputFiles.cpp Bench/PartialReport.cpp
  USES Gemm Tune)

rewrite_bench_library(Driver
  Driver/BenchCommand.cpp Driver/CacheCommand.cpp Driver/CommandLine.cpp Driver/Console.cpp
  Driver/DiffCommand.cpp Driver/Driver.cpp Driver/Flags.cpp Driver/FuzzCommand.cpp
  Driver/GemmCommand.cpp Driver/KernelsCommand.cpp Driver/MergeCommand.cpp Driver/ModelsCommand.cpp
  Driver/Outputs.cpp Driver/ReportCommand.cpp Driver/RulesCommand.cpp Driver/RunCommand.cpp
  Driver/SweepCommand.cpp Driver/SweepPlan.cpp Driver/TuneCommand.cpp Driver/SuiteCommand.cpp
  Driver/GrowthCommand.cpp Driver/Parts.cpp Driver/Signals.cpp Driver/Invocation.cpp
  USES Bench LINKS Boost::program_options)

# The libraries whose speed is measured are left out, so that batching changes no inlining there.
rewrite_bench_batch(Bench Check Codegen Driver Frontend Gemm Onnx Report Run Trial Tune)

#include "Lower.h"

#include "Decompose.h"
#include "Guards.h"
#include "Marks.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Support/Printable.h"
#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

namespace {
/// Passes that are run only on a module with one of these dialects or ops.
struct Stage {
  StringLiteral triggers, passes;
};
} // namespace

static constexpr Stage toLinalg[] = {
    {"tosa", "func.func(tosa-optional-decompositions,tosa-to-scf,"
             "tosa-to-linalg-named,tosa-to-linalg,"
             "tosa-to-arith{include-apply-rescale},tosa-to-tensor)"},
    {"tosa.variable", "tosa-to-mlprogram"},
    {"shape", "shape-to-shape-lowering,convert-shape-constraints,"
              "func.func(remove-shape-constraints),convert-shape-to-std"},
    {"quant", "func.func(lower-quant-ops)"}};

static constexpr Stage outOfAffine[] = {
    {"affine.delinearize_index affine.linearize_index",
     "affine-expand-index-ops"},
    {"affine", "lower-affine"},
    {"vector.mask", "func.func(lower-vector-mask)"}};

static constexpr StringLiteral bufferize =
    "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops "
    "allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map ";

static constexpr Stage toLoops[] = {
    {"memref.realloc", "expand-realloc"},
    {"bufferization", "bufferization-lower-deallocations,"
                      "convert-bufferization-to-memref"},
    {"linalg", "convert-linalg-to-loops"},
    {"vector.multi_reduction", "func.func(lower-vector-multi-reduction)"},
    {"vector.transfer_read vector.transfer_write vector.print",
     "convert-vector-to-scf"},
    {"memref.reshape", "memref-expand"},
    {"memref.subview memref.expand_shape memref.collapse_shape",
     "expand-strided-metadata"},
    {"affine", "affine-expand-index-ops,lower-affine"},
    {"complex", "convert-complex-to-standard"},
    {"math.ipowi math.fpowi", "convert-math-to-funcs"},
    {"math.clampf", "math-expand-ops{ops=clampf}"},
    {"math.erf math.erfc math.cbrt math.acosh math.asinh math.atanh",
     "convert-math-to-llvm,convert-math-to-libm"},
    {"vector", "convert-vector-to-llvm{force-32bit-vector-indices=false}"},
    {"scf", "convert-scf-to-cf"}};

static constexpr StringLiteral toLLVM = "convert-to-llvm";

/// The names of the ops in `module` and of their dialects. It has "on tensors"
/// if a tensor is anywhere.
static llvm::StringSet<> contentsOf(Operation *module) {
  DenseSet<OperationName> ops;
  bool hasTensors = false;
  module->walk([&](Operation *op) {
    ops.insert(op->getName());
    auto isTensor = llvm::IsaPred<TensorType>;
    hasTensors |= llvm::any_of(op->getResultTypes(), isTensor);
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      hasTensors |= llvm::any_of(function.getArgumentTypes(), isTensor);
  });
  llvm::StringSet<> names;
  for (OperationName op : ops) {
    names.insert(op.getStringRef());
    names.insert(op.getDialectNamespace());
  }
  if (hasTensors)
    names.insert("on tensors");
  return names;
}

static bool isTriggered(const Stage &stage, const llvm::StringSet<> &contents) {
  return llvm::any_of(llvm::split(stage.triggers, ' '),
                      [&](StringRef name) { return contents.contains(name); });
}

Error trial::runPasses(ModuleOp module, const Twine &text) {
  DiagnosticCollector diagnostics(module.getContext());
  PassManager passes(module->getName());
  // The unregistered ops that `Marks` inserts would not verify.
  passes.enableVerifier(false);
  if (succeeded(parsePassPipeline(text.str(), passes)) &&
      succeeded(passes.run(module)))
    return Error::success();
  std::string problem = toString(diagnostics.takeError());
  return makeError("upstream's passes cannot lower it: {0}",
                   firstLineOf(problem));
}

static Error runStages(ModuleOp module, ArrayRef<Stage> stages) {
  llvm::StringSet<> contents = contentsOf(module);
  for (const Stage &stage : stages) {
    if (!isTriggered(stage, contents))
      continue;
    RB_TRY(runPasses(module, stage.passes));
    contents = contentsOf(module);
  }
  return Error::success();
}

static double estimateWork(Operation *op,
                           DenseMap<Operation *, double> &known) {
  constexpr double unknownTrips = 4;
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    Operation *callee = call.resolveCallable();
    if (callee && known.try_emplace(callee, 0).second) {
      double work = estimateWork(callee, known);
      known[callee] = work;
    }
    return known.lookup(callee);
  }
  double trips = 1, inner = 0;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    for (int64_t range : structured.getStaticLoopRanges())
      trips *= ShapedType::isDynamic(range) ? unknownTrips : double(range);
  } else if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    trips = double(affine::getConstantTripCount(loop).value_or(unknownTrips));
  } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    std::optional<APInt> count = loop.getStaticTripCount();
    trips = count ? count->roundToDouble() : unknownTrips;
  }
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      inner += estimateWork(&nested, known);
  return trips > 1 ? trips * (inner + 1) : inner;
}

/// The lowering to LLVM knows only two kinds of function.
static void convertToFuncOp(FunctionOpInterface function) {
  IRRewriter rewriter(function);
  auto plain =
      func::FuncOp::create(rewriter, function.getLoc(), function.getName(),
                           rewriter.getFunctionType(function.getArgumentTypes(),
                                                    function.getResultTypes()));
  plain.setPrivate();
  plain.getBody().takeBody(function.getFunctionBody());
  for (Block &block : plain.getBody()) {
    if (block.empty() || !block.back().hasTrait<OpTrait::ReturnLike>())
      continue;
    rewriter.setInsertionPointToEnd(&block);
    Operation *exit = &block.back();
    rewriter.replaceOpWithNewOp<func::ReturnOp>(exit, exit->getOperands());
  }
  function.erase();
}

/// A copy of the symbols beside `function`, less transform scripts. The copy of
/// `function` is named `name`.
static OwningOpRef<ModuleOp> extractModule(FunctionOpInterface function,
                                           StringRef name) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  auto symbol = StringAttr::get(function.getContext(), name);
  Operation *copy = nullptr;
  for (Operation &op : *function->getBlock()) {
    StringRef dialect = op.getName().getDialectNamespace();
    if (!isa<SymbolOpInterface>(op) || isa<ModuleOp>(op) ||
        dialect == "transform" || dialect == "pdl")
      continue;
    module->push_back(op.clone());
    if (&op == function)
      copy = &module->getBody()->back();
  }
  std::ignore = SymbolTable::replaceAllSymbolUses(copy, symbol, *module);
  SymbolTable::setSymbolName(copy, symbol);
  return module;
}

/// Bufferization would copy a tensor for a callee that might write to it.
static void promiseOnlyToRead(ModuleOp module) {
  for (auto callee : module.getOps<func::FuncOp>())
    for (auto [number, type] : llvm::enumerate(callee.getArgumentTypes()))
      if (callee.isExternal() && isa<TensorType>(type))
        callee.setArgAttr(number, "bufferization.access",
                          StringAttr::get(module.getContext(), "read"));
}

/// A bufferization that leaves the signature alone wraps each result in a
/// `to_tensor`. Ours refuses that op unless it promises to have no aliases,
/// which do not matter to a tensor that is only returned.
static void allowReturnedTensors(ModuleOp module) {
  module.walk([](bufferization::ToTensorOp wrapper) {
    if (llvm::all_of(wrapper->getUsers(), llvm::IsaPred<func::ReturnOp>))
      wrapper.setRestrict(true);
  });
}

/// It also unwraps each argument, which ours would copy for each `to_buffer`.
static void shareUnwrappedArguments(ModuleOp module) {
  module.walk([](bufferization::ToBufferOp unwrapper) {
    auto argument = dyn_cast<BlockArgument>(unwrapper.getTensor());
    if (argument && isa<func::FuncOp>(argument.getOwner()->getParentOp()))
      unwrapper.setReadOnly(true);
  });
}

/// Copying before each write keeps bufferization's analysis out of the
/// reference, but is quadratic in a loop. On a long chain it is the analysis
/// that is slow.
static bool isLongChain(ModuleOp module) {
  int64_t links = 0;
  WalkResult result = module.walk([&](DestinationStyleOpInterface write) {
    bool isWhole = isa<linalg::LinalgOp>(*write);
    links += isWhole ? 1 : -4;
    return write->getParentOfType<LoopLikeOpInterface>()
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !result.wasInterrupted() && links > 200;
}

/// The host has one kind of memory.
static void dropMemorySpaces(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> Type {
    return MemRefType::Builder(type).setMemorySpace({});
  });
  replacer.addReplacement([](UnrankedMemRefType type) {
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  });
  // Without this, each element of each constant would be visited.
  replacer.addReplacement([](ElementsAttr values) {
    return std::pair<Attribute, WalkResult>(values, WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

Error trial::checkIsLowered(Operation *container) {
  // These only join what was converted to what was not.
  auto isGlue = [](Operation *op) {
    return llvm::is_contained({"builtin", "bufferization", "func", "cf"},
                              op->getName().getDialectNamespace());
  };
  Operation *left = nullptr;
  container->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    bool isOnGpu = !isa<ModuleOp>(container);
    if (dialect != "llvm" && !(isOnGpu && dialect == "nvvm") &&
        (!left || (isGlue(left) && !isGlue(op))))
      left = op;
  });
  if (!left)
    return Error::success();
  return makeError("upstream's passes cannot lower '{0}'", left->getName());
}

/// A module in which a copy of `function` is `kernelSymbol`.
static OwningOpRef<ModuleOp> prepareModule(FunctionOpInterface function) {
  OwningOpRef<ModuleOp> owner = extractModule(function, kernelSymbol);
  ModuleOp module = *owner;
  for (StringRef dialect : {"affine", "arith", "cf", "func", "index", "linalg",
                            "llvm", "memref", "scf", "tensor"})
    module.getContext()->getOrLoadDialect(dialect);
  for (auto other :
       llvm::make_early_inc_range(module.getOps<FunctionOpInterface>()))
    if (!isa<func::FuncOp, LLVM::LLVMFuncOp>(*other))
      convertToFuncOp(other);
  // A pass may take a private function to have no other callers.
  cast<SymbolOpInterface>(module.lookupSymbol(kernelSymbol)).setPublic();
  return owner;
}

static bool needsBuffers(const llvm::StringSet<> &contents) {
  return contents.contains("on tensors") || contents.contains("ml_program");
}

static Error lowerToLoops(ModuleOp module) {
  applyOnce(module, [](RewritePatternSet &patterns) {
    vector::populateVectorScanLoweringPatterns(patterns);
  });
  RB_TRY(runStages(module, toLoops));
  applyOnce(module, arith::populateCeilFloorDivExpandOpsPatterns);
  return Error::success();
}

Expected<OwningOpRef<ModuleOp>>
trial::lowerPlainly(FunctionOpInterface function) {
  OwningOpRef<ModuleOp> owner = prepareModule(function);
  ModuleOp module = *owner;
  dropMemorySpaces(module);
  RB_TRY(runStages(module, toLinalg));
  decompose(module);
  RB_TRY(runStages(module, outOfAffine));
  if (needsBuffers(contentsOf(module))) {
    promiseOnlyToRead(module);
    allowReturnedTensors(module);
    shareUnwrappedArguments(module);
    // Bufferization leaves it to these passes to drop the copy of a tile onto
    // itself.
    RB_TRY(runPasses(module, bufferize + "},canonicalize,cse,canonicalize"));
  }
  // Otherwise each transfer goes through a buffer on the stack, and in a loop
  // the stack overflows.
  RB_TRY(runStages(module, {{"vector.transfer_read vector.transfer_write",
                             "convert-vector-to-scf{full-unroll}"}}));
  RB_TRY(lowerToLoops(module));
  RB_TRY(runPasses(module, toLLVM + ",reconcile-unrealized-casts"));
  RB_TRY(checkIsLowered(module));
  return owner;
}

Expected<LoweredFunction> trial::lowerFunction(FunctionOpInterface function,
                                               Role role,
                                               const TrialOptions &options) {
  LoweredFunction lowered{prepareModule(function)};
  ModuleOp module = *lowered.module;
  if (contentsOf(module).contains("gpu")) {
    RB_TRY_ASSIGN(lowered.launches, outlineLaunches(module, options));
  }
  dropMemorySpaces(module);

  Marks marks(module);
  marks.markExactOps();
  RB_TRY(runStages(module, toLinalg));
  if (role == Role::Reference)
    guardShapes(module);
  decompose(module);
  DenseMap<Operation *, double> callees;
  lowered.work = estimateWork(module.lookupSymbol(kernelSymbol), callees);
  if (role == Role::Reference)
    guardLoops(module);
  marks.hideOperands();
  RB_TRY(runStages(module, outOfAffine));
  if (role == Role::Reference)
    guardAccesses(module);

  if (llvm::StringSet<> contents = contentsOf(module); needsBuffers(contents)) {
    bool copies = !contents.contains("bufferization") &&
                  !contents.contains("func.call") &&
                  (lowered.work < 2000 || isLongChain(module));
    promiseOnlyToRead(module);
    allowReturnedTensors(module);
    RB_TRY(
        runPasses(module, bufferize + (copies ? "copy-before-write}" : "}")));
  }
  for (auto global : module.getOps<memref::GlobalOp>())
    if (auto port = expectedToOptional(Port::of(global.getType()));
        port && !global.getConstant())
      lowered.globals.push_back({global.getName().str(), *port});

  if (lowered.work > 1e7)
    orderLoopsForCache(module);
  RB_TRY(lowerToLoops(module));
  // Every block is well aligned, and the slack for more would hide an overrun.
  module.walk([](memref::AllocOp allocation) {
    if (allocation.getAlignment() <= Memory::leastAlignment)
      allocation.removeAlignmentAttr();
  });
  convertAssertions(module);
  RB_TRY(runPasses(module, toLLVM));
  marks.finish();
  RB_TRY(checkIsLowered(module));
  module.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      lowered.hasFloats |= isa<FloatType>(getElementTypeOrSelf(type));
  });
  return lowered;
}

std::string trial::upstreamLowering(ArrayRef<Operation *> modules) {
  llvm::StringSet<> contents;
  for (Operation *module : modules)
    contents.insert_range(contentsOf(module).keys());
  SmallVector<std::string> passes;
  auto add = [&](ArrayRef<Stage> stages) {
    for (const Stage &stage : stages)
      if (isTriggered(stage, contents))
        passes.push_back(stage.passes.str());
  };
  auto expect = [&](std::initializer_list<StringRef> names) {
    contents.insert_range(names);
  };
  if (contents.contains("transform") || contents.contains("pdl"))
    passes.append({"symbol-privatize{exclude=main}", "symbol-dce"});
  add(toLinalg);
  add(outOfAffine);
  if (contents.contains("on tensors")) {
    passes.append({"convert-elementwise-to-linalg",
                   "linalg-generalize-named-ops",
                   (bufferize.rtrim() + "}").str()});
    expect({"linalg", "memref.subview"});
  }
  // What each of these passes makes is lowered by a later one.
  expect({"affine", "vector", "vector.print", "scf"});
  add(toLoops);
  // This pass has faults of its own, which would then be on both sides.
  add({{"arith.ceildivsi arith.ceildivui arith.floordivsi "
        "affine.delinearize_index",
        "arith-expand"}});
  passes.append({toLLVM.str(), "reconcile-unrealized-casts"});
  return formatStr("builtin.module({0})", llvm::join(passes, ","));
}

#include "RewriteBench/Run/FunctionRunner.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Runtime/Device.h"
#include "RewriteBench/Support/Config.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TargetSelect.h"

#include <random>

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral entryName = "rewrite_bench_entry";

// Nothing here folds or canonicalises more than it must, and nothing is freed:
// the worker does not live long.
static constexpr StringLiteral toLLVM =
    "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-scf,tosa-to-arith{"
    "include-apply-rescale},tosa-to-tensor),"
    "convert-elementwise-to-linalg,convert-tensor-to-linalg,func.func(lower-"
    "vector-mask),"
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},"
    "convert-linalg-to-loops,func.func(lower-vector-multi-reduction),convert-"
    "vector-to-scf,expand-strided-metadata,"
    "func.func(scf-forall-to-for,affine-expand-index-ops),lower-affine,convert-"
    "scf-to-cf,arith-expand{include-bf16},"
    "convert-vector-to-llvm,convert-math-to-funcs,convert-math-to-llvm,convert-"
    "math-to-libm,convert-to-llvm,"
    "reconcile-unrealized-casts";

/// The buffer that carries a value of `type` in or out.
static Expected<MemRefType> carrierOf(Type type) {
  Type element = getElementTypeOrSelf(type);
  auto shaped = dyn_cast<ShapedType>(type);
  if (shaped && !shaped.hasStaticShape())
    return makeError("{0} has a dynamic shape", type);
  auto memref = dyn_cast<MemRefType>(type);
  auto vector = dyn_cast<VectorType>(type);
  bool isPlain = (!memref || (memref.getLayout().isIdentity() &&
                              !memref.getMemorySpace())) &&
                 (!vector || (!vector.isScalable() && !element.isInteger(1)));
  bool isNumber =
      isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
          element) ||
      (element.isSignlessInteger() &&
       llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                          element.getIntOrFloatBitWidth()));
  if (!isPlain || !isNumber)
    return makeError("values of {0} cannot be seeded or compared", type);
  ArrayRef<int64_t> shape = shaped ? shaped.getShape() : ArrayRef<int64_t>();
  constexpr int64_t maxElements = 1 << 26;
  if (TensorSpec spec{DType::I64, llvm::to_vector<4>(shape)};
      !spec.isRepresentable() || spec.elements() > maxElements)
    return makeError("{0} has more than {1} elements", type, maxElements);
  return MemRefType::get(shape, element);
}

/// A function that takes a buffer for each argument and result of `function`.
static std::string writeEntry(func::FuncOp function,
                              ArrayRef<MemRefType> carriers) {
  std::vector<std::string> parameters, arguments, results;
  std::string before, after;
  ArrayRef<Type> inputs = function.getArgumentTypes(),
                 outputs = function.getResultTypes();
  for (auto [i, carrier] : llvm::enumerate(carriers)) {
    bool isResult = i >= inputs.size();
    Type type = isResult ? outputs[i - inputs.size()] : inputs[i];
    std::string buffer = formatStr("%b{0}", i), value = formatStr("%v{0}", i);
    std::string origin = formatStr(
        "{0}[{1}]", buffer,
        llvm::join(SmallVector<StringRef>(carrier.getRank(), "%zero"), ", "));
    // {0} is the value, {1} its type, {2} the buffer, {3} its type, {4} its
    // start.
    std::pair inAndOut("{0} = memref.load {4} : {3}\n",
                       "memref.store {0}, {4} : {3}\n");
    if (isa<TensorType>(type))
      inAndOut = {"{0} = bufferization.to_tensor {2} restrict : {3} to {1}\n",
                  "bufferization.materialize_in_destination {0} in writable "
                  "{2} : ({1}, {3}) -> ()\n"};
    else if (isa<MemRefType>(type))
      inAndOut = {"{0} = memref.cast {2} : {3} to {1}\n",
                  "memref.copy {0}, {2} : {1} to {3}\n"};
    else if (isa<VectorType>(type))
      inAndOut = {"{0} = vector.load {4} : {3}, {1}\n",
                  "vector.store {0}, {4} : {3}, {1}\n"};
    if (isa<VectorType>(type) && carrier.getRank() > 1)
      inAndOut = {"{0}_pad = arith.constant {5}\n{0} = vector.transfer_read "
                  "{4}, {0}_pad : {3}, {1}\n",
                  "vector.transfer_write {0}, {4} : {1}, {3}\n"};
    Type element = carrier.getElementType();
    std::string zero =
        formatStr("{0} : {1}", isa<FloatType>(element) ? "0.0" : "0", element);
    (isResult ? after : before) += llvm::formatv(
        /*Validate=*/false, isResult ? inAndOut.second : inAndOut.first, value,
        type, buffer, carrier, origin, zero);
    parameters.push_back(formatStr("{0}: {1}", buffer, carrier));
    (isResult ? results : arguments).push_back(value);
  }
  Attribute callee = FlatSymbolRefAttr::get(function.getNameAttr());
  return formatStr("func.func private {0}{1}\n"
                   "func.func @{2}({3}) attributes {{llvm.emit_c_interface} "
                   "{{\n%zero = arith.constant 0 : index\n"
                   "{4}{5}{6}func.call {0}({7}) : {1}\n{8}return\n}",
                   callee, function.getFunctionType(), entryName,
                   llvm::join(parameters, ", "), before,
                   llvm::join(results, ", "), results.empty() ? "" : " = ",
                   llvm::join(arguments, ", "), after);
}

static Expected<std::unique_ptr<ExecutionEngine>> compile(ModuleOp module) {
  DiagnosticCollector diagnostics(module.getContext());
  PassManager passes(module->getName());
  if (failed(parsePassPipeline(toLLVM, passes)) || failed(passes.run(module)))
    return withContext("upstream's passes cannot lower it",
                       diagnostics.takeError());
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  // Copies between strided buffers call into this.
  StringRef utilities = REWRITE_BENCH_LLVM_ROOT
      "/lib/libmlir_c_runner_utils.so." LLVM_VERSION_STRING;
  utilities = utilities.rsplit('.').first;
  ExecutionEngineOptions options;
  if (llvm::sys::fs::exists(utilities))
    options.sharedLibPaths = utilities;
  options.enableGDBNotificationListener =
      options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(module, options);
  if (!engine && !diagnostics.empty())
    return joinErrors(diagnostics.takeError(), engine.takeError());
  return engine;
}

static unsigned bitsOf(Type element) {
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

/// Integers are small and positive, so that they can divide and can index.
static APInt seedElement(Type element, std::mt19937_64 &engine) {
  auto real = dyn_cast<FloatType>(element);
  if (!real)
    return element.isInteger(1)
               ? APInt(1, engine() % 2)
               : APInt(bitsOf(element),
                       1 + engine() % (element.isIndex() ? 2 : 7));
  APFloat value(double(int64_t(engine() >> 11)) * 0x1p-52 - 1);
  bool inexact = false;
  value.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                &inexact);
  return value.bitcastToAPInt();
}

static FunctionOutput readBack(std::string name, MemRefType carrier,
                               const uint8_t *data) {
  Type element = carrier.getElementType();
  auto real = dyn_cast<FloatType>(element);
  FunctionOutput output{std::move(name),
                        llvm::to_vector<4>(carrier.getShape())};
  output.unitRoundoff =
      real ? std::ldexp(1.0, -int(real.getFPMantissaWidth())) : 0;
  unsigned width = llvm::divideCeil(bitsOf(element), 8);
  for (int64_t i = 0; i < carrier.getNumElements(); ++i) {
    APInt bits(8 * width, 0);
    llvm::LoadIntFromMemory(bits, data + i * width, width);
    if (real)
      output.values.push_back(
          APFloat(real.getFloatSemantics(), bits).convertToDouble());
    else
      output.values.push_back(static_cast<long double>(
          element.isInteger(1) ? int64_t(bits[0]) : bits.getSExtValue()));
  }
  return output;
}

Expected<std::vector<FunctionOutput>>
bench::runFunction(ModuleOp module, StringRef name, uint64_t seed,
                   function_ref<void()> onLaunch) {
  auto function = module.lookupSymbol<func::FuncOp>(name);
  if (!function || function.isExternal())
    return makeError("there is no func.func @{0} to call", name);
  FunctionType signature = function.getFunctionType();
  SmallVector<MemRefType> carriers;
  for (Type type : llvm::concat<const Type>(signature.getInputs(),
                                            signature.getResults())) {
    RB_TRY_ASSIGN(carriers.emplace_back(), carrierOf(type));
  }
  std::string entryText = writeEntry(function, carriers);
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> entry,
                parseModule(*module.getContext(), entryText, "<entry>"));
  entry->getBody()->back().moveAfter(function);
  RB_TRY_ASSIGN(std::unique_ptr<ExecutionEngine> engine, compile(module));

  RB_TRY_ASSIGN(std::unique_ptr<Device> host, openDevice(DeviceKind::Cpu));
  std::mt19937_64 random(seed);
  std::vector<Allocation> memory;
  // A descriptor is two pointers, an offset, the sizes and the strides.
  std::vector<std::vector<int64_t>> descriptors;
  for (MemRefType carrier : carriers) {
    unsigned width = llvm::divideCeil(bitsOf(carrier.getElementType()), 8);
    RB_TRY_ASSIGN(Allocation buffer,
                  host->allocate(carrier.getNumElements() * width));
    uintptr_t address = memory.emplace_back(std::move(buffer)).span().address;
    for (int64_t i = 0; i < carrier.getNumElements(); ++i)
      llvm::StoreIntToMemory(seedElement(carrier.getElementType(), random),
                             llvm::bit_cast<uint8_t *>(address + i * width),
                             width);
    std::vector<int64_t> &descriptor = descriptors.emplace_back(
        std::vector<int64_t>{int64_t(address), int64_t(address), 0});
    llvm::append_range(descriptor, carrier.getShape());
    llvm::append_range(descriptor, carrier.getStridesAndOffset().first);
  }
  auto pointers =
      llvm::map_to_vector(descriptors, [](std::vector<int64_t> &descriptor) {
        return descriptor.data();
      });
  auto arguments = llvm::map_to_vector(pointers, [](int64_t *&pointer) {
    return static_cast<void *>(&pointer);
  });
  RB_TRY_ASSIGN(auto *invoke,
                engine->lookupPacked(("_mlir_ciface_" + entryName).str()));
  engine->initialize();
  onLaunch();
  invoke(arguments.data());

  std::vector<FunctionOutput> outputs;
  for (auto [i, carrier, buffer] : llvm::enumerate(carriers, memory)) {
    bool isResult = i >= signature.getNumInputs();
    if (isResult || isa<MemRefType>(signature.getInput(i)))
      outputs.push_back(readBack(
          isResult ? formatStr("result {0}", i - signature.getNumInputs())
                   : formatStr("argument {0}", i),
          carrier, llvm::bit_cast<const uint8_t *>(buffer.span().address)));
  }
  return outputs;
}

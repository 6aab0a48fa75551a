#include "TensorKernels.h"

#include "Flatten.h"
#include "Isolate.h"
#include "Outline.h"
#include "Partition.h"
#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "Roles.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

/// The bounds of `uop.range`, if an argument has any.
using ValueBounds = std::optional<std::array<double, 2>>;

/// Some constants, such as variances and indices, are of use only because none
/// of their elements is negative. These keep their bounds as arguments.
static ValueBounds boundsOf(ElementsAttr elements) {
  Type type = elements.getElementType();
  ArrayRef<char> bytes = bytesOf(elements);
  if (!type.isIntOrIndexOrFloat() || bytes.empty())
    return std::nullopt;
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  if (bits % 8 != 0 || bytes.size() != elements.size() * size_t(bits / 8))
    return std::nullopt;
  auto real = dyn_cast<FloatType>(type);
  double low = INFINITY, high = 0;
  for (APInt stored(bits, 0); !bytes.empty();
       bytes = bytes.drop_front(bits / 8)) {
    llvm::LoadIntFromMemory(
        stored, reinterpret_cast<const uint8_t *>(bytes.data()), bits / 8);
    double value =
        real ? FloatAttr::getValueAsDouble({real.getFloatSemantics(), stored})
             : stored.signedRoundToDouble();
    if (value < 0 || value >= 0x1p53 || std::isnan(value))
      return std::nullopt;
    low = std::min(low, value);
    high = std::max(high, real ? value : value + 1);
  }
  return std::array{low, high};
}

static ValueBounds hullOf(const ValueBounds &a, const ValueBounds &b) {
  if (!a || !b)
    return std::nullopt;
  return std::array{std::min(a->front(), b->front()),
                    std::max(a->back(), b->back())};
}

//===----------------------------------------------------------------------===//
// One kernel
//===----------------------------------------------------------------------===//

/// Such as "4x8", with "D" for a dynamic extent.
static std::string spellExtents(RankedTensorType type) {
  auto spell = [](int64_t extent) {
    return ShapedType::isDynamic(extent) ? "D" : std::to_string(extent);
  };
  return llvm::join(llvm::map_range(type.getShape(), spell), "x");
}

/// An anchor is named with its first two operands, as in `matmul_4x8_8x2`, and
/// any other op with its result.
static std::string nameOfKernel(Operation *lead) {
  OpRole role = roleOf(lead);
  bool isAnchor = role == OpRole::Anchor;
  std::string name = lead->getName().stripDialect().str();
  if (role == OpRole::Elementwise)
    name = "elementwise";
  else if (name == "generic" && isAnchor)
    name = "reduction";
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
  for (Value value : isAnchor ? ValueRange(lead->getOperands()).take_front(2)
                              : ValueRange(lead->getResults()).take_front(1))
    if (auto type = dyn_cast<RankedTensorType>(value.getType());
        type && type.getRank() > 0)
      name += "_" + spellExtents(type);
  return name;
}

static OwningOpRef<FunctionOpInterface> buildKernel(const Part &part) {
  Location loc = part.lead->getLoc();
  Operation *last = part.ops.back();
  auto kernel = func::FuncOp::create(
      loc, nameOfKernel(part.lead),
      FunctionType::get(loc.getContext(), ValueRange(part.inputs).getTypes(),
                        last->getResultTypes()));
  auto builder = OpBuilder::atBlockEnd(kernel.addEntryBlock());
  IRMapping copies;
  copies.map(part.inputs, kernel.getArguments());
  for (Operation *op : part.ops)
    builder.clone(*op, copies);
  func::ReturnOp::create(builder, loc, copies.lookup(last)->getResults());
  return FunctionOpInterface(kernel);
}

static void addLayers(const Part &part, Group &group) {
  group.layers.push_back(printable(layerOf(part.lead->getLoc())));
  std::set<std::string> fused;
  for (Operation *op : part.ops)
    // One constant often serves many layers, and has the location of the first.
    if (op->getNumOperands() > 0 && op->getLoc()->findInstanceOf<NameLoc>())
      fused.insert(printable(layerOf(op->getLoc())));
  fused.erase(group.layers.back());
  llvm::append_range(group.fusedLayers, fused);
}

//===----------------------------------------------------------------------===//
// All kernels
//===----------------------------------------------------------------------===//

namespace {
class KernelCollector {
public:
  KernelCollector(ModuleOp module, function_ref<std::string(std::string)> store)
      : module(module), isolator(module), store(store) {}

  Expected<std::vector<Group>> run();

private:
  /// A distinct kernel. A part of a function is printed last, once its bounds
  /// are known.
  struct Distinct {
    Group group;
    OwningOpRef<ModuleOp> module;
    /// For each argument, the hull over the uses. Empty for a whole function.
    SmallVector<ValueBounds> bounds;
    bool isWhole = false;
  };

  Error add(FunctionOpInterface function);
  void addPart(const Part &part, func::FuncOp model);
  Distinct &findOrAdd(OwningOpRef<ModuleOp> isolated);
  ValueBounds boundsOfInput(Value input);
  void nameKernels();
  /// Replaces its module by its text.
  void print(Distinct &kernel);

  ModuleOp module;
  Isolator isolator;
  function_ref<std::string(std::string)> store;
  SymbolTableCollection symbols;
  DenseSet<Operation *> inlined;
  DenseMap<Attribute, ValueBounds> boundsOfConstant;
  llvm::StringMap<size_t> placeOfKey;
  std::vector<Distinct> kernels;
};
} // namespace

KernelCollector::Distinct &
KernelCollector::findOrAdd(OwningOpRef<ModuleOp> isolated) {
  std::string key = hashContents(printIR(*isolated));
  auto [entry, isNew] = placeOfKey.try_emplace(key, kernels.size());
  if (isNew)
    kernels.push_back(
        {{printable(kernelOf(*isolated).getName()), key}, std::move(isolated)});
  return kernels[entry->second];
}

ValueBounds KernelCollector::boundsOfInput(Value input) {
  if (auto argument = dyn_cast<BlockArgument>(input)) {
    auto model = cast<func::FuncOp>(argument.getOwner()->getParentOp());
    auto range = model.getArgAttrOfType<DenseF64ArrayAttr>(
        argument.getArgNumber(), uop::inputRangeAttr);
    if (!range || range.size() != 2)
      return std::nullopt;
    return std::array{range[0], range[1]};
  }
  if (roleOf(input.getDefiningOp()) != OpRole::Weight)
    return std::nullopt;
  ElementsAttr elements = elementsOf(input.getDefiningOp());
  auto [entry, isNew] = boundsOfConstant.try_emplace(elements);
  if (isNew)
    entry->second = boundsOf(elements);
  return entry->second;
}

void KernelCollector::addPart(const Part &part, func::FuncOp model) {
  Distinct &kernel =
      findOrAdd(isolator.isolateBeside(buildKernel(part), model));
  bool isFirstUse = kernel.group.layers.empty();
  kernel.bounds.resize(part.inputs.size());
  for (auto [hull, input] : llvm::zip_equal(kernel.bounds, part.inputs))
    hull =
        isFirstUse ? boundsOfInput(input) : hullOf(hull, boundsOfInput(input));
  addLayers(part, kernel.group);
}

static bool computesOnTensors(Operation &op) {
  return isOnTensors(&op) && op.getNumOperands() > 0 &&
         op.getNumResults() > 0 && roleOf(&op) != OpRole::Apart;
}

void KernelCollector::print(Distinct &kernel) {
  OwningOpRef<ModuleOp> isolated = std::move(kernel.module);
  FunctionOpInterface function = kernelOf(*isolated);
  for (auto [argument, bounds] : llvm::enumerate(kernel.bounds))
    if (bounds)
      function.setArgAttr(argument, uop::inputRangeAttr,
                          DenseF64ArrayAttr::get(module.getContext(), *bounds));
  kernel.group.ir = store(printWithLocations(*isolated));
}

Error KernelCollector::add(FunctionOpInterface function) {
  if (auto model = dyn_cast<func::FuncOp>(*function);
      model && model.getBody().hasOneBlock()) {
    RB_TRY_ASSIGN(FlatFunction flat, flatten(model, symbols));
    if (Block &body = flat.function->front();
        llvm::any_of(body, computesOnTensors)) {
      inlined.insert_range(flat.inlined);
      for (const Part &part : partition(body))
        addPart(part, model);
      return Error::success();
    }
  }
  Distinct &kernel = findOrAdd(isolator.isolate(function));
  if (!std::exchange(kernel.isWhole, true))
    print(kernel);
  kernel.group.layers.push_back(printable(layerOf(function.getLoc())));
  return Error::success();
}

/// A function that stays whole keeps its name.
void KernelCollector::nameKernels() {
  llvm::StringSet<> taken;
  for (const Distinct &kernel : kernels)
    if (kernel.isWhole)
      taken.insert(kernel.group.name);
  llvm::StringMap<int64_t> usesOfStem;
  for (Distinct &kernel : kernels) {
    if (kernel.isWhole)
      continue;
    std::string &name = kernel.group.name, stem = name;
    while (!taken.insert(name).second)
      name = formatStr("{0}_v{1}", stem, ++usesOfStem[stem] + 1);
  }
}

Expected<std::vector<Group>> KernelCollector::run() {
  DenseSet<Operation *> called;
  module.walk([&](func::CallOp call) {
    called.insert(symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr()));
  });
  auto isHelper = [&](FunctionOpInterface function) {
    return called.contains(function) && function.isPrivate();
  };
  for (FunctionOpInterface function : isolator.kernels())
    if (!isHelper(function))
      RB_TRY(add(function));
  // A helper that was inlined is counted at its calls.
  for (FunctionOpInterface function : isolator.kernels())
    if (isHelper(function) && !inlined.contains(function))
      RB_TRY(add(function));

  nameKernels();
  std::vector<Group> groups;
  for (Distinct &kernel : kernels) {
    if (!kernel.isWhole)
      print(kernel);
    groups.push_back(std::move(kernel.group));
  }
  return groups;
}

Expected<std::vector<Group>>
bench::outlineTensorKernels(ModuleOp module,
                            function_ref<std::string(std::string)> store) {
  return KernelCollector(module, store).run();
}

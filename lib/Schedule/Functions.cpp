#include "RewriteBench/Schedule/Functions.h"

#include "Isolate.h"
#include "Outline.h"
#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Failure.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Support/SharedText.h"
#include "TensorKernels.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;

/// Whether `op` is a function that only returns arguments, of uop's types.
static bool isIdentityModel(Operation &op) {
  auto function = dyn_cast<func::FuncOp>(op);
  auto isOurs = [](Type type) {
    return isa<TensorType>(type) && uop::hasSupportedShape(type) &&
           uop::isSupportedElement(getElementTypeOrSelf(type));
  };
  return function && function.getBody().hasOneBlock() &&
         isa<func::ReturnOp>(function.front().front()) &&
         function.getNumResults() > 0 &&
         llvm::all_of(function.getArgumentTypes(), isOurs);
}

bool bench::isForeign(ModuleOp module) {
  WalkResult search = module.walk([](Operation *op) {
    return isa_and_present<uop::UOpDialect>(op->getDialect())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  Block &body = *module.getBody();
  return !search.wasInterrupted() && !body.empty() &&
         !(llvm::hasSingleElement(body) && isIdentityModel(body.front()));
}

bool bench::isKernelGroup(ModuleOp group) {
  return group.walk([](uop::StoreOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

FunctionOpInterface bench::kernelOf(ModuleOp group) {
  FunctionOpInterface kernel;
  group.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (function.isExternal() || isTransformScript(function))
      return WalkResult::skip();
    kernel = function;
    return WalkResult::interrupt();
  });
  return kernel;
}

/// Each group's IR is what `store` makes of its text.
static Expected<std::vector<Group>>
isolateFunctions(ModuleOp module,
                 function_ref<std::string(std::string)> store) {
  std::vector<Group> groups;
  llvm::StringMap<size_t> groupOfKey;
  Isolator isolator(module);
  for (FunctionOpInterface function : isolator.kernels()) {
    OwningOpRef<ModuleOp> own = isolator.isolate(function);
    std::string key = hashContents(printIR(*own));
    auto [entry, isNew] = groupOfKey.try_emplace(key, groups.size());
    if (isNew)
      groups.push_back({printable(function.getName()), key,
                        store(printWithLocations(*own))});
    groups[entry->second].layers.push_back(
        printable(layerOf(function.getLoc())));
  }
  return groups;
}

using Cutter = decltype(&isolateFunctions);

static Expected<Schedule>
scheduleWith(Cutter cut, ModuleOp module,
             function_ref<std::string(std::string)> store) {
  Schedule schedule;
  RB_TRY_ASSIGN(schedule.groups, cut(module, store));
  if (schedule.groups.empty()) {
    Block &body = *module.getBody();
    return makeError(
        FailureKind::NoKernel, "{0}: the module has no function with a body",
        layerOf(body.empty() ? module.getLoc() : body.front().getLoc()));
  }
  return schedule;
}

static Expected<Schedule> scheduleSharing(Cutter cut, ModuleOp module,
                                          SharedConstants &constants) {
  llvm::StringMap<int64_t> users;
  TextSharer sharer;
  auto extract = [&](StringRef ir) {
    SharedConstants own;
    std::string abbreviated = extractConstants(ir, own);
    for (const auto &[hash, digits] : own)
      ++users[hash];
    constants.merge(own);
    return sharer.shareKernel(abbreviated, constants);
  };
  RB_TRY_ASSIGN(Schedule schedule, scheduleWith(cut, module, extract));
  SharedConstants unshared;
  for (const auto &entry : users)
    if (entry.second == 1)
      unshared.insert(constants.extract(entry.first().str()));
  for (Group &group : schedule.groups)
    group.ir = expandConstants(group.ir, unshared);
  return schedule;
}

Expected<Schedule> bench::scheduleFunctions(ModuleOp module) {
  return scheduleWith(isolateFunctions, module, std::identity());
}

Expected<Schedule> bench::scheduleFunctions(ModuleOp module,
                                            SharedConstants &constants) {
  return scheduleSharing(isolateFunctions, module, constants);
}

Expected<Schedule> bench::scheduleOutlined(ModuleOp module) {
  return scheduleWith(outlineTensorKernels, module, std::identity());
}

Expected<Schedule> bench::scheduleOutlined(ModuleOp module,
                                           SharedConstants &constants) {
  return scheduleSharing(outlineTensorKernels, module, constants);
}

Expected<OwningOpRef<ModuleOp>> bench::modelOfGroup(MLIRContext &context,
                                                    const Group &group) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module,
                parseModule(context, group.ir, "<group>"));
  auto function = cast<func::FuncOp>(module->getBody()->front());
  Block &body = function.front();
  for (uop::LoadOp load :
       llvm::make_early_inc_range(body.getOps<uop::LoadOp>())) {
    load->replaceAllUsesWith(load->getOperands());
    load.erase();
  }
  for (Value input : body.getArguments().drop_front())
    input.setType(RankedTensorType::get(uop::shapeOf(input),
                                        getElementTypeOrSelf(input)));
  uop::StoreOp store = *body.getOps<uop::StoreOp>().begin();
  body.getTerminator()->setOperands(store.getValue());
  store.erase();
  body.eraseArgument(0);
  function.setName("main");
  function.setType(FunctionType::get(&context, body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
  return module;
}

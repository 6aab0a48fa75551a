#include "RewriteBench/Schedule/Functions.h"

#include "Outline.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Files.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;

bool bench::isForeign(ModuleOp module) {
  bool hasOurs = false, hasOthers = false;
  module.walk([&](Operation *op) {
    if (!isa<ModuleOp, func::FuncOp, func::ReturnOp>(op))
      (isa_and_present<uop::UOpDialect>(op->getDialect()) ? hasOurs
                                                          : hasOthers) = true;
  });
  // A function that only returns its arguments could be either.
  bool isOneOfSeveral = !llvm::hasNItemsOrLess(*module.getBody(), 1);
  auto takesNonTensor = [](func::FuncOp function) {
    return !llvm::all_of(function.getArgumentTypes(),
                         llvm::IsaPred<TensorType>);
  };
  return !hasOurs &&
         (hasOthers || isOneOfSeveral ||
          llvm::any_of(module.getOps<func::FuncOp>(), takesNonTensor));
}

bool bench::isKernelGroup(ModuleOp group) {
  return group.walk([](uop::StoreOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

FunctionOpInterface bench::kernelOf(ModuleOp group) {
  FunctionOpInterface kernel;
  group.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (function.isExternal())
      return WalkResult::skip();
    kernel = function;
    return WalkResult::interrupt();
  });
  return kernel;
}

static std::string isolate(func::FuncOp function, const SymbolTable &symbols) {
  llvm::SetVector<Operation *> needed;
  needed.insert(function);
  for (size_t next = 0; next < needed.size(); ++next)
    if (auto uses = SymbolTable::getSymbolUses(needed[next]))
      for (const SymbolTable::SymbolUse &use : *uses)
        if (Operation *symbol =
                symbols.lookup(use.getSymbolRef().getRootReference()))
          needed.insert(symbol);

  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  for (Operation *op : needed)
    module->push_back(op->clone());
  // A pass may remove or change a function that nothing outside can call.
  cast<func::FuncOp>(module->getBody()->front()).setPublic();
  return printIR(*module);
}

Expected<Schedule> bench::scheduleFunctions(ModuleOp module) {
  Schedule schedule;
  SymbolTable symbols(module);
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    std::string ir = isolate(function, symbols);
    schedule.groups.push_back({function.getName().str(),
                               hashContents(ir),
                               ir,
                               {layerOf(function.getLoc())}});
  }
  if (schedule.groups.empty())
    return makeError("{0}: the module has no func.func with a body",
                     layerOf(module.getBody()->front().getLoc()));
  return schedule;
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

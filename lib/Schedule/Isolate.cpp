#include "Isolate.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static bool isFreeOfValues(Operation *op) {
  return op->getNumOperands() == 0 && op->getNumResults() == 0;
}

/// Whether `op` is like a module, in that it can do without some of its ops.
static bool isContainer(Operation *op) {
  if (!isFreeOfValues(op) || op->getNumRegions() != 1 ||
      !op->getRegion(0).hasOneBlock() || op->getRegion(0).getNumArguments() > 0)
    return false;
  return op->hasTrait<OpTrait::SymbolTable>() ||
         op->walk([](FunctionOpInterface) {
             return WalkResult::interrupt();
           }).wasInterrupted();
}

Isolator::Isolator(ModuleOp root) : root(root) {
  scan(root);
  DenseSet<Operation *> launched;
  root.walk([&](Operation *op) {
    if (op->getName().getStringRef() == "gpu.launch_func" &&
        op->getParentOfType<FunctionOpInterface>())
      forEachSymbol(op, [&](Operation *symbol) { launched.insert(symbol); });
  });
  llvm::erase_if(functions, [&](Operation *function) {
    return launched.contains(function);
  });
}

void Isolator::scan(Operation *container) {
  SmallVector<Operation *> fixtures;
  for (Operation &op : container->getRegion(0).front()) {
    if (isTransformScript(&op)) {
      if (isFreeOfValues(&op))
        scripts.push_back(&op);
    } else if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      if (!function.isExternal())
        functions.push_back(function);
    } else if (isContainer(&op)) {
      scan(&op);
    } else if (isFreeOfValues(&op) && op.getNumRegions() == 0 &&
               !op.hasAttr(SymbolTable::getSymbolAttrName())) {
      fixtures.push_back(&op);
    }
  }
  containers[container] = std::move(fixtures);
}

/// Some ops look past the nearest symbol table, so each is tried in turn.
Operation *Isolator::lookUp(SymbolRefAttr symbol, Operation *user) {
  for (Operation *scope = user; scope; scope = scope->getParentOp()) {
    if (!scope->hasTrait<OpTrait::SymbolTable>())
      continue;
    SmallVector<Operation *> path;
    // A path into an unregistered op resolves only as far as that op.
    std::ignore = tables.lookupSymbolIn(scope, symbol, path);
    llvm::erase(path, nullptr);
    if (!path.empty())
      return path.back();
  }
  return nullptr;
}

/// The name of a symbol, from the text that follows its "@".
static StringRef leadingName(StringRef text) {
  if (text.consume_front("\""))
    return text.split('"').first;
  return text.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("_$.").contains(c); });
}

void Isolator::forEachSymbol(Operation *op,
                             function_ref<void(Operation *)> visit) {
  AttrTypeWalker walker;
  auto onSymbol = [&](SymbolRefAttr symbol) {
    if (Operation *found = lookUp(symbol, op))
      visit(found);
    return WalkResult::skip();
  };
  auto onText = [&](StringRef text) {
    for (StringRef rest : llvm::drop_begin(llvm::split(text, '@')))
      onSymbol(SymbolRefAttr::get(op->getContext(), leadingName(rest)));
  };
  walker.addWalk(onSymbol);
  walker.addWalk([&](OpaqueAttr unknown) { onText(unknown.getAttrData()); });
  walker.addWalk([&](OpaqueType unknown) { onText(unknown.getTypeData()); });
  walker.walk<WalkOrder::PreOrder>(op->getAttrDictionary());
  if (!op->isRegistered())
    if (Attribute properties = op->getPropertiesAsAttribute())
      walker.walk<WalkOrder::PreOrder>(properties);
  for (Type type : op->getResultTypes())
    walker.walk<WalkOrder::PreOrder>(type);
}

/// A pass may remove or change a symbol that nothing outside can reach.
static void expose(Operation *op) {
  if (isa<SymbolOpInterface>(op))
    SymbolTable::setSymbolVisibility(op, SymbolTable::Visibility::Public);
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op))
    function.setLinkage(LLVM::Linkage::External);
}

OwningOpRef<ModuleOp> Isolator::isolate(FunctionOpInterface kernel) {
  // Each op comes after its container.
  llvm::SetVector<Operation *> kept;
  std::function<void(Operation *)> keep = [&](Operation *op) {
    if (op != root)
      keep(op->getParentOp());
    if (op == root || containers.contains(op->getParentOp()))
      kept.insert(op);
  };
  // A container that is named, as a gpu.module can be, is needed whole.
  std::function<void(Operation *)> keepSymbol = [&](Operation *symbol) {
    keep(symbol);
    if (containers.contains(symbol))
      for (Operation &op : symbol->getRegion(0).front())
        if (op.hasAttr(SymbolTable::getSymbolAttrName()) ||
            containers.contains(&op))
          keepSymbol(&op);
  };
  keep(kernel);
  llvm::for_each(scripts, keep);
  for (size_t next = 0; next < kept.size();) {
    Operation *op = kept[next++];
    if (auto container = containers.find(op); container != containers.end()) {
      forEachSymbol(op, keepSymbol);
      llvm::for_each(container->second, keep);
    } else {
      op->walk([&](Operation *user) { forEachSymbol(user, keepSymbol); });
    }
  }

  IRMapping copies;
  for (Operation *op : kept) {
    bool isPartial = containers.contains(op);
    Operation *copy =
        isPartial ? op->cloneWithoutRegions(copies) : op->clone(copies);
    if (isPartial)
      copy->getRegion(0).emplaceBlock();
    if (op != root)
      copies.lookup(op->getParentOp())->getRegion(0).front().push_back(copy);
    if (op->isAncestor(kernel))
      expose(copy);
  }
  // A terminator must stay last.
  for (Operation *op : kept)
    for (Operation *fixture : containers.lookup(op)) {
      Operation *copy = copies.lookup(fixture);
      copy->moveBefore(copy->getBlock(), copy->getBlock()->end());
    }
  return cast<ModuleOp>(copies.lookup(root.getOperation()));
}

OwningOpRef<ModuleOp>
Isolator::isolateBeside(OwningOpRef<FunctionOpInterface> kernel,
                        Operation *sibling) {
  std::string name = kernel->getName().str();
  while (lookUp(SymbolRefAttr::get(root.getContext(), name), sibling))
    name += '_';
  SymbolTable::setSymbolName(*kernel, name);
  // That look-up has made the symbol tables, so none will list the kernel.
  sibling->getBlock()->push_front(*kernel);
  return isolate(*kernel);
}

//===- Partition.cpp ------------------------------------------------------===//
//
// A kernel grows backward from its last op, the root. An op joins it only if
// all of the op's users are in it, so no two kernels can wait for each other.
//
// An elementwise op between two anchors could join either, and belongs with the
// earlier one, as a ReLU does with the convolution before it. So the first
// sweep gives each anchor the ops that follow it, and the second lets those
// that are left join their users.
//
//===----------------------------------------------------------------------===//

#include "Partition.h"

#include "Roles.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct Vertex {
  /// Records that an op in the kernel of `root` uses this one.
  void addUser(Vertex *root) {
    isShared |= kernel && kernel != root;
    kernel = root;
  }
  bool isCopied() const { return role == OpRole::Auxiliary; }

  Operation *op;
  OpRole role;
  /// Its operands, and what its regions capture.
  SmallVector<Value> inputs;
  SmallVector<Vertex *> producers;
  /// The latest anchor that it is computed from, which may be itself.
  Vertex *anchor = nullptr;
  /// How many ops a copy of it takes.
  int64_t copyCost = 1;
  bool isReturned = false, endsAnchorsKernel = false;

  // Each sweep sets these.
  Vertex *kernel = nullptr;
  bool isShared = false, isRoot = false;
};

class Partitioner {
public:
  explicit Partitioner(Block &block);
  std::vector<Part> run();

private:
  void add(Operation *op);
  void sweep(function_ref<bool(const Vertex &)> mayJoinUsers);
  Part collect(const Vertex &root) const;

  /// In the block's order. It never grows past what is reserved.
  std::vector<Vertex> vertices;
  DenseMap<Operation *, Vertex *> vertexOf;
};
} // namespace

Partitioner::Partitioner(Block &block) {
  vertices.reserve(block.getOperations().size());
  for (Operation &op : llvm::drop_end(block))
    add(&op);
  for (Value result : block.back().getOperands())
    if (Vertex *vertex = vertexOf.lookup(result.getDefiningOp()))
      vertex->isReturned = true;
}

void Partitioner::add(Operation *op) {
  Vertex &vertex = vertices.emplace_back(Vertex{op, roleOf(op)});
  llvm::SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  vertex.inputs = inputs.takeVector();
  for (Value input : vertex.inputs) {
    Vertex *producer = vertexOf.lookup(input.getDefiningOp());
    if (!producer)
      continue;
    vertex.producers.push_back(producer);
    vertex.anchor = std::max(vertex.anchor, producer->anchor, std::less());
    if (producer->isCopied())
      vertex.copyCost += producer->copyCost;
  }
  // Copying a long chain into each of its users would be quadratic.
  constexpr int64_t mostCopiedOps = 32;
  if (vertex.isCopied() && vertex.copyCost > mostCopiedOps)
    vertex.role = OpRole::Elementwise;
  if (vertex.role == OpRole::Anchor)
    vertex.anchor = &vertex;
  else if (vertex.role == OpRole::Apart)
    vertex.anchor = nullptr;
  vertexOf[op] = &vertex;
}

void Partitioner::sweep(function_ref<bool(const Vertex &)> mayJoinUsers) {
  for (Vertex &vertex : vertices) {
    vertex.kernel = nullptr;
    vertex.isShared = false;
  }
  for (Vertex &vertex : llvm::reverse(vertices)) {
    bool isUnused = !vertex.kernel;
    if (vertex.role == OpRole::Weight)
      vertex.isRoot = false;
    else if (vertex.isCopied())
      vertex.isRoot = vertex.isReturned || (isUnused && !vertex.inputs.empty());
    else
      vertex.isRoot = vertex.isReturned || isUnused || vertex.isShared ||
                      vertex.role == OpRole::Apart ||
                      vertex.kernel->role == OpRole::Apart ||
                      !mayJoinUsers(vertex);
    // Other kernels take a root as an input, unless they copy it.
    if (vertex.isRoot && !vertex.isCopied()) {
      vertex.kernel = nullptr;
      vertex.isShared = false;
    }
    if (vertex.isRoot)
      vertex.addUser(&vertex);
    for (Vertex *producer : vertex.producers) {
      producer->addUser(vertex.kernel);
      producer->isShared |= vertex.isShared;
    }
  }
}

Part Partitioner::collect(const Vertex &root) const {
  Part part{.lead = root.op};
  llvm::SmallSetVector<Value, 8> inputs;
  SmallPtrSet<const Vertex *, 16> seen;
  // Depth first: each op, with the inputs that it has yet to visit.
  SmallVector<std::pair<const Vertex *, ArrayRef<Value>>> stack{
      {&root, root.inputs}};
  while (!stack.empty()) {
    auto &[vertex, pending] = stack.back();
    if (pending.empty()) {
      part.ops.push_back(vertex->op);
      if (vertex->role == OpRole::Anchor)
        part.lead = vertex->op;
      stack.pop_back();
      continue;
    }
    Value input = pending.consume_front();
    const Vertex *producer = vertexOf.lookup(input.getDefiningOp());
    if (!producer || producer->role == OpRole::Weight ||
        (producer->isRoot && !producer->isCopied()))
      inputs.insert(input);
    else if (seen.insert(producer).second)
      stack.emplace_back(producer, producer->inputs);
  }
  part.inputs.assign(inputs.begin(), inputs.end());
  return part;
}

std::vector<Part> Partitioner::run() {
  sweep([](const Vertex &vertex) {
    return vertex.anchor == vertex.kernel->anchor;
  });
  for (Vertex &vertex : vertices)
    if (vertex.role == OpRole::Anchor)
      vertex.kernel->endsAnchorsKernel = true;
  sweep([](const Vertex &vertex) { return !vertex.endsAnchorsKernel; });

  std::vector<Part> parts;
  for (const Vertex &vertex : vertices)
    if (vertex.isRoot)
      parts.push_back(collect(vertex));
  return parts;
}

std::vector<Part> bench::partition(Block &block) {
  return Partitioner(block).run();
}

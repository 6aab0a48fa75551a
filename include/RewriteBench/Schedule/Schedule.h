//===- Schedule.h -----------------------------------------------*- C++ -*-===//
//
// A model as a sequence of kernel groups over buffers.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SCHEDULE_SCHEDULE_H
#define REWRITEBENCH_SCHEDULE_SCHEDULE_H

#include "RewriteBench/Support/HostTensor.h"
#include "RewriteBench/Support/Json.h"
#include "RewriteBench/Support/Kinds.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// A distinct kernel group. Its function takes the output buffer, then the
/// inputs.
struct Group {
  /// Unique in a schedule: the kind and the extents, as in `r_64_1000_2048`.
  std::string name;
  /// A hash of the IR, which has no locations and no value names.
  std::string key;
  /// A module that holds the group in graph form.
  std::string ir;
  /// For each use, the layer of its reduction, or else of its result.
  std::vector<std::string> layers;
  /// The other layers that are fused into some use.
  std::vector<std::string> fusedLayers;

  /// A group with no name and no use, for a compiler to work on.
  static Group ofText(std::string ir);

  int64_t count() const { return int64_t(layers.size()); }

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("key", self.key);
    field("ir", self.ir);
    field("layers", self.layers);
    field("fused_layers", self.fusedLayers);
  }
};

struct Buffer {
  enum class Kind { Input, Parameter, Constant, Computed };

  Kind kind;
  TensorSpec spec;
  /// Of an input or parameter.
  std::string name;
  /// Where its seeded values come from.
  Uniform range;
  /// What it holds, in the model.
  Value value;
  /// If not empty, axis i of `spec` is axis `order[i]` of `value`.
  SmallVector<int64_t, 4> order;
  /// Whether its elements are rounded to tf32 before they are stored.
  bool holdsTf32 = false;
};

struct Node {
  /// Only a kernel has anything to run. A copy is an output that is stored
  /// already, and an empty group has no elements.
  enum class Kind { Kernel, Parameter, Copy, Empty };

  Kind kind;
  /// The buffer that it defines, then those that it reads.
  SmallVector<size_t> buffers;
  /// Of a kernel.
  size_t group = 0;
  std::string layer;
};

struct Schedule {
  struct Output {
    size_t buffer;
    /// May differ from the buffer's by a reshape.
    TensorSpec spec;
  };

  std::vector<Group> groups;
  std::vector<Buffer> buffers;
  /// In the order in which they run.
  std::vector<Node> nodes;
  /// The buffers of the model's arguments are the first ones, in order.
  std::vector<Output> outputs;
  Precision precision = Precision::F32;
  /// The operands in the model that the groups round to that precision.
  std::vector<OpOperand *> roundedOperands;

  int64_t count(Node::Kind kind) const;
  /// Whether running the nodes in order computes a model's outputs.
  bool isWholeModel() const { return !outputs.empty(); }
  /// The first node that uses `group`.
  const Node &firstUse(size_t group) const;
};

/// Fails as `scheduleModel` would, without making a schedule.
Error validateGraph(ModuleOp model);

/// Cuts the one function of `model`, in graph form, into groups. The schedule
/// refers to the model's context.
Expected<Schedule> scheduleModel(ModuleOp model,
                                 Precision precision = Precision::F32);

/// A schedule of groups that were saved, each with buffers of its own. It has
/// no outputs, and nothing fills its inputs, so only single kernels can be run.
Expected<Schedule> scheduleSavedGroups(MLIRContext &context,
                                       std::vector<Group> groups);

/// The key that `group` would have if no buffer were stored rounded to tf32.
/// Older tuning caches hold its actions under that key. They still apply, since
/// the loops are the same.
Expected<std::string> keyWithoutTf32Buffers(MLIRContext &context,
                                            const Group &group);

} // namespace mlir::bench

#endif // REWRITEBENCH_SCHEDULE_SCHEDULE_H

#include "Ordinary.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

/// The most elements that an argument gets, unless that would make an
/// unconstrained extent smaller than `leastOrdinaryExtent`.
static constexpr int64_t mostOrdinaryElements = 1 << 16,
                         leastOrdinaryExtent = 8;

namespace {
/// What an integer argument is to the function's loops.
enum class LoopRole { None, Start, End, Step };
} // namespace

static LoopRole findLoopRole(OpOperand &use) {
  Operation *user = use.getOwner();
  auto isAmong = [&](const std::optional<SmallVector<OpFoldResult>> &values) {
    return values && llvm::is_contained(*values, OpFoldResult(use.get()));
  };
  if (auto loop = dyn_cast<affine::AffineForOp>(user))
    return llvm::is_contained(loop.getUpperBoundOperands(), use.get())
               ? LoopRole::End
           : llvm::is_contained(loop.getLowerBoundOperands(), use.get())
               ? LoopRole::Start
               : LoopRole::None;
  if (auto loop = dyn_cast<affine::AffineParallelOp>(user))
    return llvm::is_contained(loop.getUpperBoundsOperands(), use.get())
               ? LoopRole::End
               : LoopRole::Start;
  if (auto loop = dyn_cast<LoopLikeOpInterface>(user))
    return isAmong(loop.getLoopSteps())         ? LoopRole::Step
           : isAmong(loop.getLoopUpperBounds()) ? LoopRole::End
           : isAmong(loop.getLoopLowerBounds()) ? LoopRole::Start
                                                : LoopRole::None;
  return LoopRole::None;
}

static LoopRole findLoopRole(Value argument) {
  LoopRole role = LoopRole::None;
  SmallVector<Value> copies{argument};
  while (!copies.empty())
    for (OpOperand &use : copies.pop_back_val().getUses()) {
      role = std::max(role, findLoopRole(use));
      if (isa<CastOpInterface>(use.getOwner()) &&
          use.getOwner()->getNumOperands() == 1)
        llvm::append_range(copies, use.getOwner()->getResults());
    }
  return role;
}

/// Whether a sample of its outputs has no NaN, infinity or subnormal, which
/// some processors are slow on.
static bool hasOrdinaryOutputs(const Outcome &outcome) {
  constexpr int64_t mostSamples = 4099;
  return llvm::all_of(outcome.outputs, [](const Observation &output) {
    const Array &array = output.value;
    for (int64_t i = 0; array.element.isFloat() && i < array.size();
         i += array.size() / mostSamples + 1)
      if (APFloat value(*array.element.semantics, array[i]);
          !array.undefined[i] && (!value.isFinite() || value.isDenormal()))
        return false;
    return true;
  });
}

namespace {
class OrdinarySearch {
public:
  explicit OrdinarySearch(Reference &reference);

  Expected<OrdinaryTrial> run();

private:
  /// `offset` is for each `index` that has no other role.
  SmallVector<std::optional<int64_t>> chooseScalars(int64_t extent,
                                                    int64_t offset) const;
  int64_t chooseLargestExtent() const;
  Expected<std::optional<OrdinaryTrial>> tryExtent(int64_t extent);

  Reference &reference;
  SmallVector<LoopRole> roles;
};
} // namespace

OrdinarySearch::OrdinarySearch(Reference &reference) : reference(reference) {
  for (Value argument : reference.declaration.getArguments())
    roles.push_back(argument.getType().isIntOrIndex() ? findLoopRole(argument)
                                                      : LoopRole::None);
}

SmallVector<std::optional<int64_t>>
OrdinarySearch::chooseScalars(int64_t extent, int64_t offset) const {
  SmallVector<std::optional<int64_t>> scalars;
  for (auto [role, type] :
       llvm::zip_equal(roles, reference.declaration.getArgumentTypes())) {
    std::optional<int64_t> &scalar = scalars.emplace_back();
    if (role == LoopRole::End)
      scalar = type.isIndex()
                   ? extent
                   : std::min(extent, llvm::maxIntN(std::min(
                                          type.getIntOrFloatBitWidth(), 64U)));
    else if (role != LoopRole::None)
      scalar = role == LoopRole::Step ? 1 : 0;
    else if (type.isIndex())
      scalar = offset;
  }
  return scalars;
}

int64_t OrdinarySearch::chooseLargestExtent() const {
  const TrialSource &source = reference.source;
  auto canDouble = [&](int64_t extent) {
    return llvm::all_of_zip(source.countOrdinaryElements(extent),
                            source.countOrdinaryElements(2 * extent),
                            [](int64_t now, int64_t doubled) {
                              return doubled == now ||
                                     doubled <= mostOrdinaryElements;
                            });
  };
  int64_t extent = leastOrdinaryExtent;
  while (extent < mostOrdinaryElements && canDouble(extent))
    extent *= 2;
  return extent;
}

Expected<std::optional<OrdinaryTrial>>
OrdinarySearch::tryExtent(int64_t extent) {
  // A user who gives sizes means them, however long they take.
  const TrialOptions &options = reference.options;
  int64_t extraSteps = options.dimensions.empty() && options.inputs.empty()
                           ? 1 << 25
                           : 20'000'000'000;
  for (int64_t offset : {1, 0}) {
    std::optional<OrdinaryTrial> found;
    for (Style floats : {Style::Signed, Style::Plain}) {
      Trial trial = reference.source.drawOrdinary(
          extent, floats, chooseScalars(extent, offset));
      RB_TRY_ASSIGN(Outcome outcome, reference.runLong(trial, extraSteps));
      if (!outcome.fault) {
        bool isOrdinary = hasOrdinaryOutputs(outcome);
        found = OrdinaryTrial{std::move(trial), std::move(outcome)};
        if (isOrdinary)
          break;
      } else if (outcome.fault->kind == Fault::Kind::TooLong ||
                 outcome.fault->kind == Fault::Kind::TooLarge) {
        return found;
      }
    }
    if (found)
      return found;
  }
  return std::nullopt;
}

Expected<OrdinaryTrial> OrdinarySearch::run() {
  bool hasFreeExtents = llvm::is_contained(roles, LoopRole::End) ||
                        reference.source.hasFreeExtents();
  for (int64_t extent = hasFreeExtents ? chooseLargestExtent() : 1; extent > 0;
       extent /= 2) {
    RB_TRY_ASSIGN(std::optional<OrdinaryTrial> found, tryExtent(extent));
    if (found) {
      found->hasDefaultExtents = hasFreeExtents;
      return std::move(*found);
    }
  }
  // No ordinary inputs were valid, so fall back to the longest of the check's
  // trials with small values.
  std::optional<OrdinaryTrial> longest;
  std::optional<Fault> fault =
      reference.forEachTrial([&](const Trial &trial, const Outcome &outcome) {
        if (trial.isTame && !trial.alias &&
            (!longest || outcome.steps > longest->expected.steps))
          longest = OrdinaryTrial{trial, outcome};
        return true;
      });
  if (longest)
    return std::move(*longest);
  return makeError("no ordinary input is valid{0}; see --input and --dim",
                   fault ? ": without the pipeline it " + fault->text : "");
}

Expected<OrdinaryTrial> trial::findOrdinaryTrial(Reference &reference) {
  return OrdinarySearch(reference).run();
}

std::string OrdinaryTrial::describe() const {
  auto describeOne = [](const Array &array) {
    if (!array.shape.empty())
      return formatShape(array.shape);
    return array.element.isFloat() ? formatStr("{0:F2}", array.real(0))
                                   : array.element.format(array[0]);
  };
  return "(" + llvm::join(llvm::map_range(trial.arguments, describeOne), ", ") +
         ")";
}

//===- Emitter.h ------------------------------------------------*- C++ -*-===//
//
// What the emitters for all devices share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_EMITTER_H
#define REWRITEBENCH_LIB_CODEGEN_EMITTER_H

#include "Point.h"
#include "RewriteBench/Codegen/Compile.h"

namespace mlir::bench {

class Emitter {
public:
  Emitter(const IndexKernel &kernel, const Plan &plan)
      : kernel(kernel), plan(plan), b(kernel.indexType), parts(plan.parts) {
    result.module = ModuleOp::create(b.getLoc());
  }
  virtual ~Emitter() = default;

  /// Emits the plan's launches, and the one that adds up any parts.
  EmittedKernel run();

protected:
  /// A coordinate for each range, by its axis.
  using Coordinates = std::map<int64_t, Value>;

  /// May lower `parts`, before it calls `addScratch`.
  virtual void emitMain() = 0;
  /// The launch that adds up several parts, and finishes the outputs.
  virtual void emitSumOfParts() = 0;
  /// Starts a launch, and calls `body` at each position below `size`, or on the
  /// CPU at each vector of them. The launch is repeated for each of `copies`.
  using PositionBody =
      function_ref<void(const Point &origin, Value position, Value copy)>;
  virtual void forEachPosition(StringRef name, int64_t size, int64_t copies,
                               PositionBody body) = 0;

  /// Adds a scratch buffer of f32 that every launch takes, and returns its
  /// number.
  size_t addScratch(int64_t floats);
  /// Must precede the first launch.
  void reservePartials();
  /// The current launch's buffer of the parts' sums, as [part][output].
  Value partials() const { return scratch[partialsNumber]; }
  /// Reduces what `load` reads from the start of each part, in the shape of
  /// `like`.
  Value sumParts(Value like, function_ref<Value(Value start)> load);
  SmallVector<Type> argumentTypes() const;

  /// Finishes the output at `point` from its reduction's `total`, if
  /// `condition` is null or holds. With several parts, it only keeps that of
  /// `part`.
  void finish(const Point &point, Value total, Value part,
              Value condition = nullptr);

  /// Adds the digits of `position` in the pieces of `kind` to `coordinates`.
  Coordinates advance(Coordinates coordinates, Piece::Kind kind,
                      Value position);
  /// The outputs of one thread, with the condition that each is not padding.
  struct Output {
    Point point;
    Value condition;
  };
  SmallVector<Output> upcast(const Point &origin,
                             const Coordinates &coordinates);
  /// Reduces over the loops and unrolled pieces, for all of `outputs` at once.
  SmallVector<Value> reduce(ArrayRef<Output> outputs,
                            const Coordinates &coordinates);
  /// Nests `loops`, and adds the terms of `outputs` to `sums` inside them.
  SmallVector<Value> reduceLoops(ArrayRef<Piece> loops,
                                 ArrayRef<Output> outputs,
                                 const Coordinates &coordinates,
                                 ValueRange sums);
  /// The pieces of the reduction that are loops.
  SmallVector<Piece> reducedLoops() const;
  /// Adds the term at each of `points` to its sum, if `condition` is null or
  /// holds.
  virtual SmallVector<Value> addTerms(MutableArrayRef<Point> points,
                                      ValueRange sums, Value condition);
  /// May emit the loads of `value` for all of a thread's outputs at once.
  virtual void loadTogether(MutableArrayRef<Point>, Value) {}
  /// Finishes a thread's outputs. `totals` is empty unless there is just one
  /// reduction.
  virtual void finishOutputs(MutableArrayRef<Output> outputs,
                             ArrayRef<Value> totals, Value part);
  /// All of a thread's work, for a plan without a stage or a group.
  void emitThread(const Point &origin, const Coordinates &coordinates,
                  Value part);
  /// All of a plan in which threads share nothing.
  void emitIndependent();

  const IndexKernel &kernel;
  const Plan &plan;
  KernelBuilder b;
  EmittedKernel result;
  int64_t parts;
  /// The current launch's scratch buffers.
  SmallVector<Value> scratch;

private:
  Output bind(Point point, const RangeSet &set, const Coordinates &coordinates);

  size_t partialsNumber = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_EMITTER_H

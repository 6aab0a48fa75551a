#include "ChangeLog.h"

using namespace mlir;
using namespace mlir::bench;

class ChangeLog::Listener : public RewriterBase::ForwardingListener {
public:
  Listener(ChangeLog &log, OpBuilder::Listener *original)
      : ForwardingListener(original), log(log) {}

private:
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) override {
    if (previous.isSet())
      touch(op);
    else if (log.built.insert(op).second)
      log.removed -= weightOf(op);
    ForwardingListener::notifyOperationInserted(op, previous);
  }
  void notifyBlockInserted(Block *block, Region *previous,
                           Region::iterator place) override {
    if (previous)
      touch(block);
    else
      log.built.insert(block);
    ForwardingListener::notifyBlockInserted(block, previous, place);
  }
  void notifyOperationModified(Operation *op) override {
    if (op == log.root)
      log.modifiedRoot = true;
    else
      touch(op);
    ForwardingListener::notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    log.changedOld |= !log.built.erase(op);
    log.removed += weightOf(op);
    ForwardingListener::notifyOperationErased(op);
  }
  void notifyBlockErased(Block *block) override {
    log.changedOld |= !log.built.erase(block);
    ForwardingListener::notifyBlockErased(block);
  }

  void touch(const void *unit) { log.changedOld |= !log.built.contains(unit); }
  /// As `countOps` counts.
  static int64_t weightOf(Operation *op) {
    return op->hasTrait<OpTrait::IsTerminator>() ? 0 : 1;
  }

  ChangeLog &log;
};

ChangeLog::ChangeLog() = default;
ChangeLog::~ChangeLog() = default;

void ChangeLog::begin(Operation *op) {
  root = op;
  built.clear();
  changedOld = modifiedRoot = false;
  removed = 0;
}

ChangeLog::Tap::Tap(ChangeLog &log, RewriterBase &rewriter)
    : rewriter(rewriter), original(rewriter.getListener()) {
  std::unique_ptr<Listener> &listener = log.listeners[{
      original, isa_and_present<RewriterBase::Listener>(original)}];
  if (!listener)
    listener = std::make_unique<Listener>(log, original);
  rewriter.setListener(listener.get());
}

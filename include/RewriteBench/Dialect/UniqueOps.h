//===- UniqueOps.h ----------------------------------------------*- C++ -*-===//
//
// Hash-consing of scalar ALU ops, loads and constants. Both arms use this.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_UNIQUEOPS_H
#define REWRITEBENCH_DIALECT_UNIQUEOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::uop {

class UniqueOps {
public:
  /// What makes two such ops equal.
  class Key {
  public:
    explicit Key(Operation *op);
    Key(Block *block, TypedAttr constant);
    Key(Block *block, TypeID kind, Type type, ValueRange operands);

    unsigned hash() const;
    bool operator==(const Key &) const = default;

  private:
    std::array<const void *, 5> parts{};
  };

  /// Null if there is no such op.
  Operation *find(const Key &key) const;
  /// Returns the equal op that is there already, or else `op`.
  Operation *insert(Operation *op);
  /// Must precede any change to `op`.
  void erase(Operation *op);
  void clear() { entries.clear(); }
  void reserve(size_t count) { entries.reserve(count); }

private:
  /// An entry does not store its key, which would triple the table's size.
  struct Entry {
    Operation *op;
    unsigned hash;
  };
  struct Info {
    static Entry getEmptyKey() { return {nullptr, 0}; }
    static Entry getTombstoneKey() { return {nullptr, 1}; }
    static unsigned getHashValue(Entry entry) { return entry.hash; }
    static unsigned getHashValue(const Key &key) { return key.hash(); }
    static bool isEqual(Entry a, Entry b) {
      return a.op == b.op && a.hash == b.hash;
    }
    static bool isEqual(const Key &key, Entry entry) {
      return entry.op && entry.hash == key.hash() && key == Key(entry.op);
    }
  };
  DenseSet<Entry, Info> entries;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_DIALECT_UNIQUEOPS_H

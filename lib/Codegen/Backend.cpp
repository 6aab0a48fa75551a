#include "Backends.h"

using namespace mlir;
using namespace mlir::bench;

std::unique_ptr<Backend> Backend::create(const Target &target) {
  return target.kind == DeviceKind::Cpu ? createCpuBackend(target)
                                        : createCudaBackend(target);
}

int64_t bench::divisorUpTo(int64_t extent, int64_t limit) {
  while (limit > 1 && extent % limit != 0)
    --limit;
  return std::max<int64_t>(limit, 1);
}

int64_t bench::countTiles(const Contraction &c, int64_t tileM, int64_t tileN) {
  return c.batch.size() * llvm::divideCeilSigned(c.m.size(), tileM) *
         llvm::divideCeilSigned(c.n.size(), tileN);
}

void bench::addParts(Actions &actions, const Contraction &c, int64_t tileM,
                     int64_t tileN, int64_t enough, int64_t fewestTerms) {
  if (int64_t parts = std::min(enough / countTiles(c, tileM, tileN),
                               c.k.size() / fewestTerms);
      parts > 1)
    actions.push_back({Action::Kind::SplitReduce, {parts}});
}

Action bench::withNumbers(Action tiles,
                          ArrayRef<std::pair<size_t, int64_t>> changes) {
  for (auto [position, number] : changes)
    tiles.numbers[position] = number;
  return tiles;
}

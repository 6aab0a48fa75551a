#include "Warp.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;

/// The x, y and z of the `position`th point of `extents`.
static std::array<uint32_t, 3> coordinatesOf(uint64_t position,
                                             std::array<uint32_t, 3> extents) {
  return {uint32_t(position % extents[0]),
          uint32_t(position / extents[0] % extents[1]),
          uint32_t(position / extents[0] / extents[1])};
}

Warp::Warp(ThreadBlock &block, unsigned firstThread, unsigned threads)
    : block(block), firstThread(firstThread), threads(threads) {
  Lanes<uint32_t> garbage;
  garbage.fill(~0U);
  rows.assign(block.module.rows, garbage);
  for (auto [value, target] : block.module.constants)
    setUniform(target, value);
  for (const Variable &variable : block.module.variables)
    setUniform(variable.addressRegister, variable.space == Space::Shared
                                             ? block.shared.addressOf(variable)
                                             : variable.address);
}

void Warp::setUniform(Register target, uint64_t value) {
  rows[target.row].fill(uint32_t(value));
  rows[target.row + 1].fill(uint32_t(value >> 32));
}

void Warp::start(const Function &kernel, const LocalMemory &parameters) {
  const LaunchOptions &options = block.options;
  std::array<uint32_t, 3> place = coordinatesOf(block.number, options.grid);
  for (unsigned lane = 0; lane < threads; ++lane) {
    // In the order of `specialRegisters`.
    size_t row = 0;
    for (const std::array<uint32_t, 3> &vector :
         {coordinatesOf(thread(lane), options.block), options.block, place,
          options.grid})
      for (uint32_t value : vector)
        rows[row++][lane] = value;
    rows[row][lane] = lane;
  }
  for (const auto &[name, function] : block.module.functions)
    rows[function.returnAddress.row].fill(0);
  locals.assign(threads, parameters);
  for (AsyncGroups<AsyncCopy> &abandoned : copies)
    abandoned.clear();
  products.isFenced = false;
  paths = {{block.module.labels[kernel.entry],
            llvm::maskTrailingOnes<Mask>(threads)}};
}

Mask Warp::evaluateGuard(const Instruction &instruction) const {
  if (!instruction.guard)
    return allLanes;
  Mask mask = 0;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    mask |= (rows[instruction.guard->row][lane] & 1) << lane;
  return instruction.isGuardNegated ? ~mask : mask;
}

void Warp::choosePath() {
  auto priority = [&](Path path) {
    return std::pair(block.module.code[path.next].isCollective, path.next);
  };
  llvm::erase_if(paths, [](Path path) { return path.lanes == 0; });
  llvm::sort(paths, [&](Path a, Path b) { return priority(a) > priority(b); });
  for (size_t index = paths.size(); index-- > 1;) {
    if (paths[index - 1].next == paths[index].next) {
      paths[index - 1].lanes |= paths[index].lanes;
      paths.erase(&paths[index]);
    }
  }
}

unsigned Warp::runToBarrier() {
  isAtBarrier = false;
  while (!paths.empty() && block.fault.empty()) {
    current = &block.module.code[paths.back().next++];
    active = paths.back().lanes & evaluateGuard(*current);
    if (active != 0)
      current->effect(*this);
    if (paths.size() > 1 || paths.back().lanes == 0)
      choosePath();
    if (isAtBarrier)
      return llvm::popcount(active);
  }
  return 0;
}

void Warp::jump(Mask lanes, uint32_t target) {
  if (paths.back().lanes == lanes) {
    paths.back().next = target;
    return;
  }
  paths.back().lanes &= ~lanes;
  paths.insert(paths.begin(), {target, lanes});
}

void Warp::exit() {
  paths.back().lanes &= ~active;
  if (!products.groups.empty())
    fail("a wgmma is never waited for", llvm::countr_zero(active));
}

Mask Warp::liveLanes() const {
  Mask live = 0;
  for (Path path : paths)
    live |= path.lanes;
  return live;
}

bool Warp::requireLanes(Mask lanes) {
  if ((lanes & ~active) != 0)
    fail("only part of a warp arrives", llvm::countr_zero(active));
  return block.fault.empty();
}

char *Warp::access(Space space, uint64_t address, size_t size, Access access,
                   unsigned lane) {
  if (space == Space::Generic && address >> 32 == sharedWindow >> 32)
    space = Space::Shared;
  else if (space == Space::Generic && address >> 32 == localWindow >> 32)
    space = Space::Local;

  char *data = nullptr;
  const char *problem = nullptr;
  if ((address & (size - 1)) != 0)
    problem = "misaligned access";
  else if (space == Space::Shared)
    problem = block.shared.access(address, size, access, thread(lane), data);
  else if (space == Space::Local)
    problem = locals[lane].access(address, size, access, data);
  else
    problem = block.global.access(address, size, access, data);
  if (!problem)
    return data;

  std::string place = formatStr("local address {0}", uint32_t(address));
  if (space != Space::Local)
    place = space == Space::Shared ? block.shared.describe(address)
                                   : block.global.describe(address);
  fail(problem + (" at " + place), lane);
  return nullptr;
}

void Warp::fail(const Twine &problem, unsigned lane) {
  if (block.fault.empty())
    block.fault = formatStr(
        "{0}, by thread {1} of block {2}, in {3} on line {4} of the PTX",
        problem.str(), thread(lane), block.number, current->name,
        current->line);
}

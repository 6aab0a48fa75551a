#include "Launch.h"

#include "Warp.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::MutableArrayRef;

static uint64_t volumeOf(std::array<uint32_t, 3> extents) {
  return llvm::SaturatingMultiply(uint64_t(extents[0]) * extents[1],
                                  uint64_t(extents[2]));
}

Error sim::checkBlockShape(const Function &kernel,
                           const LaunchOptions &options) {
  uint64_t threads = volumeOf(options.block);
  if (threads == 0 || threads > std::min<uint64_t>(kernel.maxThreads, 1024) ||
      options.block != kernel.requiredBlock.value_or(options.block))
    return makeError("the kernel cannot have blocks of {0} threads", threads);
  return Error::success();
}

/// The four warps of a warpgroup must issue the same `wgmma` instructions.
static Error checkWarpgroups(MutableArrayRef<Warp> warps, uint64_t block) {
  for (size_t first = 0; first < warps.size(); first += 4) {
    MutableArrayRef<Warp> group = warps.drop_front(first).take_front(4);
    std::vector<uint64_t> issued = group.front().products.log;
    for (Warp &warp : group)
      if (std::exchange(warp.products.log, {}) != issued ||
          (group.size() < 4 && !issued.empty()))
        return makeError("the warps of a warpgroup of block {0} do not all "
                         "issue the same wgmma",
                         block);
  }
  return Error::success();
}

static Error runBlock(ThreadBlock &block, MutableArrayRef<Warp> warps) {
  uint64_t threads = volumeOf(block.options.block);
  for (;; block.shared.passBarrier()) {
    uint64_t waiting = 0;
    for (Warp &warp : warps) {
      waiting += warp.runToBarrier();
      if (!block.fault.empty())
        return makeError("{0}", block.fault);
    }
    RB_TRY(checkWarpgroups(warps, block.number));
    if (waiting == 0)
      return Error::success();
    if (waiting < threads)
      return makeError(
          "only {0} of the {1} threads of block {2} reach a barrier", waiting,
          threads, block.number);
  }
}

Error sim::launch(const Module &module, const Function &kernel,
                  const LaunchOptions &options,
                  ArrayRef<const void *> arguments, GlobalMemory &memory) {
  RB_TRY(checkBlockShape(kernel, options));
  if (arguments.size() != kernel.parameters.size())
    return makeError("the kernel takes {0} arguments, not {1}",
                     kernel.parameters.size(), arguments.size());
  LocalMemory parameters(module);
  for (auto [number, value] : llvm::zip_equal(kernel.parameters, arguments))
    parameters.assign(module.variables[number], value);

  auto tables =
      llvm::filter_to_vector<0>(module.variables, [](const Variable &variable) {
        return variable.space == Space::Global;
      });
  for (Variable &table : tables)
    memory.add({"'" + table.name + "'", table.address, table.contents,
                GlobalMemory::Role::Input});
  llvm::scope_exit removeTables([&] {
    for (const Variable &table : tables)
      memory.remove(table.address);
  });
  memory.beginLaunch();

  ThreadBlock block{module, options, memory,
                    SharedMemory(module, kernel, options.dynamicSharedBytes)};
  std::vector<Warp> warps;
  uint64_t threads = volumeOf(options.block);
  for (uint64_t first = 0; first < threads; first += warpSize)
    warps.emplace_back(block, first,
                       std::min<uint64_t>(threads - first, warpSize));
  for (; block.number < volumeOf(options.grid); ++block.number) {
    block.shared.beginBlock();
    for (Warp &warp : warps)
      warp.start(kernel, parameters);
    RB_TRY(runBlock(block, warps));
  }
  return Error::success();
}

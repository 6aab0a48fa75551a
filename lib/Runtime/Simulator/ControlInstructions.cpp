//===- ControlInstructions.cpp --------------------------------------------===//
//
// Branches, calls, barriers and shuffles.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::SmallVector;

/// The variables of a call's `(a, b)`, if that comes next.
static SmallVector<size_t> takeArguments(Decoder &d) {
  SmallVector<size_t> arguments;
  if (!d.lexer.consume("("))
    return arguments;
  while (std::optional<size_t> number =
             d.symbols.findVariable(d.lexer.peek())) {
    if (d.symbols.module.variables[*number].space != Space::Local)
      break;
    arguments.push_back(*number);
    d.lexer.next();
    d.lexer.consume(",");
  }
  d.lexer.expect(")");
  d.lexer.consume(",");
  return arguments;
}

static void copyVariables(Warp &warp, llvm::ArrayRef<size_t> to,
                          llvm::ArrayRef<size_t> from) {
  const std::vector<Variable> &variables = warp.block.module.variables;
  warp.forEachActive([&](unsigned lane) {
    for (auto [target, source] : llvm::zip(to, from))
      warp.locals[lane].copy(variables[target], variables[source]);
  });
}

// A call is two instructions. The second fetches the results.
static Effect decodeCall(Decoder &d) {
  SmallVector<size_t> results = takeArguments(d);
  Module &module = d.symbols.module;
  auto found = module.functions.find(d.lexer.next());
  if (found == module.functions.end() || found->second.isKernel)
    return d.refuse();
  const Function &callee = found->second;
  d.symbols.function->sharedVariables.insert_range(callee.sharedVariables);
  d.lexer.consume(",");
  Effect enter = [&callee, arguments = takeArguments(d)](Warp &warp) {
    copyVariables(warp, callee.parameters, arguments);
    Lanes<uint32_t> back = warp.read<uint32_t>(callee.returnAddress);
    warp.forEachActive([&](unsigned lane) {
      if (back[lane] != 0)
        warp.fail("recursion, which the simulator does not know", lane);
    });
    back.fill(warp.nextInstruction());
    warp.write(callee.returnAddress, back);
    warp.jump(warp.active, warp.block.module.labels[callee.entry]);
  };
  const Instruction &call = d.instruction;
  module.code.push_back({std::move(enter), call.guard, call.isGuardNegated,
                         false, call.name, call.line});
  return [&callee, results](Warp &warp) {
    copyVariables(warp, results, callee.results);
  };
}

static Effect returnTo(Register address) {
  return [address](Warp &warp) {
    Lanes<uint32_t> targets = warp.read<uint32_t>(address);
    warp.write(address, Lanes<uint32_t>{});
    warp.forEachActive(
        [&](unsigned lane) { warp.jump(Mask(1) << lane, targets[lane]); });
  };
}

static Effect decodeBarrier(Decoder &d) {
  d.take("cta");
  d.require({"sync"});
  if (d.opcode == "barrier")
    d.require({"aligned"});
  if (d.immediate() != 0)
    return d.refuse();
  d.instruction.isCollective = true;
  return [](Warp &warp) { warp.waitAtBarrier(); };
}

enum class Shuffle { Up, Down, Butterfly, Index };

/// The lane that `lane` reads, unless that is outside its segment.
static std::optional<unsigned> findPartner(Shuffle mode, int lane, int operand,
                                           uint32_t bounds) {
  int segment = int(bounds >> 8 & 31), first = lane & segment,
      limit = first | (int(bounds & 31) & ~segment);
  int partner = std::array{lane - operand, lane + operand, lane ^ operand,
                           first | (operand & ~segment)}[size_t(mode)];
  bool isInside = mode == Shuffle::Up ? partner >= limit : partner <= limit;
  return isInside ? std::optional<unsigned>(partner) : std::nullopt;
}

static Effect decodeShuffle(Decoder &d) {
  d.require({"sync", "b32"});
  std::optional<size_t> mode = d.takeAny({"up", "down", "bfly", "idx"});
  if (!mode)
    return d.refuse();
  d.instruction.isCollective = true;
  Register result = d.result(b32);
  std::optional<Register> isInside = d.secondResult();
  std::array sources{d.source(b32), d.source(b32), d.source(b32),
                     d.source(b32)};
  return [=](Warp &warp) {
    auto read = [&](size_t index) {
      return warp.read<uint32_t>(sources[index]);
    };
    Lanes<uint32_t> values = read(0), operands = read(1), bounds = read(2),
                    members = read(3), taken{}, inside{};
    warp.forEachActive([&](unsigned lane) {
      std::optional<unsigned> partner = findPartner(
          Shuffle(*mode), int(lane), int(operands[lane] & 31), bounds[lane]);
      Mask involved = Mask(1) << lane | Mask(1) << partner.value_or(lane);
      if (warp.requireLanes((members[lane] & warp.liveLanes()) | involved) &&
          (involved & ~members[lane]) != 0)
        warp.fail("a shuffle with a lane outside its mask", lane);
      taken[lane] = values[partner.value_or(lane)];
      inside[lane] = partner ? 1 : 0;
    });
    warp.write(result, taken);
    if (isInside)
      warp.write(*isInside, inside);
  };
}

Effect sim::decodeControl(Decoder &d) {
  if (d.opcode == "bra" || d.opcode == "call" || d.opcode == "ret")
    d.take("uni");
  if (d.opcode == "bra")
    return [label = d.symbols.label(d.lexer.next())](Warp &warp) {
      warp.jump(warp.active, warp.block.module.labels[label]);
    };
  if (d.opcode == "call")
    return decodeCall(d);
  if (d.opcode == "ret" && !d.symbols.function->isKernel)
    return returnTo(d.symbols.function->returnAddress);
  if (d.opcode == "ret" || d.opcode == "exit")
    return [](Warp &warp) { warp.exit(); };
  if (d.opcode == "trap")
    return
        [](Warp &warp) { warp.fail("a trap", llvm::countr_zero(warp.active)); };
  if (d.opcode == "bar" || d.opcode == "barrier")
    return decodeBarrier(d);
  return d.opcode == "shfl" ? decodeShuffle(d) : nullptr;
}

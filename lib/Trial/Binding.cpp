#include "Binding.h"

#include "Marshal.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

namespace {
/// What is left of the arguments, or of the results, of the compiled function.
struct Unmatched {
  bool consume(const Port &port, bool isBare) {
    if (ports && (ports->empty() || !port.fits(ports->consume_front())))
      return false;
    return consumeSlots(slots, port, isBare);
  }

  ArrayRef<Slot> slots;
  std::optional<ArrayRef<Port>> ports;
};
} // namespace

static void bindResults(const Signature &original, const Binding &binding,
                        Unmatched arguments, Unmatched results,
                        SmallVector<Binding> &found, int &triesLeft) {
  using Kind = Binding::Result::Kind;
  if (triesLeft-- <= 0)
    return;
  if (binding.results.size() == original.results.size()) {
    if (arguments.slots.empty() && results.slots.empty())
      found.push_back(binding);
    return;
  }
  const Port &port = original.results[binding.results.size()];
  auto goOn = [&](Binding::Result result, Unmatched argumentsLeft,
                  Unmatched resultsLeft) {
    Binding longer = binding;
    longer.results.push_back(result);
    bindResults(original, longer, argumentsLeft, resultsLeft, found, triesLeft);
  };
  if (Unmatched rest = results; rest.consume(port, binding.isBare))
    goOn({Kind::Returned}, arguments, rest);
  if (!port.isBuffer())
    return;
  if (Unmatched rest = arguments; rest.consume(port, binding.isBare))
    goOn({Kind::OutParameter}, rest, results);
  for (auto [number, argument] : llvm::enumerate(original.arguments))
    if (argument.fits(port))
      goOn({Kind::InArgument, unsigned(number)}, arguments, results);
}

SmallVector<Binding> trial::findBindings(const Signature &original,
                                         const Frame &frame,
                                         const Signature *declared) {
  SmallVector<Binding> found;
  for (bool isBare : {false, true}) {
    Unmatched arguments{frame.arguments}, results{frame.results};
    if (declared) {
      arguments.ports = declared->arguments;
      results.ports = declared->results;
    }
    int triesLeft = 100'000;
    if (llvm::all_of(original.arguments, [&](const Port &port) {
          return arguments.consume(port, isBare);
        }))
      bindResults(original, {isBare}, arguments, results, found, triesLeft);
    // If every result is simply returned, that binding is found first, and is
    // the only one needed.
    bool isPlain =
        !found.empty() &&
        llvm::all_of(found.front().results, [](Binding::Result result) {
          return result.kind == Binding::Result::Kind::Returned;
        });
    if (isPlain)
      found.truncate(1);
    // If the search was cut short, the right binding might be missing, so give
    // none.
    else if (triesLeft <= 0)
      found.clear();
    if (!found.empty())
      break;
  }
  return found;
}

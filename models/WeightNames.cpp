#include "WeightNames.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;

/// For each prefix, how many of `model`'s weights `stored` has under it.
static std::map<StringRef, int64_t>
countByPrefix(ArrayRef<std::string> stored, ModuleOp model, Naming naming) {
  llvm::StringSet<> wanted;
  model.walk(
      [&](uop::ParamOp param) { wanted.insert(naming(param.getName())[0]); });
  std::map<StringRef, int64_t> counts;
  for (StringRef name : stored)
    for (StringRef rest = name; !rest.empty(); rest = rest.split('.').second)
      if (wanted.contains(rest))
        ++counts[name.drop_back(rest.size())];
  return counts;
}

Expected<WeightNames> WeightNames::match(const Checkpoint &checkpoint,
                                         ModuleOp model,
                                         ArrayRef<Naming> namings) {
  std::vector<std::string> stored = checkpoint.names();
  WeightNames best(checkpoint, namings.front(), "");
  int64_t most = 0;
  std::optional<StringRef> rival;
  for (Naming naming : namings) {
    for (auto [prefix, count] : countByPrefix(stored, model, naming)) {
      if (count > most) {
        best = {checkpoint, naming, prefix};
        most = count;
        rival.reset();
      } else if (count == most && naming == best.chosen) {
        rival = prefix;
      }
    }
  }
  // A few names, such as `conv1.weight`, occur in many layers of any network.
  int64_t weights = 0;
  model.walk([&](uop::ParamOp) { ++weights; });
  if (rival && !best.prefix.empty() && 2 * most > weights)
    return makeError("{0}: it has the model twice, under '{1}' and '{2}'; save "
                     "one of them alone",
                     checkpoint.path(), best.prefix, *rival);
  return best;
}

std::vector<std::string> WeightNames::partsOf(StringRef own) const {
  StringRef inner = prefix;
  StringRef outer = inner.take_front(inner.rtrim('.').rfind('.') + 1);
  std::vector<std::string> parts = chosen(own);
  for (std::string &part : parts) {
    StringRef name = part;
    bool isHead = name.consume_front(besidePrefix);
    part = ((isHead ? outer : inner) + name).str();
    // Checkpoints that came from TensorFlow keep its names for these two.
    auto [layer, kind] = StringRef(part).rsplit('.');
    std::string older = (layer + (kind == "weight" ? ".gamma" : ".beta")).str();
    if (layer.ends_with("LayerNorm") && !checkpoint->contains(part) &&
        checkpoint->contains(older))
      part = older;
  }
  return parts;
}

bool WeightNames::has(StringRef own) const {
  return checkpoint->contains(partsOf(own).front());
}

bool WeightNames::has(StringRef own, ArrayRef<int64_t> shape) const {
  return !errorToBool(checkpoint->check(
      StoredWeight{partsOf(own), {DType::F32, llvm::to_vector<4>(shape)}}));
}

StringRef WeightNames::outerLayerOf(StringRef tensor) const {
  return tensor.take_front(
      tensor.find('.', tensor.starts_with(prefix) ? prefix.size() : 0));
}

/// Whether inference does without `tensor`, or computes it.
static bool isBookkeeping(StringRef tensor) {
  constexpr std::array endings{".num_batches_tracked", ".position_ids",
                               ".token_type_ids",      ".mask_token",
                               ".attn.bias",           ".attn.masked_bias",
                               "rotary_emb.inv_freq"};
  return llvm::any_of(
      endings, [&](StringRef ending) { return tensor.ends_with(ending); });
}

Expected<PretrainedModel> WeightNames::bind(OwningOpRef<ModuleOp> module,
                                            StringRef name) const {
  PretrainedModel model{std::move(module)};
  std::vector<StoredWeight> weights;
  llvm::StringSet<> used, layers;
  model.module->walk([&](uop::ParamOp param) {
    std::vector<std::string> parts = partsOf(param.getName());
    used.insert_range(parts);
    layers.insert(outerLayerOf(parts.front()));
    model.sources[param.getName().str()] = parts;
    weights.push_back({std::move(parts), specOf(param.getType())});
  });
  RB_TRY(checkpoint->check(weights));

  for (const std::string &tensor : checkpoint->names()) {
    if (used.contains(tensor) || isBookkeeping(tensor))
      continue;
    StringRef layer = outerLayerOf(tensor);
    // ResNet34 has every tensor of ResNet18, and in the same shape.
    if (layers.contains(layer))
      return makeError("{0}: it is of a deeper or different model: {1} has no "
                       "place for its tensor '{2}'",
                       checkpoint->path(), name, tensor);
    if (model.unused.empty() || model.unused.back() != layer)
      model.unused.push_back(layer.str());
  }
  return model;
}

"""Checkpoints of BERT, GPT-2 and ViT, with the names and shapes that their publishers use."""

import math

import numpy as np
from weights import affine, configure, save_views

W = 768


def under(prefix, shapes):
    return {prefix + name: shape for name, shape in shapes.items()}


def bert(vocabulary):
    shapes = affine("embeddings.LayerNorm", W) | {"embeddings.position_ids": (1, 512)}
    for table, rows in (("word", vocabulary), ("position", 512), ("token_type", 2)):
        shapes[f"embeddings.{table}_embeddings.weight"] = (rows, W)
    block = affine("intermediate.dense", 4 * W, W) | affine("output.dense", W, 4 * W)
    block |= affine("output.LayerNorm", W) | affine("attention.output.LayerNorm", W)
    for part in ("self.query", "self.key", "self.value", "output.dense"):
        block |= affine(f"attention.{part}", W, W)
    for i in range(12):
        shapes |= under(f"encoder.layer.{i}.", block)
    return shapes


older = {
    name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): shape
    for name, shape in (bert(30522) | affine("pooler.dense", W, W)).items()
}
save_views("bert", under("bert.", older) | affine("cls.seq_relationship", 2, W))
save_views("tagger", under("bert.", bert(100)) | affine("classifier", 9, W))
configure("tagger", model_type="bert", vocab_size=100, layer_norm_eps=0.5)
for folder, config in {
    "roberta": {"model_type": "roberta"},
    "heads": {"num_attention_heads": 6},
    "relu": {"hidden_act": "relu"},
    "causal": {"is_decoder": True},
}.items():
    save_views(folder, older)
    configure(folder, **{"model_type": "bert"} | config)
np.save("ids.npy", np.arange(86, 101, dtype=np.int32).reshape(3, 5))
np.save("long.npy", np.zeros((1, 513), np.int64))
np.save("ones.npy", np.ones((3, 5), np.int64))
np.save("flat.npy", np.zeros(5, np.int64))

gpt2 = {"wte.weight": (50257, W), "wpe.weight": (1024, W)} | affine("ln_f", W)
block = affine("ln_1", W) | affine("ln_2", W) | {"attn.bias": (1, 1, 1024, 1024)}
for name, rows, columns in (
    ("attn.c_attn", W, 3 * W),
    ("attn.c_proj", W, W),
    ("mlp.c_fc", W, 4 * W),
    ("mlp.c_proj", 4 * W, W),
):
    block |= {f"{name}.weight": (rows, columns), f"{name}.bias": (columns,)}
for i in range(12):
    gpt2 |= under(f"h.{i}.", block)
save_views("gpt2", gpt2)
save_views("untied", under("transformer.", gpt2) | {"lm_head.weight": (50257, W)})
save_views("unscaled", gpt2)
configure("unscaled", model_type="gpt2", scale_attn_weights=False)

# A row has a layer's name in each layout, and then the shape of its weight.
LAYOUTS = ("torchvision", "timm", "vit", "modules")
TOP = [
    ("conv_proj", "patch_embed.proj", *["vit.embeddings.patch_embeddings.projection"] * 2),
    ("encoder.ln", "norm", "vit.layernorm", "vit.layernorm"),
    ("heads.head", "head", "classifier", "classifier"),
]
BLOCKS = ("encoder.layers.encoder_layer_", "blocks.", "vit.encoder.layer.", "vit.layers.")
BLOCK = {
    ("ln_1", "norm1", "layernorm_before", "layernorm_before"): (W,),
    ("ln_2", "norm2", "layernorm_after", "layernorm_after"): (W,),
    ("self_attention.out_proj", "attn.proj", "attention.output.dense", "attention.o_proj"): (W, W),
    ("mlp.0", "mlp.fc1", "intermediate.dense", "mlp.fc1"): (4 * W, W),
    ("mlp.3", "mlp.fc2", "output.dense", "mlp.fc2"): (W, 4 * W),
}
JOINED = (
    ["self_attention.in_proj_"],
    ["attn.qkv."],
    [f"attention.attention.{part}." for part in ("query", "key", "value")],
    [f"attention.{part}_proj." for part in "qkv"],
)
TOKEN = ("class_token", "cls_token", *["vit.embeddings.cls_token"] * 2)
PLACES = ("encoder.pos_embedding", "pos_embed", *["vit.embeddings.position_embeddings"] * 2)


def vit(layout):
    """The parts and the whole shape of each weight, in the same order for every layout."""
    yield [TOKEN[layout]], (1, 1, W)
    yield [PLACES[layout]], (1, 197, W)
    layers = {
        row[layout]: shape
        for row, shape in zip(TOP, [(W, 3, 16, 16), (W,), (1000, W)], strict=True)
    }
    for i in range(12):
        block = f"{BLOCKS[layout]}{i}."
        layers |= {block + row[layout]: shape for row, shape in BLOCK.items()}
        yield [f"{block}{part}weight" for part in JOINED[layout]], (3 * W, W)
        yield [f"{block}{part}bias" for part in JOINED[layout]], (3 * W,)
    for layer, shape in layers.items():
        yield from (([name], whole) for name, whole in affine(layer, *shape).items())


rng = np.random.default_rng(0)
np.save("image.npy", rng.standard_normal((1, 3, 224, 224), np.float32))
pool = rng.uniform(-0.2, 0.2, 5 * W * W).astype("<f4").tobytes()
for layout, folder in enumerate(LAYOUTS):
    shapes, starts = {}, {}
    for number, (parts, shape) in enumerate(vit(layout)):
        for place, part in enumerate(parts):
            shapes[part] = (shape[0] // len(parts), *shape[1:])
            starts[part] = 1009 * number + place * math.prod(shapes[part])
    save_views(folder, shapes, starts, pool)
configure("modules", model_type="vit", layer_norm_eps=1e-6)

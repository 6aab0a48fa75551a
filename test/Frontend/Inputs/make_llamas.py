"""Two small Llamas, and what NumPy makes of a whole text at once under a causal mask."""

import shutil

import numpy as np
from weights import coarse, configure, save_shards

VOCABULARY, WIDTH, HIDDEN, DEPTH, HEADS, BATCH, LENGTH = 50, 24, 40, 2, 6, 2, 3
rng = np.random.default_rng(0)
tokens = rng.integers(VOCABULARY, size=(BATCH, LENGTH), dtype=np.int32)
for step in range(LENGTH):
    np.save(f"token{step}.npy", tokens[:, step : step + 1])


def make(folder, key_heads, head_width, base, epsilon, tied):
    weights = {}

    def weight(name, *shape):
        weights[f"{name}.weight"] = coarse(rng, shape, -1, 1)
        return weights[f"{name}.weight"].astype(np.float64)

    def linear(name, x, features):
        return x @ weight(name, features, x.shape[-1]).T

    def norm(name, x):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * weight(name, WIDTH)

    def by_head(name, x, heads):
        y = linear(name, x, heads * head_width)
        return y.reshape(BATCH, LENGTH, heads, head_width).transpose(0, 2, 1, 3)

    def rotate(x):
        angles = np.outer(range(LENGTH), base ** -(np.arange(0, head_width, 2) / head_width))
        real, imaginary = np.split(x, 2, -1)
        turned = (real + 1j * imaginary) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], -1)

    table = weight("model.embed_tokens", VOCABULARY, WIDTH)
    x = table[tokens]
    for i in range(DEPTH):
        block = f"model.layers.{i}"
        y = norm(f"{block}.input_layernorm", x)
        q = rotate(by_head(f"{block}.self_attn.q_proj", y, HEADS))
        k = rotate(by_head(f"{block}.self_attn.k_proj", y, key_heads))
        v = by_head(f"{block}.self_attn.v_proj", y, key_heads)
        np.save(f"{folder}-keys.npy", k)
        k, v = (t.repeat(HEADS // key_heads, 1) for t in (k, v))
        scores = np.tril(np.exp(q @ k.swapaxes(2, 3) / np.sqrt(head_width)))
        y = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(1, 2).reshape(BATCH, LENGTH, -1)
        x = x + linear(f"{block}.self_attn.o_proj", y, WIDTH)
        y = norm(f"{block}.post_attention_layernorm", x)
        gate, up = (linear(f"{block}.mlp.{part}_proj", y, HIDDEN) for part in ("gate", "up"))
        x = x + linear(f"{block}.mlp.down_proj", gate / (1 + np.exp(-gate)) * up, WIDTH)
    x = norm("model.norm", x)
    logits = x @ table.T if tied else linear("lm_head", x, VOCABULARY)
    for step in range(LENGTH):
        np.save(f"{folder}-logits{step}.npy", logits[:, step : step + 1])
    save_shards(folder, weights, 2, "BF16")


SIZES = {
    "model_type": "llama",
    "vocab_size": VOCABULARY,
    "hidden_size": WIDTH,
    "intermediate_size": HIDDEN,
    "num_hidden_layers": DEPTH,
    "num_attention_heads": HEADS,
}
make("grouped", 2, 8, 50.0, 0.1, True)
GROUPED = SIZES | {"num_key_value_heads": 2, "head_dim": 8, "tie_word_embeddings": True}
configure("grouped", **GROUPED, rms_norm_eps=0.1, rope_parameters={"rope_theta": 50})
make("plain", HEADS, 4, 10000.0, 1e-6, False)
configure("plain", **SIZES, rope_scaling=None)

for folder, config in {
    "scaled": {"rope_scaling": {"rope_type": "llama3"}},
    "uneven": {"num_key_value_heads": 4},
    "headless": {"tie_word_embeddings": False},
    "shallow": {"num_hidden_layers": 1},
}.items():
    shutil.copytree("grouped", folder)
    configure(folder, **GROUPED | config)

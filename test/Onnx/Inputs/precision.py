"""The functions of one float, over each type's whole range, against NumPy's long doubles."""

import numpy as np

from models import Graph, run_ours

np.seterr(all="ignore")
rng = np.random.default_rng(0)


def softplus(x):
    return np.logaddexp(x, 0)


def elu(x):
    return np.where(x < 0, np.expm1(x), x)


def power(exponent):
    # NumPy takes a root for a lone exponent of a half, which differs at -0 and -inf.
    return "Pow", lambda x: np.power(x, np.full_like(x, exponent)), 4, exponent


# The op, its function, the units in the last place that it may be off, and any second input.
FUNCTIONS = [
    ("Round", np.rint, 0),
    ("Ceil", np.ceil, 0),
    ("Expm1", np.expm1, 4),
    ("Log1p", np.log1p, 4),
    ("Tan", np.tan, 4),
    ("Asin", np.arcsin, 4),
    ("Acos", np.arccos, 4),
    ("Atan", np.arctan, 4),
    ("Sinh", np.sinh, 4),
    ("Cosh", np.cosh, 4),
    ("Asinh", np.arcsinh, 4),
    ("Acosh", np.arccosh, 4),
    ("Atanh", np.arctanh, 4),
    ("Elu", elu, 4),
    ("Celu", elu, 4),
    ("Softplus", softplus, 4),
    ("Mish", lambda x: x * np.tanh(softplus(x)), 6),
    ("Sigmoid", lambda x: 1 / (1 + np.exp(-x)), 4),
    ("HardSwish", lambda x: x * np.clip((x + 3) / 6, 0, 1), 4),
    *map(power, (-2, -1, -0.5, 0.5, 3, 4)),
]


def arguments(limits):
    """Every scale, more densely near 1, and the places where a result is about to overflow."""
    exponents = rng.uniform(limits.minexp - limits.nmant, limits.maxexp, 3000)
    near_one = 1 + rng.uniform(-1, 1, 1000) * 2 ** rng.uniform(-limits.nmant, 0, 1000)
    top = np.log(float(limits.max)) + rng.uniform(-1, 1, 200)
    special = [0, 0.5, 1, 1.5, 2.5, limits.smallest_subnormal, limits.max, np.inf, np.nan]
    sizes = np.concatenate([2**exponents, rng.exponential(4, 3000), near_one, top, special])
    return np.concatenate([sizes, -sizes]).astype(limits.dtype)


for dtype in (np.float16, np.float32, np.float64):
    g, limits = Graph(opset=29), np.finfo(dtype)
    x = arguments(limits)
    name = g.input(x)
    g.outputs = [g.op(kind, name, *map(dtype, more)) for kind, _, _, *more in FUNCTIONS]
    g.save("model.onnx")
    outputs = run_ours("model.onnx", g.feeds, "--device", "cpu")
    for (kind, function, allowed, *more), ours in zip(FUNCTIONS, outputs, strict=True):
        exact = function(x.astype(np.longdouble))
        rounded = exact.astype(dtype)
        unit = np.spacing(np.minimum(np.abs(rounded), np.nextafter(limits.max, dtype(0))))
        errors = np.nan_to_num(np.abs(ours - exact) / unit, nan=np.inf)
        is_same = (ours == rounded) | (np.isnan(ours) & np.isnan(rounded))
        errors[is_same] = 0
        errors[is_same & (x == 0) & (np.signbit(ours) != np.signbit(rounded)) & (ours == 0)] = (
            np.inf
        )
        # These two take the exponential of x, which is subnormal or 0 a little before they are.
        if kind in ("Sigmoid", "Mish") and dtype != np.float16:
            errors[(x < np.log(limits.tiny)) & (np.abs(ours - exact) < limits.tiny)] = 0
        worst = errors.argmax()
        # An f16 is an f32 that was rounded once more.
        allowed = min(allowed, 0.51) if dtype == np.float16 else allowed
        print(f"{dtype.__name__} {kind}{more or ''}: {errors[worst]:.2f} at {x[worst]}")
        assert errors[worst] <= allowed, f"{ours[worst]} should be {rounded[worst]}"

"""The rows of the table, in order. A workload names its rows, in benchmarks/workloads."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    title: str
    target: float
    weight: float = 1  # in the overall mean; the variants of one kind of work share a weight of 1
    yardstick: str | None = None  # the peer that the target refers to, if not the fastest
    fastest: bool = False  # whether isokern runs on IK_ENGINE_FASTEST, and not on its default
    repeats: int = 1  # isokern's calls in one loop in C, for work that ctypes would swamp


ROWS = {
    "arithmetic": Row("add, mul, compare, max, argmax", 1),
    "call": Row("add of 8 elements, called from C", 10, weight=0, repeats=1000),
    "broadcast": Row("broadcast over short rows", 3),
    "where": Row("where, random mask", 4),
    "narrow": Row("bf16 and f16 arithmetic; casts to bf16, f16, f8", 1.2),
    "exp": Row("exp", 1.5),
    "sigmoid": Row("sigmoid, silu", 1.2),
    "softmax": Row("softmax", 1),
    "layer-norm": Row("layer_norm", 1),
    "gelu": Row("gelu", 1),
    "tanh": Row("tanh", 1),
    "pow": Row("pow; f64 tanh and erf", 1),
    "erf": Row("erf, gelu_tanh", 3),
    "sleef": Row("log, log1p, expm1, sin, cos (against bare SLEEF)", 0.9, yardstick="SLEEF"),
    "sum": Row("sum", 0.85),
    "axis-sum": Row("column sums; sums of short rows", 1.5),
    "cumsum-one": Row("cumsum of one long lane", 1, 1 / 2),
    "cumsum-many": Row("cumsum of many lanes", 3, 1 / 2),
    "transpose": Row("transposes and permutations", 2.5),
    "indexing": Row("gather, index_select, scatter_add, concatenate", 1),
    "sort-one": Row("stable sort and argsort of 2^20", 5, 1 / 2),
    "sort-many": Row("stable sort and argsort of rows of 100", 2, 1 / 2),
    "sort-default": Row("sort of 700,001, against unstable sorts too", 1),
    "random": Row("uniform, normal", 3),
    "matmul": Row("matmul, fastest engine: f32, f64, bf16", 0.97, fastest=True),
    "matmul-reproducible": Row("matmul, reproducible: f32, f64", 0.95),
    "matvec": Row("matrix-vector", 0.95, 1 / 3, fastest=True),
    "matvec-reproducible": Row("matrix-vector, reproducible: 4096 x 4096", 0.9, 1 / 3),
    "matvec-reproducible-cached": Row("matrix-vector, reproducible: in cache", 0.7, 1 / 3),
    "matmul-other": Row("many tiny matmuls; f16 and integer matmul", 3, fastest=True),
    "linear-few": Row("f32 linear layer, packed, 1 to 16 rows", 1),
    "linear-many": Row("f32 linear layer, packed, 128 rows and more", 1),
    "linear-narrow": Row("f16 and bf16 linear layer, one row", 1),
    "linear-bf16": Row("bf16 linear layer, 200 rows", 1),
    "linear-i8": Row("i8 linear layer into i32, 200 rows", 1),
    "quantized-rows": Row(
        "quantized matmul of 5 to 16 rows (against isokern, 4 rows a call)",
        1,
        weight=0,
        yardstick="isokern by fours",
    ),
    "quantized-nk": Row("4-bit and 8-bit quantized matrix-vector, weights [n, k]", 10, 1 / 2),
    "quantized-kn": Row("4-bit and 8-bit quantized matrix-vector, weights [k, n]", 10, 1 / 2),
    "attention-prefill": Row("attention: causal prefill", 2),
    "attention-encoder": Row("attention: encoder", 1.2),
    "attention-decode": Row("attention: decode", 1),
    "ggml-short": Row("GGML product, 8 rows and more: blocks of 32", 2, weight=0, yardstick="ggml"),
    "ggml-long": Row(
        "GGML product, 8 rows and more: blocks of 256", 1.4, weight=0, yardstick="ggml"
    ),
    "ggml-one": Row("GGML product, one row, from memory", 1, weight=0, yardstick="ggml"),
    "conv": Row("conv, fastest engine: ResNet-18, depthwise, transposed", 1, 1 / 2, fastest=True),
    "conv-reproducible": Row("conv, reproducible", 0.8, 1 / 2),
    "conv-3x3": Row("conv, packed, channels-last: 3 x 3", 1, 1 / 4),
    "conv-stem": Row("conv, packed, channels-last: 7 x 7 stem", 1, 1 / 4),
    "conv-1x1": Row("conv, packed, channels-last: 1 x 1", 1, 1 / 4),
    "conv-depthwise": Row("conv, packed, channels-last: depthwise", 1, 1 / 4),
    "pool": Row("pooling and upsampling in NCHW", 2),
    "cliffs": Row("cliffs: awkward shapes, layouts and values", 0.5, weight=0),
}

"""The rows of the table, in order. A workload names its rows, in benchmarks/workloads."""

from dataclasses import dataclass

FMA, MEMCPY, READING = "the FMA peak", "memcpy", "read bandwidth"


@dataclass(frozen=True)
class Row:
    title: str
    target: float
    limit: str | None = None  # of one core, if the work is bound by one
    # Whether it is in the overall mean. A row is not if its peers are weak, or if another row has
    # the same work.
    counts: bool = True
    yardstick: str | None = None  # the peer that the target refers to, if not the fastest
    fastest: bool = False  # whether isokern runs on IK_ENGINE_FASTEST, and not on its default
    repeats: int = 1  # isokern's calls in one loop in C, for work that ctypes would swamp


ROWS = {
    "linear-few": Row("f32 linear layer, packed, 1 to 16 rows", 1),
    "linear-many": Row("f32 linear layer, packed, 128 rows and more", 1, FMA),
    "linear-narrow": Row("f16 and bf16 linear layer, one row", 1),
    "linear-bf16": Row("bf16 linear layer, 200 rows", 1),
    "ggml-short": Row("GGML product, 8 rows and more: blocks of 32", 2, yardstick="ggml"),
    "ggml-long": Row("GGML product, 8 rows and more: blocks of 256", 1.4, yardstick="ggml"),
    "ggml-one": Row("GGML product, one row, from memory", 1, READING, yardstick="ggml"),
    "matmul-reproducible": Row("matmul: f32, f64", 0.95),
    "matvec-reproducible": Row("matrix-vector, 4096 x 4096", 0.9, READING),
    "matvec-reproducible-cached": Row("matrix-vector, in cache", 0.7),
    "attention-prefill": Row("attention: causal prefill", 2, FMA),
    "attention-encoder": Row("attention: encoder", 1.2, FMA),
    "attention-decode": Row("attention: decode", 1),
    "conv-3x3": Row("convolution, packed, channels-last: 3 x 3", 1, FMA),
    "conv-stem": Row("convolution, packed, channels-last: 7 x 7", 1, FMA),
    "conv-1x1": Row("convolution, packed, channels-last: 1 x 1", 1, FMA),
    "conv-depthwise": Row("convolution, packed, channels-last: depthwise", 1),
    "conv-reproducible": Row("convolution, unpacked", 0.8),
    "softmax": Row("softmax", 1),
    "layer-norm": Row("layer_norm", 1),
    "gelu": Row("gelu", 1),
    "tanh": Row("tanh", 1),
    "sigmoid": Row("sigmoid, silu", 1.2),
    "exp": Row("exp", 1.5),
    "pow": Row("pow; f64 tanh and erf", 1),
    "sleef": Row("log, log1p, expm1, sin, cos", 0.9, yardstick="SLEEF"),
    "arithmetic": Row("add, mul, compare, max, argmax", 1, MEMCPY),
    "narrow": Row("bf16 and f16 arithmetic; casts to bf16, f16, f8", 1.2),
    "sum": Row("sum", 0.85, READING),
    "axis-sum": Row("column sums", 1.5, READING),
    "transpose": Row("transposes and permutations", 2.5, MEMCPY),
    "indexing": Row("gather, index_select, scatter_add, concatenate", 1),
    "sort-default": Row("sort of 700,001", 1),
    # The peers have no tuned kernel for these, on some CPUs or on all.
    "linear-i8": Row("i8 linear layer into i32, 200 rows", 1, counts=False),
    "attention-decode-f16": Row("attention: decode in f16", 1, counts=False),
    "quantized-nk": Row("affine quantized matrix-vector, weights [n, k]", 10, counts=False),
    "quantized-kn": Row("affine quantized matrix-vector, weights [k, n]", 10, counts=False),
    "matmul-other": Row("many tiny matmuls; f16 and integer matmul", 3, counts=False, fastest=True),
    "erf": Row("erf, gelu_tanh", 3, counts=False),
    "broadcast": Row("broadcast over short rows", 3, counts=False),
    "where": Row("where, random mask", 4, counts=False),
    "cumsum-one": Row("cumsum of one long lane", 1, counts=False),
    "cumsum-many": Row("cumsum of many lanes", 3, counts=False),
    "sort-one": Row("stable sort and argsort of 2^20", 5, counts=False),
    "sort-many": Row("stable sort and argsort of rows of 100", 2, counts=False),
    "random": Row("uniform, normal", 3, counts=False),
    "pool": Row("pooling and upsampling in NCHW", 2, counts=False),
    "call": Row("add of 8 elements, called from C", 10, counts=False, repeats=1000),
    # These measure other rows' work in another way.
    "matmul": Row("matmul, fastest engine", 0.97, counts=False, fastest=True),
    "matvec": Row("matrix-vector, fastest engine", 0.95, counts=False, fastest=True),
    "conv": Row("convolution, fastest engine", 1, counts=False, fastest=True),
    "quantized-rows": Row(
        "affine quantized matmul, 5 to 16 rows", 1, counts=False, yardstick="isokern by fours"
    ),
    "cliffs": Row("awkward shapes, layouts and values", 0.5, counts=False),
}

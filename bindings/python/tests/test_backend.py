"""isokern.torch.backend gives PyTorch's results, and accounts for every op."""

import isokern as ik
import pytest
import torch
from torch import nn

torch.manual_seed(0)
X, IMAGES, HEADS = torch.randn(4, 6), torch.randn(2, 8, 12, 12), torch.randn(3, 2, 4, 5, 8)
INDEX, MASK = torch.tensor([[1, 0], [3, 3]]), torch.ones(5, 5).tril(-1).bool()

EXPRESSIONS = [
    "X.exp() + X.abs().log() * X.sin() - X.cos() / X.tanh() - X.erf() + X.sigmoid() + X.neg()",
    "X.floor() + X.round() + X.sign() + X.reciprocal() + X.abs().rsqrt() + X.relu()",
    "(1 - X, X.add(X, alpha=2), X**2, X**3, 2**X, X.remainder(0.7), X.maximum(-X), X.max(-X))",
    "(INDEX / 2, INDEX * 0.5, INDEX**2, INDEX.exp(), INDEX + X[:2, :2].double(), INDEX == 1.0)",
    "(X.bfloat16() * 1.001, X.half() + X, X.to(torch.int32), X.T.contiguous(), X.T.reshape(-1))",
    "((X > 0) & (X <= 1) | ~(X != 2), X.logical_not(), X.logical_xor(X), X.isnan())",
    "(INDEX & (INDEX > 0), (INDEX - 2) & (INDEX < 3))",
    "(X.clamp(-1, 1), X.clamp(min=0), X.clamp_max(0), F.relu6(X), F.elu(X))",
    "(F.leaky_relu(X), F.gelu(X), F.gelu(X, approximate='tanh'))",
    "(X.where(X > 0, 2.0), X.T.masked_fill(X.T > 0, -torch.inf), X.tril(), X.triu(1))",
    "X.clone().add_(1).mul_(X).relu_().masked_fill_(X > 1, 3).clamp_(0, 2).div_(2)",
    "(torch.zeros(2), torch.ones_like(INDEX), X.new_full((2,), 3), torch.full((2,), True))",
    "(torch.arange(5), torch.arange(1, 2, 0.25), torch.arange(9, 0, -2), torch.tensor([1, 2]))",
    "(torch.cat([X, X.int(), torch.empty(0)], 1), torch.stack([X, X], -1), X.repeat(2, 1, 3))",
    "(X.flip(0), F.pad(X, (1, 2, 0, 3), value=5), X[INDEX], X[:, -INDEX], X[INDEX, INDEX.T])",
    "(F.embedding(INDEX, X), X.gather(1, INDEX))",
    "(X.scatter(1, INDEX, 7), X.scatter_add(0, INDEX, X))",
    "(X.index_select(0, INDEX[0]), X.index_add(0, INDEX[1], X[:2]), torch.isin(INDEX, INDEX[0]))",
    "(X.sum(), X.mean((0, 1), True), X.prod(1), (X > 0).sum(0), X.amax(1), X.min(), *X.max(1))",
    "(X.argmax(), X.argmin(0), X.any(), X.all(1), X.cumsum(1), X.logsumexp(0), X.softmax(0))",
    "(*X.sort(0), *INDEX.sort(descending=True, stable=True), *X.topk(2), X.log_softmax(1))",
    "(X @ X.T, X[0] @ X.T, X.T.addmm(X.T, X[:, :4], beta=2), F.linear(HEADS, IMAGES[0, 0, :, :8]))",
    "(F.layer_norm(IMAGES, (12, 12), IMAGES[0, 0]), F.rms_norm(X, (6,), X[0]))",
    "(F.group_norm(IMAGES, 2, HEADS[0, 0, 0, 0]), F.adaptive_avg_pool2d(IMAGES, (3, 4)))",
    "(F.avg_pool2d(IMAGES, 3, 2, 1), F.max_pool2d(IMAGES, 2))",
    "(F.interpolate(IMAGES, scale_factor=2), F.interpolate(IMAGES, (5, 17), mode='bilinear'))",
    "F.interpolate(IMAGES, scale_factor=1.7, mode='bilinear')",
    "F.scaled_dot_product_attention(*HEADS, is_causal=True)",
    "F.scaled_dot_product_attention(*HEADS, MASK, scale=0.5)",
    "F.scaled_dot_product_attention(HEADS[0], *HEADS[1:, :, :2], enable_gqa=True)",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_ops(expression):
    expected = eval(expression, globals(), {"F": nn.functional})
    with ik.torch.backend(strict=True) as report:
        actual = eval(expression, globals(), {"F": nn.functional})
    assert report.routed
    torch.testing.assert_close(actual, expected)


def convolutional():
    norm = nn.BatchNorm2d(16)
    norm(torch.randn(9, 16, 2, 2) + 1)
    layers = [nn.Conv2d(8, 16, 3, padding=1), norm, nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    layers += [nn.ConvTranspose2d(16, 8, 2, 2), nn.SiLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    return nn.Sequential(*layers, nn.Dropout(), nn.Linear(8, 5)).eval(), IMAGES


def transformer():
    layer = nn.TransformerEncoderLayer(96, 4, 300, activation="gelu", batch_first=True)
    return layer.eval(), torch.randn(2, 7, 96)


@pytest.mark.parametrize("make", [convolutional, transformer])
def test_models_have_one_result(make):
    model, batch = make()
    results = []
    for isa in ik.supported_isas():
        with ik.torch.backend(ik.Context(isa, threads=1 + len(results)), strict=True):
            results += [model(batch)[:1], model(batch[:1])]
    torch.testing.assert_close(results[0], model(batch[:1]))
    assert all(torch.equal(result, results[0]) for result in results)


def test_other_ops_are_counted_or_refused():
    with ik.torch.backend() as report:
        result = X.lgamma() + X.T.T.lgamma()
    assert torch.equal(result, 2 * X.lgamma())
    assert (report.fallbacks, report.routed) == ({"aten.lgamma.default": 2}, {"aten.add.Tensor": 1})
    assert "2 aten.lgamma.default" in str(report)
    with pytest.raises(ik.torch.UnsupportedOpError, match="lgamma"), ik.torch.backend(strict=True):
        X.lgamma()


@pytest.mark.parametrize(
    "layer",
    [
        nn.InstanceNorm2d(8),
        nn.BatchNorm2d(8).train(),
        nn.Upsample(scale_factor=1.5),
        nn.Upsample(scale_factor=2, mode="nearest-exact"),
    ],
    ids=["instance-norm", "training-batch-norm", "nearest", "nearest-exact"],
)
def test_ops_that_decompose_only_in_python_fall_back(layer):
    with ik.torch.backend() as report:
        actual = layer(IMAGES)
    assert report.fallbacks
    torch.testing.assert_close(actual, layer(IMAGES))


def test_misaligned_weights_move_once():
    layer = nn.Linear(6, 2)
    expected = layer(X)
    mapped = torch.frombuffer(bytearray(49), dtype=torch.float32, offset=1).view(2, 6)
    layer.weight.data = mapped.copy_(layer.weight.data)
    with torch.inference_mode(), ik.torch.backend(strict=True):
        actual = layer(X)
    torch.testing.assert_close(actual, expected)
    assert layer.weight.data_ptr() % 4 == 0
    assert not layer.weight.is_inference()

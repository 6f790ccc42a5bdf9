"""Where a backend that promotes, checks or lays out results by itself goes wrong."""

import threading

import isokern as ik
import pytest
import torch
import torch.nn.functional as F
from torch import nn, tensor

torch.manual_seed(0)
X, IMAGES = torch.randn(4, 6), torch.randn(2, 8, 12, 12)
HEADS = torch.randn(1, 3, 2, 4)


def under_autocast(function, *arguments):
    with torch.autocast("cpu"):
        return function(*arguments)


AS_STOCK = [
    "nn.InstanceNorm2d(8)(IMAGES)",
    "nn.BatchNorm2d(8).train()(IMAGES)",
    "F.interpolate(IMAGES, scale_factor=1.5)",
    "F.interpolate(IMAGES, scale_factor=2, mode='nearest-exact')",
    "torch.zeros(3, dtype=torch.half) * tensor(1e5)",
    "torch.ones(3, dtype=torch.half) // tensor(1e5)",
    "torch.add(tensor([0.5]), tensor([200], dtype=torch.uint8), alpha=2)",
    "under_autocast(torch.einsum, 'ij,kj->ik', X.round(), X.round())",
    "tensor([3, 250], dtype=torch.uint8) + (-1)",
    "torch.zeros(1).expand(3).fill_(2)",
    "tensor(2.0).flip(0)",
    "X.exp().resize_(30)[:24]",
    "X.T.contiguous().T.add(X[:1], alpha=2)",
    "torch.maximum(X[:1], X.T.contiguous().T)",
    "F.normalize(X)",
    # These go in several parts, or into an output with gaps.
    "torch.linspace(-3, 7, 150001)",
    "torch.arange(0.5, 99999, 0.75)",
    "torch.linspace(0, 1, 6, out=torch.zeros(3, 2).T)",
    "torch.ops.aten.mse_loss_backward(X[0, 0], X, -X, 1, grad_input=torch.zeros(6, 4).T)",
    "F.interpolate(IMAGES, scale_factor=8, mode='bicubic')",
    "F.interpolate(IMAGES.to(memory_format=torch.channels_last), scale_factor=8, mode='bicubic')",
    "torch.compile(nn.InstanceNorm2d(8), backend='aot_eager')(IMAGES)",
]


@pytest.mark.parametrize("expression", AS_STOCK)
def test_results_are_stocks(expression):
    with ik.torch.backend(strict=True):
        actual = eval(expression)
    torch.testing.assert_close(actual, eval(expression), check_stride=True)


@pytest.mark.parametrize(
    "expression",
    [
        "X.scatter(1, tensor([[-1]]), 1.0)",
        "X.scatter_add(1, tensor([[-1]]), X)",
        "F.scaled_dot_product_attention(HEADS, HEADS, HEADS, torch.ones(2, 2, dtype=torch.int64))",
        "F.scaled_dot_product_attention(HEADS, HEADS[:, :2], HEADS[:, :2], enable_gqa=True)",
        "X.half().clamp(max=1e9)",
        "F.cross_entropy(X, tensor([0, 1, 2, 6]))",
        "F.nll_loss(X, tensor([0, 1, 2, -1]), reduction='none')",
        "F.nll_loss(X, tensor([0, 1, 2, 3], dtype=torch.int32))",
        "F.binary_cross_entropy(X.exp(), X.sigmoid())",
        "F.binary_cross_entropy(X.sigmoid(), X.log())",
        "torch.exp(X, out=torch.empty(1).expand(4, 6))",
        "torch.ops.aten.mse_loss_backward(X, X, X, 0, grad_input=torch.empty(1).expand(4, 6))",
    ],
)
def test_errors_are_stocks(expression):
    with pytest.raises((RuntimeError, IndexError)) as stock:
        eval(expression)
    with pytest.raises(stock.type) as ours, ik.torch.backend():
        eval(expression)
    assert str(ours.value) == str(stock.value)


@pytest.mark.parametrize(
    "expression",
    [
        "torch.fft.hfft(X)",
        "F.conv3d(IMAGES[None], IMAGES[None])",
        "torch.kaiser_window(99)",
        "torch.linspace(-3, 1, 7, dtype=torch.long)",
        "torch.logspace(0, 3, 4, dtype=torch.long)",
        "(X.to_sparse() + X.to_sparse()).to_dense()",
    ],
)
@pytest.mark.filterwarnings("ignore:isokern left")
def test_other_ops_are_announced_and_untouched(expression):
    with ik.torch.backend() as report:
        actual = eval(expression)
    assert report.fallbacks
    assert actual.equal(eval(expression))


@pytest.mark.parametrize("change", [lambda x: x.mul_(2), lambda x: x.exp_()])
def test_a_change_through_a_view_spoils_an_earlier_graph(change):
    x = X.clone()
    loss = (x * torch.ones(6, requires_grad=True)).sum()
    with ik.torch.backend():
        change(x.reshape(-1))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_the_convolution_of_old_torchscript_keeps_its_gradient():
    weight = torch.ones(1, 8, 1, 1, requires_grad=True)
    options = ([1, 1], [0, 0], [1, 1], False, [0, 0], 1, False, False, True)
    with ik.torch.backend(strict=True), torch.enable_grad():
        torch.ops.aten._convolution.deprecated(IMAGES, weight, None, *options).sum().backward()
    torch.testing.assert_close(weight.grad.flatten(), IMAGES.sum((0, 2, 3)))


def test_narrow_group_norm_rounds_once():
    x, weight, bias = IMAGES.bfloat16(), *X.view(3, 8)[:2].bfloat16()
    with ik.torch.backend(strict=True):
        actual = F.group_norm(x, 2, weight, bias)
    exact = F.group_norm(x.double(), 2, weight.double(), bias.double())
    assert (actual != exact.bfloat16()).float().mean() < 0.002


@pytest.mark.parametrize("loss", [F.mse_loss, F.huber_loss, F.binary_cross_entropy])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float64])
def test_a_long_loss_ignores_its_layout(loss, dtype):
    x, target = torch.rand(3, 1201, 1001, dtype=dtype)[1:]
    with ik.torch.backend(strict=True):
        in_parts, whole = loss(x, target), loss(x.T.contiguous().T, target)
    assert in_parts == whole
    torch.testing.assert_close(in_parts, loss(x.double(), target.double()).to(dtype))


def test_batch_norm_does_not_cancel():
    large = torch.full((1, 1), 1e6)
    with ik.torch.backend(strict=True):
        assert F.batch_norm(large, large[0], tensor([0.0]), bias=tensor([0.5])) == 0.5


def test_a_hidden_nan_stays_hidden():
    q, k, v = (tensor(x).view(1, 1, 2, 1) for x in ([1.0, 1.0], [1.0, torch.nan], [5.0, 7.0]))
    with ik.torch.backend(strict=True):
        assert F.scaled_dot_product_attention(q, k, v, is_causal=True)[0, 0, 0] == 5


def test_left_padding_moves_no_bit_of_attention():
    q, k, v = torch.randn(3, 1, 2, 283, 16).bfloat16()
    mask = torch.ones(283, 283, dtype=torch.bool).tril()
    mask[:, :3] = False
    with ik.torch.backend(strict=True):
        padded = F.scaled_dot_product_attention(q, k, v, mask)[:, :, 3:]
        alone = F.scaled_dot_product_attention(*(x[:, :, 3:] for x in (q, k, v)), is_causal=True)
    assert padded.equal(alone)


def test_blocks_on_two_threads_leave_each_other_alone():
    layer = nn.TransformerEncoderLayer(96, 4, 300, batch_first=True).eval()
    x = torch.randn(2, 7, 96)
    with torch.no_grad():
        stock = layer(x)
    with ik.torch.backend(strict=True):
        expected = layer(x)
    entered, may_leave = threading.Event(), threading.Event()

    def hold_a_block():
        with ik.torch.backend():
            entered.set()
            may_leave.wait()

    other = threading.Thread(target=hold_a_block, daemon=True)
    other.start()
    entered.wait()
    with torch.no_grad():
        assert layer(x).equal(stock)
    with ik.torch.backend(strict=True):
        may_leave.set()
        other.join()
        assert layer(x).equal(expected)


@pytest.mark.parametrize("bidirectional", [False, True])
def test_an_lstm_ignores_its_batch(bidirectional):
    lstm = nn.LSTM(12, 20, 2, batch_first=True, bidirectional=bidirectional)
    with ik.torch.backend(strict=True):
        together, alone = lstm(IMAGES[0])[0], lstm(IMAGES[0, :1])[0]
    assert together[:1].equal(alone)
    torch.testing.assert_close(together, lstm(IMAGES[0])[0])

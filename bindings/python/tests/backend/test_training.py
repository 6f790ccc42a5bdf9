"""Draws, optimisers and whole training steps follow stock."""

import copy

import isokern as ik
import pytest
import torch
from torch import nn

DRAWS = [
    "torch.randn(1000, dtype=dtype)",
    "torch.randn(32, dtype=dtype)",
    "torch.cat([torch.randn(n, dtype=dtype) for n in (3, 1, 1, 4, 15)])",
    "torch.empty(5, 7, dtype=dtype).T.normal_(2, 3)",
    "torch.empty(50, 7, dtype=dtype).T.uniform_(-0.3, 0.1)",
    "torch.empty(100, dtype=dtype).exponential_(3)",
    "nn.init.trunc_normal_(torch.empty(100), std=0.02)",
    "nn.init.kaiming_normal_(torch.empty(9, 9, dtype=dtype))",
    "torch.multinomial(torch.arange(50, dtype=dtype), 5)",
    "torch.linspace(-1, 7, 101, dtype=dtype)",
    "torch.arange(-1, 7, 0.3, dtype=dtype)",
]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("expression", DRAWS)
def test_draws_follow_pytorchs_generator(expression, dtype):
    def draw():
        torch.manual_seed(1)
        return eval(expression, globals() | {"dtype": dtype}), torch.rand(1)

    with ik.torch.backend(strict=True):
        actual = draw()
    ulp = torch.finfo(actual[0].dtype if actual[0].is_floating_point() else dtype).eps
    torch.testing.assert_close(actual, draw(), rtol=4 * ulp, atol=8 * ulp)


def test_dropout_draws_from_the_generator():
    torch.manual_seed(1)
    with ik.torch.backend(strict=True):
        kept = nn.functional.dropout(torch.ones(1000), 0.25)
    torch.manual_seed(1)
    torch.testing.assert_close(kept, (torch.rand(1000, dtype=torch.float64) < 0.75) / 0.75)


def images():
    layers = [nn.Conv2d(3, 8, 3, padding=1, bias=False), nn.BatchNorm2d(8), nn.ReLU(inplace=True)]
    layers += [nn.MaxPool2d(3, 2, ceil_mode=True), nn.ConvTranspose2d(8, 8, 2, 2, groups=2)]
    layers += [nn.GroupNorm(2, 8), nn.Hardswish(), nn.AvgPool2d(3, 2, 1, ceil_mode=True)]
    layers += [nn.Upsample((7, 9), mode="bilinear"), nn.SiLU(), nn.Upsample(6, mode="bicubic")]
    layers += [nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(32, 5)]
    return nn.Sequential(*layers), torch.randn(6, 3, 12, 12)


def tokens():
    layer = nn.TransformerEncoderLayer(32, 4, 50, 0.0, "gelu", batch_first=True)
    head = nn.utils.parametrizations.weight_norm(nn.Linear(7 * 32, 5))
    layers = [nn.Embedding(20, 32, padding_idx=0), layer, nn.RMSNorm(32), nn.Flatten(), head]
    return nn.Sequential(*layers), torch.randint(20, (6, 7))


def train(model, batch, optimiser, foreach):
    model, losses = copy.deepcopy(model), []
    options = {"momentum": 0.9} if optimiser is torch.optim.SGD else {"eps": 1e-4}
    stepper = optimiser(model.parameters(), 0.01, weight_decay=0.1, foreach=foreach, **options)
    for _ in range(5):
        with torch.enable_grad():
            loss = nn.functional.cross_entropy(model(batch), torch.arange(6) % 5)
        stepper.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5, foreach=foreach)
        stepper.step()
        losses.append(loss.item())
    return losses, model.state_dict()


@pytest.mark.parametrize("foreach", [False, True])
@pytest.mark.parametrize("optimiser", [torch.optim.SGD, torch.optim.AdamW])
@pytest.mark.parametrize("make", [images, tokens])
def test_training_follows_stock_to_one_checkpoint(make, optimiser, foreach):
    torch.manual_seed(0)
    model, batch = make()
    runs = []
    for threads, isa in enumerate(ik.supported_isas(), 1):
        with ik.torch.backend(ik.Context(isa, threads), strict=True):
            runs.append(train(model, batch, optimiser, foreach))
    torch.testing.assert_close(
        runs[0], train(model, batch, optimiser, foreach), rtol=1e-3, atol=1e-4
    )
    torch.testing.assert_close(runs[1:], runs[:-1], rtol=0, atol=0)


def test_grouped_products_are_served():
    x, weights = torch.randn(24, 16), torch.randn(2, 16, 8)
    with ik.torch.backend(strict=True):
        grouped = torch._grouped_mm(x, weights, torch.tensor([8, 24], dtype=torch.int32))
        assert grouped.equal(torch.cat([x[:8] @ weights[0], x[8:] @ weights[1]]))

"""Attention follows PyTorch's, and a row's bits do not depend on how it is asked for."""

import isokern as ik
import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention as stock

attend = ik.scaled_dot_product_attention
rng = np.random.default_rng(0)


def normal(*shape, dtype=np.float64):
    return rng.standard_normal(shape).astype(dtype)


@pytest.mark.parametrize(
    ("shapes", "options"),
    [
        ([(2, 4, 9, 5), (2, 4, 300, 5), (2, 4, 300, 7)], {}),
        ([(2, 6, 70, 8), (2, 2, 70, 8), (2, 2, 70, 8)], {"is_causal": True, "enable_gqa": True}),
        ([(3, 2, 4, 5), (1, 1, 6, 5), (2, 6, 3)], {"scale": 0.0}),
        ([(4, 5), (6, 5), (6, 3)], {"attn_mask": rng.random((4, 6)) < 0.8}),
        ([(2, 4, 5), (2, 6, 5), (2, 6, 3)], {"attn_mask": normal(2, 1, 6), "scale": -2}),
    ],
)
def test_values_and_gradients_follow_pytorch(shapes, options):
    arrays = [normal(*shape) for shape in shapes]
    tensors = [torch.tensor(x, requires_grad=True) for x in arrays]
    theirs = {k: torch.tensor(v) if k == "attn_mask" else v for k, v in options.items()}
    with torch.enable_grad():
        expected = stock(*tensors, **theirs)
        grad = normal(*expected.shape)
        expected.backward(torch.tensor(grad))
    actual = attend(*arrays, **options)
    np.testing.assert_allclose(actual, expected.detach(), atol=1e-12, strict=True)
    grads = ik.scaled_dot_product_attention_backward(grad, *arrays, **options)
    for ours, tensor in zip(grads, tensors, strict=True):
        np.testing.assert_allclose(ours, tensor.grad, atol=1e-12, strict=True)


def test_decoding_from_a_narrow_cache_equals_the_prefill():
    q = normal(6, 300, 16, dtype=np.float32)
    k, v = normal(2, 2, 300, 16, dtype=np.float16)
    options = {"is_causal": True, "enable_gqa": True, "window": 280, "soft_cap": 5}
    whole = attend(q, k, v, **options)
    for end in (1, 257, 300):
        last = attend(q[:, end - 1 : end], k[:, :end], v[:, :end], align="Bottom_Right", **options)
        assert last.tobytes() == whole[:, end - 1].tobytes()


def test_logsumexp_and_out():
    q, k, out = normal(3, 4), normal(5, 4), np.empty((3, 4))
    result, logsumexp = attend(q, k, k, return_logsumexp=True, out=out)
    assert result is out
    np.testing.assert_allclose(logsumexp, np.log(np.exp(q @ k.T / 2).sum(1)), strict=True)
    np.testing.assert_allclose(out, np.exp(q @ k.T / 2 - logsumexp[:, None]) @ k)


def test_errors_name_their_cause():
    q, k = normal(6, 2, 3), normal(4, 5, 3)
    with pytest.raises(ValueError, match="enable_gqa"):
        attend(q, k, k)
    with pytest.raises(ValueError, match="do not divide"):
        attend(q, k, k, enable_gqa=True)
    with pytest.raises(ValueError, match="mask"):
        attend(q, q, q, np.ones((3, 3), bool))
    with pytest.raises(TypeError, match="mask is i64"):
        attend(q, q, q, np.ones((2, 2), int))
    with pytest.raises(ValueError, match="window is -1"):
        attend(q, q, q, window=-1)
    with pytest.raises(ValueError, match="no dropout"):
        attend(q, q, q, dropout_p=0.1)

"""Blocks, the process-wide switch, reports, threads and the build."""

import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import isokern as ik
import pytest
import torch
from torch import nn

X = torch.linspace(1, 3, 24).view(4, 6)


def python(code, **variables):
    command = [sys.executable, "-c", f"import isokern as ik, torch\n{code}"]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_a_fallback_is_counted_and_warns_once():
    with warnings.catch_warnings(record=True) as caught, ik.torch.backend() as report:
        warnings.simplefilter("always")
        result = (torch._standard_gamma_grad(X, X) + torch._standard_gamma_grad(X.T.T, X)).exp()
    assert result.isfinite().all()
    assert report.fallbacks == {"aten._standard_gamma_grad.default": 2}
    assert report.routed == {"aten.exp.default": 1}
    assert "2 aten._standard_gamma_grad.default" in str(report)
    assert ["aten._standard_gamma_grad.default" in str(w.message) for w in caught] == [True]


def test_strict_refuses_before_a_write():
    x = X.clone()
    with ik.torch.backend(strict=True):
        with pytest.raises(ik.torch.UnsupportedOpError, match="lgamma_"):
            x.lgamma_()
        with pytest.raises(ik.torch.UnsupportedOpError, match="lgamma"):
            x.int().lgamma()
        with pytest.raises(ik.torch.UnsupportedOpError, match="spatial axes"):
            nn.functional.conv3d(x.view(1, 1, 2, 3, 4), x.view(1, 1, 2, 3, 4))
    assert x.equal(X)


def test_strict_reaches_the_backward_pass_and_sparse_tensors():
    x = X.clone().requires_grad_()
    loss, sparse = x.lgamma().sum(), X.to_sparse()
    with ik.torch.backend(strict=True):
        with pytest.raises(ik.torch.UnsupportedOpError, match="digamma"):
            loss.backward()
        with pytest.raises(ik.torch.UnsupportedOpError, match="mm"):
            sparse @ X.T


def test_gradients_start_off_and_can_be_turned_on():
    x = X.clone().requires_grad_()
    with ik.torch.backend(strict=True) as report:
        assert not x.exp().requires_grad
        with torch.enable_grad():
            x.tanh().sum().backward()
    assert "aten.tanh_backward.default" in report.routed
    torch.testing.assert_close(x.grad, 1 - X.tanh() ** 2)


def test_blocks_nest_and_belong_to_their_thread():
    with ThreadPoolExecutor(1) as other, ik.torch.backend() as outer:
        with ik.torch.backend() as inner:
            X.sin()
        other.submit(X.exp).result()
        X.cos()
    X.log()
    assert (list(outer.routed), list(inner.routed)) == (["aten.cos.default"], ["aten.sin.default"])


def test_blocks_may_end_in_any_order_and_on_any_thread():
    first, second = ik.torch.backend(), ik.torch.backend()
    with torch.enable_grad(), ThreadPoolExecutor(1) as other:
        reports = first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        X.sin()
        other.submit(second.__exit__, None, None, None).result()
        X.cos()
    assert [list(report.routed) for report in reports] == [[], ["aten.sin.default"]]


def test_enable_covers_every_thread_and_leaves_gradients_on():
    with ThreadPoolExecutor(1) as other:
        other.submit(X.exp).result()
        report = ik.torch.enable(strict=True)
        try:
            assert torch.is_grad_enabled()
            other.submit(X.exp).result()
            X.exp()
        finally:
            ik.torch.disable()
    X.lgamma()
    assert report.routed == {"aten.exp.default": 2}
    assert torch.backends.mha.get_fastpath_enabled() is True


@pytest.mark.parametrize(
    ("pytorchs", "context", "variable", "expected"),
    [(1, None, "", 1), (3, None, "", 3), (1, 2, "", 2), (3, 1, "", 1), (1, None, " 2", 2)],
)
def test_threads_follow_pytorch_unless_named(pytorchs, context, variable, expected):
    code = f"""
import numpy, os
x = torch.from_numpy(numpy.ones((600, 600), 'f4'))
with ik.torch.backend(ik.Context(threads={context})):
    torch.set_num_threads({pytorchs})
    before = len(os.listdir('/proc/self/task'))
    x @ x
    print(1 + len(os.listdir('/proc/self/task')) - before)"""
    assert int(python(code, ISOKERN_THREADS=variable).stdout) == expected


def test_misaligned_weights_move_once_and_other_tensors_stay():
    layer = nn.Linear(6, 2)
    expected = layer(X)
    weight, x = (torch.frombuffer(bytearray(1 + 4 * n), dtype=X.dtype, offset=1) for n in (12, 24))
    layer.weight.data = weight.view(2, 6).copy_(layer.weight.data)
    x = x.view(4, 6).copy_(X)
    with torch.inference_mode(), ik.torch.backend(strict=True):
        actual = layer(x)
    torch.testing.assert_close(actual, expected)
    assert (layer.weight.data_ptr() % 4, x.data_ptr() % 4) == (0, 1)


def test_a_change_through_data_is_seen():
    layer = nn.Linear(6, 2, bias=False)
    with ik.torch.backend(strict=True):
        before = layer(X)
        layer.weight.data.mul_(2)
        assert layer(X).equal(2 * before)


@pytest.mark.parametrize("compiler", ["eager", "aot_eager"])
def test_compiled_graphs_of_aten_ops_keep_their_bits(compiler):
    layer = nn.TransformerEncoderLayer(300, 2, 20, activation="gelu", batch_first=True)
    model = nn.Sequential(nn.Linear(6, 300), nn.Unflatten(0, (1, 4)), layer).eval()
    with ik.torch.backend(strict=True):
        assert torch.compile(model, backend=compiler)(X).equal(model(X))


def test_a_bad_context_is_named():
    with pytest.raises(TypeError, match=r"ctx must be an isokern\.Context"):
        ik.torch.enable(2)


def test_a_missing_compiler_is_named(tmp_path):
    failed = python("ik.torch.enable()", XDG_CACHE_HOME=str(tmp_path), CXX="no-such-c++")
    assert "found no C++ compiler 'no-such-c++'" in failed.stderr


def test_first_uses_at_once_compile_once(tmp_path):
    """The compiler here writes the extension that is already built, slowly."""
    built, compiler = ik.torch._build.load().__file__, tmp_path / "c++"
    compiler.write_text(f'#!/bin/bash\necho x >"${{@: -1}}"; sleep 2; cp {built} "${{@: -1}}"\n')
    compiler.chmod(0o755)
    variables = {"XDG_CACHE_HOME": str(tmp_path), "CXX": str(compiler)}
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda code: python(code, **variables), ["ik.torch.enable()"] * 3))
    assert [run.returncode for run in runs] == [0] * 3
    assert sum("compiling the backend" in run.stderr for run in runs) == 1

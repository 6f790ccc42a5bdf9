"""Nothing that another library's array means is dropped in silence."""

import isokern as ik
import mlx.core as mx
import numpy as np
import pytest
import torch
from torch.autograd import forward_ad

MASKED = np.ma.array([1, 2, 1e9], mask=[0, 0, 1])


class Lengths(np.ndarray):
    def __array_ufunc__(self, *args, **kwargs):
        return NotImplemented


class Wrapper:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


class Quantity(Wrapper):
    units = "km"


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (MASKED, "masked"),
        (MASKED.astype(">f8"), "masked"),
        (np.ma.masked, "masked"),
        ([(MASKED, MASKED)], "masked"),
        (Wrapper(MASKED), "masked"),
        (np.ones(3).view(Lengths), "Lengths has its own arithmetic"),
        (Quantity(np.ones(3)), "Quantity has its own arithmetic"),
    ],
)
def test_masks_and_units_are_refused(x, message):
    with pytest.raises(TypeError, match=message):
        ik.sum(x)


def test_a_masked_output_is_refused():
    out = MASKED.copy()
    with pytest.raises(TypeError, match="masked"):
        ik.full(3, 0.0, out=out)
    assert out.data.tolist() == [1, 2, 1e9]


@pytest.mark.filterwarnings("ignore:The PyTorch API of MaskedTensors")
def test_tensors_with_their_own_dispatch_are_refused():
    x = torch.masked.masked_tensor(torch.tensor([1, 2, 1e9]), torch.tensor([True, True, False]))
    with pytest.raises(TypeError, match="MaskedTensor has its own arithmetic"):
        ik.sum(x)


def test_pending_signs_are_refused():
    conjugate = torch.tensor([1j]).conj()
    for x in (conjugate, conjugate.imag):
        with pytest.raises(ValueError, match="pending conjugation or negation"):
            ik.sum(x)


def test_subclasses_that_hide_nothing_are_taken():
    ones = np.ones(3)
    parameter = torch.nn.Parameter(torch.ones(3))
    for x in (np.ma.array(ones, mask=False), ones.view(np.memmap), Wrapper(ones), parameter):
        assert ik.sum(x) == 3


ONES, FIRST = np.ones((1, 2, 2), "f4"), np.zeros((1, 1, 1), int)
WRITES = {
    "add": lambda out: ik.add(ONES, 1, out=out),
    "add-and-cast": lambda out: ik.add(ONES, 1, out=out, dtype="f8"),
    "copyto": lambda out: ik.copyto(out, 2),
    "put_along_axis": lambda out: ik.put_along_axis(out, FIRST, 2, 0),
    "scatter": lambda out: ik.scatter(out, 0, FIRST, 2, out=out),
    "unbatched-pool": lambda out: ik.max_pool2d(2 * ONES, 1, out=out),
}
writes = pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)


@writes
def test_autograd_notices_a_write_to_what_it_saved(write):
    saved = torch.ones(1, 2, 2)
    loss = (torch.ones(2, requires_grad=True) * saved).sum()
    write(saved)
    assert saved[0, 0, 0] == 2
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@writes
def test_pytorch_refuses_what_its_own_out_would(write):
    leaf = torch.ones(1, 2, 2, requires_grad=True)
    with torch.inference_mode():
        inferred = torch.ones(1, 2, 2)
    with forward_ad.dual_level():
        for out, message in [
            (leaf, "requires grad"),
            (leaf * 1, "requires grad"),
            (inferred, "inference tensor"),
            (forward_ad.make_dual(torch.ones(1, 2, 2), torch.ones(1, 2, 2)), "forward AD"),
        ]:
            with pytest.raises(RuntimeError, match=message):
                write(out)
            assert (out == 1).all()
    with torch.no_grad():
        write(leaf)
    with torch.inference_mode():
        write(inferred)
    assert leaf[0, 0, 0] == inferred[0, 0, 0] == 2


def test_a_failed_call_leaves_the_version():
    out = torch.ones(2)
    with pytest.raises(IndexError):
        ik.put_along_axis(out, [5], 2, 0)
    assert out._version == 0


@writes
def test_an_mlx_array_is_not_written(write):
    out = mx.ones((1, 2, 2))
    twin = mx.array(out)
    with pytest.raises(ValueError, match="read-only"):
        write(out)
    assert ik.sum(twin) == ik.sum(out) == 4


def test_a_view_of_an_mlx_array_is_read_only():
    assert not ik.astype(mx.ones(2), "f4", copy=False).flags.writeable


def test_a_pytorch_from_before_dlpack_1_is_written():
    class Old(torch.Tensor):
        __dlpack_c_exchange_api__ = None

        def __dlpack__(self):
            return super().__dlpack__()

    out = torch.ones(2).as_subclass(Old)
    assert ik.add(out, 1, out=out).tolist() == [2, 2]

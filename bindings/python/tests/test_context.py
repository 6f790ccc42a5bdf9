"""Contexts follow their options, then the environment, and survive pickling."""

import copy
import pickle

import isokern as ik
import pytest


@pytest.fixture(autouse=True)
def _no_variables(monkeypatch):
    for name in ("ISOKERN_ISA", "ISOKERN_THREADS", "ISOKERN_REPRODUCIBLE"):
        monkeypatch.delenv(name, raising=False)


def test_the_default_is_reproducible():
    assert ik.Context().reproducible
    assert not ik.Context(reproducible=False).reproducible
    assert ik.Context("scalar", reproducible=False).reproducible


def test_unset_options_take_their_variables(monkeypatch):
    monkeypatch.setenv("ISOKERN_REPRODUCIBLE", "1")
    assert ik.Context(threads=1).reproducible
    assert not ik.Context(reproducible=False).reproducible
    monkeypatch.setenv("ISOKERN_REPRODUCIBLE", "0")
    assert not ik.Context(threads=1).reproducible
    monkeypatch.setenv("ISOKERN_THREADS", "7")
    assert (ik.Context(reproducible=True).threads, ik.Context(threads=1).threads) == (7, 1)
    monkeypatch.setenv("ISOKERN_ISA", "scalar")
    assert ik.Context(threads=1).isa == "scalar"


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("ISOKERN_THREADS", "many")
    with pytest.raises(ValueError, match="ISOKERN_THREADS"):
        ik.Context()
    assert ik.Context(threads=1).threads == 1


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda ctx: pickle.loads(pickle.dumps(ctx))]
)
def test_a_copy_keeps_what_was_asked_for(clone, monkeypatch):
    given, unset = ik.Context(threads=3, reproducible=False), ik.Context("scalar")
    monkeypatch.setenv("ISOKERN_THREADS", "7")
    assert repr(clone(given)) == repr(given)
    assert repr(clone(unset)) == "Context(isa='scalar', threads=7, reproducible=True)"
    assert ik.add(1, 2, ctx=clone(given)) == 3

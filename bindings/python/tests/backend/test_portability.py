"""Whatever is no fallback has one result, whichever of its kernels PyTorch picks."""

import json
import os
import re
import subprocess
import sys

import isokern as ik
import portable
import pytest
import torch

# PyTorch's own code, MKL's and oneDNN's, capped alike.
CAPS = {
    "scalar": ("default", "SSE4_2", "SSE41"),
    "avx2": ("avx2", "AVX2", "AVX2"),
    "avx512": ("avx512", "AVX512", "ALL"),
    "neon": ("default", "", "ALL"),
}


def hashes(isa, threads):
    names = ("ATEN_CPU_CAPABILITY", "MKL_ENABLE_INSTRUCTIONS", "ONEDNN_MAX_CPU_ISA")
    variables = dict(zip(names, CAPS[isa], strict=True))
    variables |= {"ISOKERN_ISA": isa, "OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    output = subprocess.check_output(
        [sys.executable, portable.__file__], env=os.environ | variables
    )
    return json.loads(output)


def test_results_ignore_the_cpu_and_the_threads():
    expected = hashes("scalar", 1)
    for isa in ik.supported_isas()[1:]:
        actual = hashes(isa, 2)
        assert [key for key in expected if actual.get(key, expected[key]) != expected[key]] == []


@pytest.mark.filterwarnings("ignore")
def test_every_kept_op_is_tried():
    source = (ik.torch._build.SOURCES / "kept.cpp").read_text().partition("WATCHED")[0]
    kept = set(" ".join(re.findall(r'" ([a-z0-9_ ]+)"', source)).split())
    with ik.torch.backend(strict=True), torch.enable_grad(), torch.profiler.profile() as profile:
        given = portable.operands(torch.float32, torch.contiguous_format)
        for line in portable.EXPRESSIONS:
            portable.evaluate(line, given)
    assert len(kept) > 100
    assert (
        kept - {event.name.removeprefix("aten::").rstrip("_") for event in profile.events()}
        == set()
    )

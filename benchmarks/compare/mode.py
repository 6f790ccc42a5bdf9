"""The conditions of a run. Libraries read their settings as they load, so these come first."""

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path

AVX2_CAPS = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ONEDNN_MAX_CPU_ISA": "AVX2_VNNI",
    "OPENBLAS_CORETYPE": "Haswell",
}
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


class SetupError(Exception):
    """The run cannot be fair, or cannot start."""


@dataclass(frozen=True)
class Mode:
    title: str
    threads: int = 1
    avx2: bool = False

    def enter(self) -> None:
        cpus = sorted(os.sched_getaffinity(0))
        if len(cpus) < self.threads:
            raise SetupError(f"{self.threads} threads need as many CPUs; there are {len(cpus)}")
        os.sched_setaffinity(0, cpus[-self.threads :])
        for library in ("OMP", "MKL", "OPENBLAS"):
            os.environ[f"{library}_NUM_THREADS"] = str(self.threads)
        # By default OpenMP's workers spin for 200 ms, through the other contenders' turns.
        os.environ["KMP_BLOCKTIME"] = "1"
        if self.avx2:
            os.environ.update(AVX2_CAPS)

        # Freed memory stays in the heap, so a call that must allocate pays for no page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, -1)


MODES = {
    "one-thread": Mode("one thread"),
    "two-threads": Mode("two threads", threads=2),
    "avx2": Mode("one thread, everyone capped to AVX2", avx2=True),
}


def cpu_field(name: str) -> str:
    """A field of /proc/cpuinfo, or "" if this CPU has no such field."""
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        key, _, value = line.partition(":")
        if key.strip() == name:
            return value.strip()
    return ""

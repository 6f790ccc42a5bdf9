"""Compiles the extension against the PyTorch that is installed, once, and loads it."""

import fcntl
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import ModuleType

import torch

from .. import _native

OLDEST_PYTORCH = "2.10"
PACKAGE = Path(__file__).resolve().parents[1]
SOURCES = PACKAGE / "torch" / "csrc"
NATIVE = Path(_native.__file__).resolve()  # which exports the C API


def compiler_arguments() -> list[str]:
    """All of the source is one unit, since most of the time goes to PyTorch's headers."""
    from torch.utils.cpp_extension import include_paths  # slow to import

    folders = [sysconfig.get_path("include"), *include_paths()]
    parts = [path for path in sorted(SOURCES.rglob("*.cpp")) if path.name != "module.cpp"]
    return [
        *("-std=c++20", "-fopenmp", "-ffp-contract=off", "-DNDEBUG"),
        *(f"-I{SOURCES}", f"-I{PACKAGE / 'include'}"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *(word for folder in folders for word in ("-isystem", folder)),
        *(word for part in parts for word in ("-include", str(part))),
        str(SOURCES / "module.cpp"),
    ]


def _compile(target: Path) -> None:
    compiler = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    if not shutil.which(compiler[0]):
        raise RuntimeError(
            "isokern.torch compiles itself at first use, but found no C++ compiler"
            f" {compiler[0]!r}. Install g++ 11 or later, or set CXX."
        )
    notice = f"isokern: compiling the backend for PyTorch {torch.__version__}, once"
    print(f"{notice}, into {target.parent}", file=sys.stderr, flush=True)
    partial, libraries = target.with_suffix(".partial"), Path(torch.__file__).parent / "lib"
    command = [*compiler, "-O3", "-shared", "-fPIC", "-fno-plt", "-fvisibility=hidden"]
    command += compiler_arguments()
    command += [str(NATIVE), f"-L{libraries}", "-ltorch_cpu", "-lc10", "-o", str(partial)]
    compiled = subprocess.run(command, capture_output=True, text=True, check=False)
    if compiled.returncode:
        raise RuntimeError(f"isokern.torch did not compile:\n{compiled.stderr[:4000]}")
    partial.replace(target)


def _cached_path() -> Path:
    """Its name changes with the source, and with all that the extension must match."""
    host = (torch.__version__, torch.version.git_version, torch.__file__, sys.version, NATIVE)
    digest = hashlib.sha256(repr(host).encode())
    for path in sorted([*SOURCES.rglob("*.[ch]*"), *PACKAGE.glob("include/*/*.h"), Path(__file__)]):
        digest.update(path.read_bytes())
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "isokern" / "torch" / f"{digest.hexdigest()[:16]}.so"


@cache
def load() -> ModuleType:
    """Not for two threads at once. Processes take turns under a lock that dies with its holder."""
    if torch.__version__ < OLDEST_PYTORCH:
        raise RuntimeError(
            f"isokern.torch needs PyTorch {OLDEST_PYTORCH} or later, not {torch.__version__}"
        )
    target = _cached_path()
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.exists():
                _compile(target)
    spec = importlib.util.spec_from_file_location("isokern.torch._backend", target)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

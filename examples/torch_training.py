"""Trains a small GPT-2 and ResNet-18 from a seed, with dropout and AdamW, on each ISA.

Stock PyTorch reaches a different checkpoint on each, and isokern reaches one. With --time it
compares the speed of a step. It needs torch, transformers and timm, and downloads nothing.
"""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

import isokern as ik
import isokern.torch
import timm
import torch
import transformers
from torch import Tensor, nn

Task = tuple[nn.Module, Callable[[], Tensor]]  # a model, and its loss on a new batch

STEPS = 3
# What caps PyTorch's own kernels, and those of its MKL and oneDNN, at each of isokern's ISAs.
VARIABLES = ("ATEN_CPU_CAPABILITY", "MKL_ENABLE_INSTRUCTIONS", "ONEDNN_MAX_CPU_ISA")
CAPS = {"scalar": ("default", "SSE4_2", "SSE41"), "avx2": ("avx2", "AVX2", "AVX2")}


def gpt2(dropout: float, is_timed: bool) -> Task:
    width, length = (256, 128) if is_timed else (64, 32)
    rates = dict.fromkeys(("attn_pdrop", "embd_pdrop", "resid_pdrop"), dropout)
    config = transformers.GPT2Config(
        vocab_size=1000, n_positions=length, n_embd=width, n_layer=4, n_head=4, **rates
    )
    model = transformers.GPT2LMHeadModel(config)

    def loss() -> Tensor:
        tokens = torch.randint(3, (8, length)).cumsum(1)
        result: Tensor = model(tokens, labels=tokens).loss
        return result

    return model, loss


def resnet(dropout: float, is_timed: bool) -> Task:
    model = timm.create_model("resnet18", num_classes=10, drop_rate=dropout)
    side = 128 if is_timed else 40

    def loss() -> Tensor:
        labels = torch.randint(10, (8,))
        images = torch.randn(8, 3, side, side) + labels.view(-1, 1, 1, 1) / 5
        return nn.functional.cross_entropy(model(images), labels)

    return model, loss


TASKS = (gpt2, resnet)


class Training:
    def __init__(self, make: Callable[[float, bool], Task], dropout: float, is_timed: bool) -> None:
        torch.manual_seed(0)
        self.model, self.loss = make(dropout, is_timed)
        self.optimiser = torch.optim.AdamW(self.model.parameters(), 1e-3)

    def step(self) -> float:
        self.optimiser.zero_grad()
        loss = self.loss()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.model.parameters(), 1)
        self.optimiser.step()
        return loss.item()

    def checkpoint(self) -> str:
        for _ in range(STEPS):
            self.step()
        state = b"".join(x.numpy().tobytes() for x in self.model.state_dict().values())
        return hashlib.sha256(state).hexdigest()[:8]


@contextmanager
def on_isokern() -> Iterator[None]:
    with ik.torch.backend(strict=True), torch.enable_grad():
        yield


def print_checkpoints() -> None:
    for make in TASKS:
        with on_isokern():  # the initialisers too
            ours = Training(make, 0.1, False).checkpoint()
        print(Training(make, 0.1, False).checkpoint(), ours)


def reaches_one_checkpoint() -> bool:
    print(f"{'':17}{'GPT-2':22}ResNet-18\nISA     threads  " + "stock      isokern    " * 2)
    seen = set()
    for isa in ik.supported_isas():
        for threads in (1, 2):
            variables = dict(zip(VARIABLES, CAPS.get(isa, ()), strict=False))
            variables |= {"ISOKERN_ISA": isa, "OMP_NUM_THREADS": str(threads)}
            command = [sys.executable, __file__, "--checkpoints"]
            hashes = subprocess.check_output(command, env=os.environ | variables, text=True).split()
            print(f"{isa:8}{threads:<9}" + "   ".join(hashes), flush=True)
            seen.add(tuple(hashes[1::2]))
    return len(seen) == 1


def follows_stock(make: Callable[[float, bool], Task]) -> bool:
    def losses() -> list[float]:
        training = Training(make, 0, False)
        return [training.step() for _ in range(10)]

    with on_isokern():
        ours = losses()
    gap = max(abs(a - b) for a, b in zip(ours, losses(), strict=True))
    print(
        f"{make.__name__}, no dropout: loss {ours[0]:.3f} to {ours[-1]:.3f}, {gap:.1e} from stock"
    )
    return gap <= 1e-3


def compare_times(make: Callable[[float, bool], Task]) -> None:
    training = Training(make, 0.1, True)

    def seconds() -> float:
        start = time.perf_counter()
        training.step()
        return time.perf_counter() - start

    stock, ours = [], []
    for _ in range(7):
        stock.append(seconds())
        with on_isokern():
            ours.append(seconds())
    ratio = median(a / b for a, b in zip(stock, ours, strict=True))
    print(
        f"{ratio:.2f}x {make.__name__}: {1e3 * median(stock):.0f} ms to {1e3 * median(ours):.0f} ms"
    )


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    match sys.argv[1:]:
        case []:
            sys.exit(not all([reaches_one_checkpoint(), *map(follows_stock, TASKS)]))
        case ["--checkpoints"]:
            print_checkpoints()
        case ["--time"]:
            for task in TASKS:
                compare_times(task)
        case _:
            sys.exit(__doc__)

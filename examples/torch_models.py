"""Runs GPT-2 and ResNet-18 on isokern and on stock PyTorch, and compares results and times.

It needs torch, transformers and timm, and downloads both models from Hugging Face.
"""

import sys
import time
from collections.abc import Callable
from statistics import median

import isokern as ik
import timm
import torch
import transformers
from isokern.torch import backend

Model = Callable[[torch.Tensor], torch.Tensor]

GPT2, RESNET = "openai-community/gpt2", "timm/resnet18.a1_in1k"
PROMPT = "The history of computing is a history of arithmetic, and"
ROUNDS = 15


def check(what: str, holds: bool) -> bool:
    print(f"  {'ok    ' if holds else 'FAILED'} {what}")
    return holds


def on_isokern(model: Model, ctx: ik.Context | None = None) -> Model:
    def run(x: torch.Tensor) -> torch.Tensor:
        with backend(ctx, strict=True):
            return model(x)

    return run


def check_results(model: Model, batch: torch.Tensor) -> bool:
    x = batch[:1]
    stock = model(x)
    error = float((on_isokern(model)(x) - stock).abs().max() / stock.abs().max())
    isas = ik.supported_isas()[1:] or ["scalar"]
    runs = [on_isokern(model, ik.Context(isa, threads))(x) for isa in isas for threads in (1, 2)]
    batched = on_isokern(model, ik.Context(reproducible=True))(batch)[:1]
    return all(
        [
            check(f"differs from PyTorch by {error:.1e} of the largest value", error <= 1e-4),
            check(
                f"the same bits on {' and '.join(isas)}, on 1 and 2 threads",
                all(map(runs[0].equal, runs)),
            ),
            check(f"the same bits alone and in a batch of {len(batch)}", runs[0].equal(batched)),
        ]
    )


def compare_times(model: Model, x: torch.Tensor) -> None:
    threads = torch.get_num_threads()
    runs = {
        "PyTorch": model,
        "isokern": on_isokern(model, ik.Context(threads=threads, reproducible=True)),
        "isokern, fastest": on_isokern(model, ik.Context(threads=threads, reproducible=False)),
    }
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            start = time.perf_counter()
            run(x)
            times[name].append(time.perf_counter() - start)
    for name, seconds in times.items():
        ratio = median(times["PyTorch"]) / median(seconds)
        print(f"  {name:22} {1e3 * median(seconds):7.1f} ms {ratio:5.2f}x on {threads} threads")


def run_gpt2() -> bool:
    tokenizer = transformers.AutoTokenizer.from_pretrained(GPT2)
    gpt2 = transformers.AutoModelForCausalLM.from_pretrained(GPT2).eval()
    prompt = tokenizer(PROMPT, return_tensors="pt")

    def logits(tokens: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = gpt2(tokens).logits
        return result

    def text() -> str:
        tokens = gpt2.generate(**prompt, max_new_tokens=20, do_sample=False, pad_token_id=0)
        return str(tokenizer.decode(tokens[0]))

    print(f"{GPT2}, 128 tokens")
    with backend(strict=True):
        ours = text()
    batch = torch.randint(len(tokenizer), (2, 128))
    passed = check(f"the same greedy text: {ours!r}", ours == text()) & check_results(logits, batch)
    compare_times(logits, batch[:1])
    return passed


def run_resnet() -> bool:
    resnet = timm.create_model(f"hf_hub:{RESNET}", pretrained=True).eval()
    print(f"{RESNET}, one 224 x 224 image")
    batch = torch.randn(3, 3, 224, 224)
    passed = check_results(resnet, batch)
    compare_times(resnet, batch[:1])
    return passed


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.inference_mode():
        sys.exit(0 if run_gpt2() & run_resnet() else 1)

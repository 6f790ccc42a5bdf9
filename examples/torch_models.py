"""Runs models on isokern under strict=True, and compares results and times with stock PyTorch's.

    torch_models.py [NAME]...   some of: bert llm whisper vit resnet mobilenet

It needs torch, transformers and timm, and downloads the models from Hugging Face.
"""

import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import isokern as ik
import timm
import torch
import transformers
from isokern.torch import backend
from torch import Tensor

Model = Callable[[Tensor], Tensor]

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
TURNS = 7
failures: list[str] = []


def check(what: str, holds: bool) -> None:
    print(f"  {'ok    ' if holds else 'FAILED'} {what}", flush=True)
    if not holds:
        failures.append(what)


def load(loader: Callable[..., Any], name: str, **options: Any) -> Any:
    """A model may compute tables as it loads, so the backend is on for that too."""
    print(name, *options.values())
    with backend(strict=True):
        return loader(name, **options).eval()


def on_isokern(model: Model, x: Tensor, ctx: ik.Context | None = None) -> Tensor:
    with backend(ctx, strict=True):
        return model(x)


def check_results(model: Model, batch: Tensor, tolerance: float = 1e-4) -> None:
    x = batch[:1]
    stock, ours = model(x), on_isokern(model, x)
    error = float((ours - stock).abs().max() / stock.abs().max())
    check(f"differs from PyTorch by {error:.1e} of the largest value", error <= tolerance)
    isas = ik.supported_isas()[1:] or ["scalar"]
    runs = [on_isokern(model, x, ik.Context(isa, threads)) for isa in isas for threads in (1, 2)]
    check(f"the same bits on {' and '.join(isas)}, on 1 and 2 threads", all(map(ours.equal, runs)))
    check("the same bits alone and in a batch", ours.equal(on_isokern(model, batch)[:1]))


def compare_times(what: str, run: Callable[[], object]) -> None:
    def seconds() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    stock, ours = [], []
    for _ in range(TURNS):
        stock.append(seconds())
        with backend(strict=True):
            ours.append(seconds())
    ratio = median(a / b for a, b in zip(stock, ours, strict=True))
    print(f"  {ratio:5.2f}x {what}: {1e3 * median(stock):.1f} ms to {1e3 * median(ours):.1f} ms")


def run_bert() -> None:
    model = load(transformers.AutoModel.from_pretrained, "sentence-transformers/all-MiniLM-L6-v2")
    batch = torch.randint(30000, (2, 300))
    check_results(lambda x: model(x).last_hidden_state, batch)
    compare_times("12 tokens", lambda: model(batch[:1, :12]))
    compare_times("300 tokens", lambda: model(batch[:1]))


def check_padding_and_cache(model: Any, batch: Tensor) -> None:
    pads, length = 3, batch.shape[1]
    mask = torch.ones_like(batch)
    mask[0, :pads] = 0
    tokens = batch[:1, pads:]
    with backend(strict=True):
        alone = model(tokens).logits[0]
        padded = model(batch, mask, (mask.cumsum(1) - 1).clamp(min=0)).logits[0, pads:]
        cache = model(tokens[:, :250]).past_key_values
        rest = torch.split(tokens[:, 250:], 1, 1)
        steps = [model(token, past_key_values=cache).logits[0] for token in rest]
    check(f"the same logits alone and left-padded in a batch, {length} tokens", alone.equal(padded))
    check("the same logits decoded from the cache", alone[250:].equal(torch.cat(steps)))


def run_llm_in(dtype: torch.dtype) -> None:
    model = load(transformers.AutoModelForCausalLM.from_pretrained, SMOLLM, dtype=dtype)
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM)
    prompt = tokenizer("The history of computing is", return_tensors="pt")
    for samples in (False, True):
        with backend(strict=True):
            tokens = model.generate(**prompt, max_new_tokens=12, do_sample=samples)
        print(f"         {tokenizer.decode(tokens[0])!r}")
    batch = torch.tensor(tokenizer(", ".join(map(str, range(200)))).input_ids[:560]).view(2, 280)
    tolerance = 1e-4 if dtype == torch.float32 else 0.1
    check_results(lambda x: model(x).logits, batch[:, :40], tolerance)
    check_padding_and_cache(model, batch)
    compare_times("prefill of 64 tokens", lambda: model(batch[:1, :64]))
    cache = model(batch[:1, :64]).past_key_values
    compare_times("decode", lambda: model(batch[:1, :1], past_key_values=cache))


def run_llm() -> None:
    run_llm_in(torch.float32)
    run_llm_in(torch.bfloat16)


def run_whisper() -> None:
    model = load(transformers.AutoModelForSpeechSeq2Seq.from_pretrained, "openai/whisper-tiny")
    batch, start = torch.randn(2, 80, 3000), torch.tensor([[50258, 50259]])

    def logits(x: Tensor) -> Tensor:
        result: Tensor = model(x, decoder_input_ids=start.expand(len(x), -1)).logits
        return result

    check_results(logits, batch)
    with backend(strict=True):
        ours = model.generate(batch[:1], max_new_tokens=5)
    check("stock's greedy tokens", ours.equal(model.generate(batch[:1], max_new_tokens=5)))


def run_on_images(model: Model) -> None:
    batch = torch.randn(2, 3, 224, 224)
    check_results(model, batch)
    compare_times("one image", lambda: model(batch[:1]))


def run_vit() -> None:
    model = load(transformers.AutoModel.from_pretrained, "facebook/dinov2-small")
    run_on_images(lambda x: model(x).last_hidden_state)


def run_resnet() -> None:
    run_on_images(load(timm.create_model, "hf_hub:timm/resnet18.a1_in1k", pretrained=True))


def run_mobilenet() -> None:
    run_on_images(load(timm.create_model, "mobilenetv3_large_100"))  # with random weights


if __name__ == "__main__":
    runs = [run_bert, run_llm, run_whisper, run_vit, run_resnet, run_mobilenet]
    by_name = {run.__name__.removeprefix("run_"): run for run in runs}
    chosen = [name.lower() for name in sys.argv[1:]] or by_name
    if not set(chosen) <= set(by_name):
        sys.exit(__doc__)
    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(f"Threads: {torch.get_num_threads()}")
    with torch.inference_mode():
        for name in chosen:
            by_name[name]()
    sys.exit(bool(failures))

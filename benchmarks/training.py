"""Training speed: the default path beside the plain layers, and the hardware's limit.

    python -m benchmarks.training PREPARED_FOLDER [RECIPE ...]

Passages are whole up to 400 tokens, in batches of 256. The default path is timed over a whole
epoch, once its kernels are compiled and its graphs recorded. The plain layers are timed over
the first `--plain-steps` of the same, shuffled epoch.
"""

import argparse
import gc
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from qaviz.models import kernels
from qaviz.models.architectures import build_model
from qaviz.models.batch import Batcher
from qaviz.models.devices import choose_device
from qaviz.training.distributed import World
from qaviz.training.prepared import Prepared
from qaviz.training.recipe import Recipe, load_recipe
from qaviz.training.schedule import BatchPlan, batch_plans
from qaviz.training.trainer import Trainer


def examples_a_second(trainer: Trainer, warm_up: list[BatchPlan], timed: list[BatchPlan]) -> float:
    list(trainer.run(warm_up))
    started = time.perf_counter()
    list(trainer.run(timed))  # Each loss is read, so the device has finished.
    return sum(len(plan.questions) for plan in timed) / (time.perf_counter() - started)


def one_of_each_shape(data: Prepared, epoch: list[BatchPlan]) -> list[BatchPlan]:
    batcher = Batcher(data.train.corpus, data.vectors, few_shapes=True)
    batches = (batcher.batch(plan.questions, plan.windows).tensors() for plan in epoch)
    shapes = (tuple(tensor.shape for tensor in batch) for batch in batches)
    return list(dict(zip(shapes, epoch, strict=True)).values())


def flops_an_example(
    recipe: Recipe, data: Prepared, epoch: list[BatchPlan], device: torch.device
) -> float:
    """Of the matrix products, forward and backward, in the batch nearest the mean length."""
    lengths = np.array([np.diff(plan.windows).mean() for plan in epoch])
    plan = epoch[int(np.abs(lengths - lengths.mean()).argmin())]
    model = build_model(recipe.architecture, data.vectors.size, recipe.hidden).to(device)
    batch = Batcher(data.train.corpus, data.vectors, device).batch(plan.questions, plan.windows)
    with (  # Fused RNNs would hide their products.
        kernels.forced(False),
        torch.backends.mkldnn.flags(False, allow_tf32=None),
        torch.backends.cudnn.flags(False),
        FlopCounterMode(display=False) as counter,
    ):
        model(batch).sum().backward()
    return float(counter.get_total_flops()) / len(plan.questions)


def peak_flops(device: torch.device) -> float:
    """What the device reaches on large bfloat16 matrix products."""
    size, repeats = (8192, 50) if device.type == "cuda" else (2048, 5)
    matrix = torch.randn(size, size, device=device, dtype=torch.bfloat16)
    float((matrix @ matrix)[0, 0])
    started = time.perf_counter()
    for _ in range(repeats):
        product = matrix @ matrix
    float(product[0, 0])
    return repeats * 2 * size**3 / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("recipes", nargs="*", default=["bidaf", "rnet", "match-lstm", "hybrid"])
    parser.add_argument("--plain-steps", type=int, default=20)
    parser.add_argument("--steps", type=int, help="Time the default path over fewer than an epoch.")
    options = parser.parse_args()
    data, world = Prepared.load(options.prepared), World(choose_device("auto"))
    on_gpu, limit = world.device.type == "cuda", peak_flops(world.device)
    print(f"{torch.cuda.get_device_name() if on_gpu else 'CPU'}: {limit / 1e12:.1f} TFLOP/s\n")
    print("| Model | Plain, examples/s | Default | Ratio | Share of the limit | Peak GPU GB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.recipes:
        recipe = replace(load_recipe(name), epochs=1, crops=[], passage_limit=400, batch_size=256)
        epoch = list(islice(batch_plans(data.train, recipe, 0), options.steps))
        with kernels.forced(False):
            some = epoch[: options.plain_steps]
            plain = examples_a_second(Trainer(recipe, data, world), some[:3], some)
        if on_gpu:
            gc.collect()  # The last trainer and its graphs refer to each other.
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        warm_up = one_of_each_shape(data, epoch) * 2
        default = examples_a_second(Trainer(recipe, data, world), warm_up, epoch)
        memory = f"{torch.cuda.max_memory_reserved() / 1e9:.1f}" if on_gpu else ""
        share = default * flops_an_example(recipe, data, epoch, world.device) / limit
        figures = f"{plain:,.0f} | {default:,.0f} | {default / plain:.1f}x | {share:.1%} | {memory}"
        print(f"| `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()

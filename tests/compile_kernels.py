"""Compile the kernels for a GPU that need not be here, and print what each asks of it.

python tests/compile_kernels.py CAPABILITY ARCHITECTURE...
"""

import sys
from types import SimpleNamespace

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget

from qaviz.data.corpus import Corpus
from qaviz.data.examples import Example
from qaviz.data.vectors import shipped_vectors
from qaviz.models import kernels
from qaviz.models.architectures import build_model
from qaviz.models.batch import Batcher
from qaviz.training.recipe import load_recipe

target = GPUTarget("cuda", int(sys.argv[1]), 32)
triton.runtime.driver.set_active(
    SimpleNamespace(
        get_current_target=lambda: target,
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
    )
)
launch, compiled = triton.JITFunction.run, {}


def compile_only(kernel, *arguments, warmup, **options):
    binary = launch(kernel, *arguments, warmup=True, **options)
    compiled[binary.hash] = f"{kernel.__module__}.{kernel.__name__}", binary.metadata.shared


triton.JITFunction.run = compile_only
corpus = Corpus.encode([Example("", "", "Gulls nest on the pier.", "Who nests?")])
batch = Batcher(corpus, shipped_vectors(), few_shapes=True).batch(np.arange(1))
for name in sys.argv[2:]:
    with kernels.forced(True), torch.autocast("cpu", torch.bfloat16):
        pointers = build_model(name, 300, load_recipe(name).hidden)(batch)
    pointers.sum().backward()
for name, shared_bytes in compiled.values():
    print(name, shared_bytes)

"""Loading a Hugging Face checkpoint, without its code and without pickles."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open

from qaviz.exceptions import QavizError
from qaviz.files import reading


def load_pretrained(name: str, attention: str | None) -> tuple[Any, Any]:
    """A question-answering model and its tokeniser. `name` is one on the Hub, or a folder."""
    try:
        import transformers
    except ImportError:
        raise QavizError(
            f"{name} needs the transformers package. Run: pip install transformers"
        ) from None
    for weights in Path(name).glob("*.safetensors"):  # The library would not say which is damaged.
        with reading(weights, SafetensorError), safe_open(weights, "numpy"):
            pass
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, loading = transformers.AutoModelForQuestionAnswering.from_pretrained(
            name,
            trust_remote_code=False,
            use_safetensors=True,
            attn_implementation=attention,
            dtype=torch.float32,
            output_loading_info=True,
        )
        tokeniser = transformers.AutoTokenizer.from_pretrained(
            name, trust_remote_code=False, split_special_tokens=True
        )
    except Exception as error:  # The Hub, the config and the weights each fail in their own way.
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise QavizError(f"Cannot load {name}: {cause}") from None
    if lacking := sorted(loading["missing_keys"]):
        raise QavizError(f"{name} is not trained to answer questions: it lacks {lacking[-1]}.")
    if not tokeniser.is_fast or len(tokeniser) <= len(tokeniser.all_special_tokens):
        raise QavizError(f"{name} lacks a tokenizer.json, which gives the offsets of its tokens.")
    return model.eval().requires_grad_(False), tokeniser


def input_limit(model: Any, most: int) -> int:
    """How many subwords to give it at once. RoBERTa keeps two of its positions for padding."""
    positions: int = getattr(model.config, "max_position_embeddings", 0)
    return min(most, positions - 2) if positions > 0 else most

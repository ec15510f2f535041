"""Loading a Hugging Face checkpoint, without its code and without pickles."""

import os
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from qaviz.exceptions import QavizError
from qaviz.files import reading

# By `model_type`. Each is tested against transformers' own outputs; others may differ silently.
FAMILIES = frozenset({
    "albert", "bart", "bert", "big_bird", "camembert", "data2vec-text", "deberta", "deberta-v2",
    "distilbert", "electra", "ernie", "gpt2", "longformer", "mbart", "megatron-bert", "mobilebert",
    "modernbert", "mpnet", "mt5", "rembert", "roberta", "roformer", "squeezebert", "t5",
    "xlm-roberta", "xlnet",
})  # fmt: skip
FILES = ["config.json", "model*.safetensors*", "tokenizer*", "*_tokens*.json", "vocab*"]
FILES += ["merges.txt", "*.model"]
NO_SAFETENSORS = (
    "it has no model.safetensors. Weights in a .bin file are a pickle, which can run code: if you "
    "trust them, load them with transformers and give qaviz the folder from save_pretrained."
)


def load_pretrained(name: str, attention: str | None) -> tuple[Any, Any]:
    """A question-answering model and its tokeniser. `name` is one on the Hub, or a folder."""
    try:
        import transformers
    except ImportError:
        raise QavizError(
            f"{name} needs the transformers package. Run: pip install transformers"
        ) from None
    # Otherwise transformers asks a service on the Hub to convert .bin weights, in public.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        folder = Path(name) if Path(name).is_dir() else _download(name)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        _check_family(config)
        if not any(folder.glob("*.safetensors")):
            raise QavizError(NO_SAFETENSORS)
        for weights in folder.glob("*.safetensors"):  # The library would not say which is damaged.
            with reading(weights, SafetensorError), safe_open(weights, "numpy"):
                pass
        if config.model_type == "big_bird":
            # It changes to this for good on its first short input, and all of ours are short to it.
            config.attention_type = "original_full"
        model, loading = transformers.AutoModelForQuestionAnswering.from_pretrained(
            folder,
            config=config,
            use_safetensors=True,
            attn_implementation=attention,
            dtype=torch.float32,
            output_loading_info=True,
            trust_remote_code=False,
        )
        tokeniser = transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, split_special_tokens=True
        )
    except Exception as error:  # The Hub, the config and the weights each fail in their own way.
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        cause = " ".join(lines[:2]) or type(error).__name__
        raise QavizError(f"Cannot load {name}: {cause}") from None
    if lacking := sorted(loading["missing_keys"]):
        raise QavizError(f"{name} is not trained to answer questions: it lacks {lacking[-1]}.")
    if not tokeniser.is_fast or len(tokeniser) <= len(tokeniser.all_special_tokens):
        raise QavizError(f"{name} lacks a tokenizer.json, which gives the offsets of its tokens.")
    return model.eval().requires_grad_(False), tokeniser


def reads_passage_first(tokeniser: Any) -> bool:
    """As XLNet does. transformers' training scripts tell by the side that is padded."""
    return bool(tokeniser.padding_side == "left")


def no_answer_slots(ids: Tensor, tokeniser: Any) -> Tensor:
    """Along the last axis, where the classification token is; with none, the first position."""
    slot = -1 if tokeniser.cls_token_id is None else tokeniser.cls_token_id
    return (ids == slot).int().argmax(dim=-1)


def input_limit(model: Any, most: int) -> int:
    """How many subwords to give it at once. RoBERTa keeps two of its positions for padding."""
    positions: int = getattr(model.config, "max_position_embeddings", 0)
    return min(most, positions - 2) if positions > 0 else most


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from transformers.utils.hub import cached_file

    # This request has a time limit. Asked for the revision, a silent Hub is awaited for ever.
    revision = Path(str(cached_file(name, "config.json"))).parent.name
    return Path(snapshot_download(name, revision=revision, allow_patterns=FILES))


def _check_family(config: Any) -> None:
    if config.model_type not in FAMILIES:
        known = ", ".join(sorted(FAMILIES))
        raise QavizError(f"qaviz does not support {config.model_type} models. It supports {known}.")
    if "XLNetForQuestionAnswering" in (config.architectures or ()):
        raise QavizError(
            "qaviz does not support XLNetForQuestionAnswering, whose ends depend on its starts. "
            "It supports XLNetForQuestionAnsweringSimple."
        )

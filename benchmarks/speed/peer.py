"""A small transformer, through transformers alone. It is spared decoding a span."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from qaviz.data.examples import Example

NAME = "deepset/tinyroberta-squad2"


class Peer:
    def __init__(self, *, with_attention: bool) -> None:
        transformers.utils.logging.disable_progress_bar()
        self._with_attention = with_attention
        self.tokeniser: Any = transformers.AutoTokenizer.from_pretrained(NAME)
        self._model = transformers.AutoModelForQuestionAnswering.from_pretrained(
            NAME, attn_implementation="eager" if with_attention else "sdpa"
        )

    def encode(self, batch: Sequence[Example], **options: Any) -> Any:
        texts = [e.question for e in batch], [e.passage for e in batch]
        return self.tokeniser(*texts, truncation=True, **options)

    def read(self, batch: Sequence[Example]) -> Any:
        inputs = self.encode(batch, padding=True, return_tensors="pt")
        with torch.inference_mode():
            return self._model(**inputs, output_attentions=self._with_attention)

"""A Hugging Face extractive question-answering checkpoint as a reader."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.data.tokens import has_tokens, storable
from qaviz.exceptions import QavizError
from qaviz.models.devices import map_on_threads
from qaviz.models.inference import batches_of, workers_for
from qaviz.models.points import Axis, is_hooked
from qaviz.models.pretrained import input_limit, no_answer_slots, reads_passage_first
from qaviz.readers.reader import Masks, Pair, Pointed, Reader
from qaviz.readers.transformer_points import LayerPoints, MaskedEmbeddings
from qaviz.readers.windows import overlapping

# The usual settings for fine-tuning on SQuAD.
INPUT_TOKENS = 384
OVERLAP_TOKENS = 128
SPARE_TOKENS = 4  # a window may gain some by being tokenised alone
MIN_WINDOW_TOKENS = 16
BATCH_TOKENS = 2048


@dataclass(frozen=True, eq=False)
class _Encoded:
    inputs: dict[str, Tensor]  # [length] each
    passage: Tensor  # positions, the no-answer slot first
    question: Tensor
    offsets: tuple[Array, Array]


class TransformerReader(Reader):
    def __init__(self, model: Any, tokeniser: Any) -> None:
        self.model, self._tokeniser = model, tokeniser
        self._lock = threading.Lock()  # Each call sets the shared tokeniser's options.
        self._size = input_limit(model, INPUT_TOKENS + SPARE_TOKENS) - SPARE_TOKENS
        self._size -= tokeniser.num_special_tokens_to_add(pair=True)
        self._token_offsets = lru_cache(maxsize=2)(self._find_offsets)

    def windows(self, passage: str, question: str) -> list[Span]:
        asked = len(self._token_offsets(question))
        if (room := self._size - asked) < MIN_WINDOW_TOKENS:
            raise QavizError(f"The question has {asked} subwords, too many for this model.")
        offsets = self._token_offsets(passage)
        overlap = max(min(OVERLAP_TOKENS, room // 2), min(self.max_answer_tokens, room * 3 // 4))
        windows = overlapping(passage, offsets, room, overlap)
        # To some tokenisers every space is a token, and enough of them fill a window.
        return [window for window in windows if has_tokens(window.of(passage))]

    def priors(self, passage: str, question: str, windows: Sequence[Span]) -> dict[Span, float]:
        """Its logits alone choose among windows, so that its scores are those published."""
        return dict.fromkeys(windows, 0)

    def offsets(self, passage: str, question: str) -> tuple[Array, Array]:
        return self._encode(passage, question).offsets

    def forward(self, passage: str, question: str, masks: Masks | None = None) -> Tensor:
        encoded, copies = self._encode(passage, question), len(masks[0]) if masks else 1
        inputs = self._padded([encoded] * copies)
        masking: AbstractContextManager[object] = nullcontext()
        if masks:
            scales = torch.ones(inputs["input_ids"].shape)
            scales[:, encoded.passage[1:]], scales[:, encoded.question] = masks[0][:, 1:], masks[1]
            masking = MaskedEmbeddings(self.model, scales)
        with masking:
            return self._logits(inputs, encoded)[..., encoded.passage].softmax(dim=-1)

    def workers(self) -> int:
        return workers_for(self.model)

    def point_each(self, pairs: Sequence[Pair]) -> Iterator[Pointed]:
        encoded = [self._encode(*pair) for pair in pairs]

        def point(numbers: Array) -> list[Pointed]:
            batch = [encoded[number] for number in numbers]
            with torch.inference_mode():
                logits = self._logits(self._padded(batch), batch[0]).cpu()
            scores = [row[:, each.passage] for row, each in zip(logits, batch, strict=True)]
            return [
                Pointed(n, s.softmax(dim=-1).numpy(), each.offsets[0], float(s.logsumexp(-1).sum()))
                for n, s, each in zip(numbers.tolist(), scores, batch, strict=True)
            ]

        lengths = np.array([len(each.inputs["input_ids"]) for each in encoded])
        workers = max(1, min(self.workers(), len(pairs)))
        # MobileBERT mixes each token's vector with the next one's, even if that is padding.
        is_alone = is_hooked() or self.model.config.model_type == "mobilebert"
        order, tokens = np.argsort(-lengths, kind="stable"), 0 if is_alone else BATCH_TOKENS
        for pointed in map_on_threads(point, batches_of(order, lengths, tokens, workers), workers):
            yield from pointed

    def _logits(self, inputs: dict[str, Tensor], layout: _Encoded) -> Tensor:
        """Hooks take every row of the batch to be laid out as `layout` is."""
        positions: dict[Axis, Tensor] = {"passage": layout.passage, "question": layout.question}
        length, depth = len(layout.inputs["input_ids"]), self.model.config.num_hidden_layers
        with LayerPoints(positions, length, depth) if is_hooked() else nullcontext():
            output = self.model(**inputs)
        return torch.stack([output.start_logits, output.end_logits], dim=1)

    def _padded(self, encoded: Sequence[_Encoded]) -> dict[str, Tensor]:
        fill = {"input_ids": self._tokeniser.pad_token_id or 0}
        return {
            name: pad_sequence([each.inputs[name] for each in encoded], True, fill.get(name, 0)).to(
                self.model.device
            )
            for name in encoded[0].inputs
        }

    def _encode(self, passage: str, question: str) -> _Encoded:
        texts = {"question": question, "passage": passage}
        roles = list(texts)[:: -1 if reads_passage_first(self._tokeniser) else 1]
        encoding = self._tokenise(*(texts[role] for role in roles), return_attention_mask=True)
        offsets = encoding.pop("offset_mapping")
        positions, found = [], []
        for role in ("passage", "question"):
            sequence, text = roles.index(role), texts[role]
            spans = {
                position: span
                for position, owner in enumerate(encoding.sequence_ids())
                if owner == sequence and (span := _trimmed(offsets[position], text))
            }
            if not spans:
                raise QavizError(f"This model's tokeniser finds nothing in the {role}.")
            positions.append(list(spans))
            found.append(np.array(list(spans.values())))
        inputs = {name: torch.tensor(values) for name, values in encoding.items()}
        slot = int(no_answer_slots(inputs["input_ids"], self._tokeniser))
        passage_positions = torch.tensor([slot, *positions[0]])
        return _Encoded(inputs, passage_positions, torch.tensor(positions[1]), (found[0], found[1]))

    def _find_offsets(self, text: str) -> list[tuple[int, int]]:
        offsets = self._tokenise(text, add_special_tokens=False)["offset_mapping"]
        return [_trimmed(span, text) or span for span in offsets]

    def _tokenise(self, *texts: str, **options: Any) -> Any:
        readable = map(storable, texts)
        with self._lock:
            return self._tokeniser(*readable, return_offsets_mapping=True, verbose=False, **options)


def _trimmed(offsets: tuple[int, int], text: str) -> tuple[int, int] | None:
    """Some tokens carry the space before them, and some are only space."""
    start, end = offsets
    piece = text[start:end]
    if not piece.strip():
        return None
    return end - len(piece.lstrip()), start + len(piece.rstrip())

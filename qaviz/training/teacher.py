"""A pretrained transformer's start and end scores, on our tokens, for a whole corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus, Texts
from qaviz.models.devices import has_fast_bf16
from qaviz.models.pretrained import input_limit, load_pretrained

KEPT_POSITIONS = 16
MAX_SUBWORDS = 512
BATCH_SUBWORDS = {"cpu": 4096, "cuda": 2**17}
TEXTS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class _Subwords:
    """Texts end to end, each with the special tokens that go around it in a pair."""

    rows: Tensor  # [subwords, 4]: its number, its segment, and where it starts and ends in ours
    bounds: Array

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)


class Teacher:
    def __init__(self, name: str, device: torch.device) -> None:
        model, self._tokeniser = load_pretrained(name, attention=None)
        self._model = model.to(device, torch.bfloat16 if has_fast_bf16(device) else torch.float32)
        self.device = device

    def logits(self, corpus: Corpus) -> Iterator[tuple[Array, Array, Array]]:
        """Some questions' numbers, and their `TeacherLogits.positions` and `TeacherLogits.scores`.

        A question that does not fit the model along with its passage is passed over.
        """
        probe = self._tokeniser("a", "a", return_token_type_ids=True)
        owners, special = probe.sequence_ids(), probe["input_ids"]
        before, between = special[: owners.index(0)], special[owners.index(0) + 1 : owners.index(1)]
        after, segment = special[owners.index(1) + 1 :], probe["token_type_ids"][-1]
        questions = self._encode(corpus.questions, corpus.words, (before, between), 0)
        passages = self._encode(corpus.passages, corpus.words, ([], after), segment, align=True)
        lengths = questions.lengths + passages.lengths[corpus.passage_of]
        limit = input_limit(self._model, MAX_SUBWORDS)
        waiting = np.argsort(-lengths, kind="stable")[np.count_nonzero(lengths > limit) :]
        while len(waiting):
            length = int(lengths[waiting[0]])
            some, waiting = np.split(waiting, [BATCH_SUBWORDS[self.device.type] // length])
            rows = self._joined(questions, some, passages, corpus.passage_of[some], length)
            yield some, *self._point(rows, int(corpus.passage_lengths[some].max()))

    def _encode(
        self,
        texts: Texts,
        spellings: list[str],
        around: tuple[list[int], list[int]],
        segment: int,
        align: bool = False,
    ) -> _Subwords:
        spelt = texts.spelt(spellings)
        if align:  # With single spaces, as the teacher reads them.
            texts = Texts.from_spacing(texts.words, texts.spaced, texts.bounds, spellings)
        numbers, places = [], []
        for first in range(0, len(spelt), TEXTS_AT_ONCE):
            encodings = self._tokeniser.backend_tokenizer.encode_batch(
                spelt[first : first + TEXTS_AT_ONCE], add_special_tokens=False
            )
            numbers += [[*around[0], *each.ids, *around[1]] for each in encodings]
            for text, each in enumerate(encodings if align else (), first):
                places.append(_places(each.offsets, texts.offsets_of(text)))
                places.append(np.full((len(around[1]), 2), -1))
        bounds = np.cumsum([0, *map(len, numbers)])
        rows = np.full((bounds[-1], 4), -1, np.int32)
        rows[:, 0], rows[:, 1] = np.fromiter(chain.from_iterable(numbers), np.int32), segment
        if align:
            rows[:, 2:] = np.concatenate(places)
        return _Subwords(torch.from_numpy(rows).to(self.device), bounds)

    def _joined(
        self, questions: _Subwords, asked: Array, passages: _Subwords, read: Array, length: int
    ) -> Tensor:
        """[batch, length, 4], and -1 at padding."""
        rows = torch.full((len(asked), length, 4), -1, device=self.device)
        position = torch.arange(length, device=self.device).expand(len(asked), -1)
        for subwords, texts in ((questions, asked), (passages, read)):
            ends = np.stack([subwords.bounds[texts], subwords.bounds[texts + 1]])
            start, end = torch.from_numpy(ends).to(self.device)[..., None]
            inside = (position >= 0) & (start + position < end)
            rows = torch.where(inside[..., None], subwords.rows[(start + position) * inside], rows)
            position = position - (end - start)
        return rows

    @torch.inference_mode()
    def _point(self, rows: Tensor, tokens: int) -> tuple[Array, Array]:
        is_real = rows[..., 0] >= 0
        numbers = rows[..., 0].where(is_real, self._tokeniser.pad_token_id or 0)
        inputs: dict[str, Any] = {"input_ids": numbers, "attention_mask": is_real.long()}
        if "token_type_ids" in self._tokeniser.model_input_names:
            inputs["token_type_ids"] = rows[..., 1] * is_real
        output = self._model(**inputs)
        logits = torch.stack([output.start_logits, output.end_logits], dim=1).float()
        # A token scores as its best subword. Index 0 collects those outside the passage.
        scores = logits.new_full((len(rows), 2, 1 + max(tokens, KEPT_POSITIONS)), -torch.inf)
        scores.scatter_reduce_(2, rows[..., 2:].mT + 1, logits, "amax")
        scores[..., 0] = torch.inf
        kept, positions = scores.topk(KEPT_POSITIONS)
        kept[..., 0] = logits[..., 0]
        return positions.short().cpu().numpy(), kept.half().cpu().numpy()


def _places(subwords: list[tuple[int, int]], tokens: Array) -> Array:
    """[subwords, 2]: the tokens in which each starts and ends."""
    starts, ends = np.array(subwords, np.int64).reshape(-1, 2).T
    found = [tokens[:, 1].searchsorted(starts, "right"), tokens[:, 0].searchsorted(ends) - 1]
    return np.stack(found, axis=1).clip(0, len(tokens) - 1)

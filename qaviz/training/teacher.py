"""A pretrained transformer's start and end scores, on our tokens, for a whole corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus, Texts
from qaviz.models.devices import has_fast_bf16
from qaviz.models.pretrained import (
    input_limit,
    load_pretrained,
    no_answer_slots,
    reads_passage_first,
)

KEPT_POSITIONS = 16
MAX_SUBWORDS = 512
BATCH_SUBWORDS = {"cpu": 4096, "mps": 2**14, "cuda": 2**17}
TEXTS_AT_ONCE = 20_000


class _Frame(NamedTuple):
    """A text's segment in a pair, and the special tokens around it, as (number, segment)."""

    before: list[tuple[int, int]]
    segment: int
    after: list[tuple[int, int]]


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
        is_reversed = reads_passage_first(self._tokeniser)
        asking, reading = self._frames()[:: -1 if is_reversed else 1]
        questions = self._encode(corpus.questions, corpus.words, asking)
        passages = self._encode(corpus.passages, corpus.words, reading, align=True)
        lengths = questions.lengths + passages.lengths[corpus.passage_of]
        limit = input_limit(self._model, MAX_SUBWORDS)
        waiting = np.argsort(-lengths, kind="stable")[np.count_nonzero(lengths > limit) :]
        while len(waiting):
            length = int(lengths[waiting[0]])
            some, waiting = np.split(waiting, [BATCH_SUBWORDS[self.device.type] // length])
            parts = [(questions, some), (passages, corpus.passage_of[some])]
            rows = self._joined(parts[::-1] if is_reversed else parts, length)
            yield some, *self._point(rows, int(corpus.passage_lengths[some].max()))

    def _frames(self) -> list[_Frame]:
        """For the first text of a pair, and the second."""
        probe = self._tokeniser("a", "a", return_token_type_ids=True)
        tokens = list(zip(probe["input_ids"], probe["token_type_ids"], strict=True))
        first, second = (np.flatnonzero(np.equal(probe.sequence_ids(), text)) for text in (0, 1))
        return [
            _Frame(tokens[: first[0]], tokens[first[0]][1], tokens[first[-1] + 1 : second[0]]),
            _Frame([], tokens[second[0]][1], tokens[second[-1] + 1 :]),
        ]

    def _encode(
        self, texts: Texts, spellings: list[str], frame: _Frame, align: bool = False
    ) -> _Subwords:
        spelt = texts.spelt(spellings)
        if align:  # With single spaces, as the teacher reads them.
            texts = Texts.from_spacing(texts.words, texts.spaced, texts.bounds, spellings)
        numbers, places = [], []
        for first in range(0, len(spelt), TEXTS_AT_ONCE):
            encodings = self._tokeniser.backend_tokenizer.encode_batch(
                spelt[first : first + TEXTS_AT_ONCE], add_special_tokens=False
            )
            numbers += [each.ids for each in encodings]
            for text, each in enumerate(encodings if align else (), first):
                places.append(_places(each.offsets, texts.offsets_of(text)))
        bounds = np.cumsum([0, *(len(frame.before + frame.after) + len(ids) for ids in numbers)])
        rows = np.full((bounds[-1], 4), -1, np.int32)
        for distance, token in enumerate(frame.before):
            rows[bounds[:-1] + distance, :2] = token
        for distance, token in enumerate(reversed(frame.after), 1):
            rows[bounds[1:] - distance, :2] = token
        is_text = rows[:, 0] < 0
        rows[is_text, 0] = np.fromiter(chain.from_iterable(numbers), np.int32)
        rows[is_text, 1] = frame.segment
        if align:
            rows[is_text, 2:] = np.concatenate(places)
        return _Subwords(torch.from_numpy(rows).to(self.device), bounds)

    def _joined(self, parts: list[tuple[_Subwords, Array]], length: int) -> Tensor:
        """From each part's texts of those numbers to [batch, length, 4], with -1 at padding."""
        count = len(parts[0][1])
        rows = torch.full((count, length, 4), -1, device=self.device)
        position = torch.arange(length, device=self.device).expand(count, -1)
        for subwords, texts in parts:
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
        slots = no_answer_slots(numbers, self._tokeniser)
        kept[..., 0] = logits.take_along_dim(slots[:, None, None], dim=2)[..., 0]
        return positions.short().cpu().numpy(), kept.half().cpu().numpy()


def _places(subwords: list[tuple[int, int]], tokens: Array) -> Array:
    """[subwords, 2]: the tokens in which each starts and ends."""
    starts, ends = np.array(subwords, np.int64).reshape(-1, 2).T
    found = [tokens[:, 1].searchsorted(starts, "right"), tokens[:, 0].searchsorted(ends) - 1]
    return np.stack(found, axis=1).clip(0, len(tokens) - 1)

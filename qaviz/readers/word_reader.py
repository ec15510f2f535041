"""The way in for a user's own PyTorch model."""

from abc import abstractmethod

import torch
from torch import Tensor

from qaviz.data.tokens import tokenise
from qaviz.exceptions import QavizError
from qaviz.readers.answer import NO_ANSWER_LABEL
from qaviz.readers.reader import Masks, Reader


class WordReader(Reader):
    """Write `embed` and `score`, and pass attention through an `AttentionPoint`."""

    @abstractmethod
    def embed(self, words: list[str]) -> Tensor:
        """[words, size]. A passage's first word is "[no answer]"."""

    @abstractmethod
    def score(self, passage: Tensor, question: Tensor) -> Tensor:
        """Start and end logits, [2, passage words]. Pointing at word 0 abstains."""

    def forward(self, passage: str, question: str, masks: Masks | None = None) -> Tensor:
        text = self.embed([NO_ANSWER_LABEL, *tokenise(passage).words])
        asked = self.embed(list(tokenise(question).words))
        copies = [(text, asked)]
        if masks:
            scales = zip(masks[0].to(text), masks[1].to(asked), strict=True)
            copies = [(text * one[:, None], asked * other[:, None]) for one, other in scales]
        logits = torch.stack([self.score(*copy) for copy in copies])
        if logits.shape[1:] != (2, len(text)):
            raise QavizError(f"score gave {list(logits.shape[1:])}, not [2, {len(text)}].")
        return logits.float().softmax(dim=-1)

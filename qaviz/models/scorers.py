"""How a passage word scores the question's words, inside `AttentionRNN`.

Each takes the passage, [2, passage, batch, size], and the question, [batch, question, size].
It returns a function from a step and the previous state to scores, [2, batch, 1, question].
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from qaviz.models.additive import additive_scores
from qaviz.models.directional import DirectionalLinear

ScoreStep = Callable[[int, Tensor], Tensor]


class AdditiveScorer(nn.Module):
    """The papers' own: v . tanh(W question + W passage + W state)."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.question_keys = DirectionalLinear(size, hidden, bias=False)
        self.passage_query = DirectionalLinear(size, hidden)
        self.state_query = DirectionalLinear(hidden, hidden, bias=False)
        self.score = nn.Parameter(torch.empty(hidden))
        self._start_by_matching(size, hidden)

    def forward(self, words: Tensor, question: Tensor) -> ScoreStep:
        keys = self.question_keys(question.expand(2, -1, -1, -1))
        queries = self.passage_query(words).unbind(1)
        add_state, score = self.state_query.adding(keys.dtype), self.score.to(keys.dtype)

        def scores(step: int, state: Tensor) -> Tensor:
            query = add_state(queries[step], state)
            return additive_scores(query.unsqueeze(2), keys, score)

        return scores

    @torch.no_grad()
    def _start_by_matching(self, size: int, hidden: int) -> None:
        """Start by preferring equal words, as a dot product does from the first step.

        sigmoid(d + 2) - sigmoid(d - 2) peaks at d = 0, so a pair of units that see the same
        projection d of (question word - passage word) scores nearness.
        """
        signs = torch.tensor([1.0, -1.0]).repeat(hidden)[:hidden]
        self.score.copy_(signs)
        self.passage_query.get_parameter("bias").copy_(2 * signs)
        for direction in range(2):
            projection = nn.init.orthogonal_(torch.empty(hidden // 2 + 1, size), gain=5)
            paired = projection.repeat_interleave(2, dim=0)[:hidden]
            self.question_keys.weights[direction].copy_(paired)
            self.passage_query.weights[direction].copy_(-paired)


class DotScorer(nn.Module):
    """question . passage. Like its subclasses, it ignores the state, so all steps go at once."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()

    def forward(self, words: Tensor, question: Tensor) -> ScoreStep:
        by_step = self.compare(words.transpose(1, 2), question).split(1, dim=2)
        return lambda step, state: by_step[step]

    def compare(self, passage: Tensor, question: Tensor) -> Tensor:
        return passage @ question.mT


class BilinearScorer(DotScorer):
    """question . W passage"""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__(size, hidden)
        self.weight = nn.Parameter(torch.eye(size))

    def compare(self, passage: Tensor, question: Tensor) -> Tensor:
        return passage @ (question @ self.weight).mT


class DistanceScorer(DotScorer):
    """-|question - passage|^2, less the passage's own length, which softmax ignores.

    The R-Net report prints this score without the minus sign, which would favour far words.
    """

    def compare(self, passage: Tensor, question: Tensor) -> Tensor:
        return 2 * passage @ question.mT - question.square().sum(dim=-1)[:, None]

"""R-Net's recurrences over one text on a CPU, without gradients.

A step is so small that calling an operation costs more than doing it. NumPy's calls are cheaper
than PyTorch's, and both directions share each one. A step's arrays are [2, 1, features].
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from qaviz.data.arrays import Array

ONE, HALF = np.float32(1), np.float32(0.5)


def suits(sequence: Tensor, mask: Tensor) -> bool:
    is_plain = not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    return len(sequence) == 1 and sequence.is_cpu and is_plain and bool(mask.all())


def run_gru(rightward: nn.RNNBase, leftward: nn.RNNBase, text: Tensor) -> Tensor:
    """[length, inputs] to [1, length, 2 * hidden]."""
    from_words, from_state, word_biases, state_biases = zip(
        *rightward.all_weights, *leftward.all_weights, strict=True
    )
    given = torch.stack(list(map(linear, (text, text.flip(0)), from_words, word_biases)))
    update = _gru(torch.stack(from_state).mT, torch.stack(state_biases)[:, None])
    state = np.zeros((2, 1, rightward.hidden_size), np.float32)
    return _side_by_side([state := update(each, state) for each in _by_step(given)])


def run_gated_attention(layer: Any, passage: Tensor, question: Tensor) -> Tensor:
    """An additive, gated `AttentionRNN` with a GRU. Its points can watch, but not intervene."""
    scorer, gate, cell = layer.scorer, layer.gate, layer.cell
    words, asked = torch.stack([passage, passage.flip(0)]), question.expand(2, -1, -1)
    # Halved, as sigmoid(x) = (1 + tanh(x / 2)) / 2. Softmax ignores the 1.
    keys, score = _array(scorer.question_keys(asked) / 2), _array(scorer.score / 2)
    state_query = _array(scorer.state_query.stacked(words.dtype) / 2)
    read, read_openings = _array(asked), _array(gate.from_attended(asked) / 2)
    from_input, bias = (
        _array(cell.from_input.stacked(words.dtype) / 2),
        _array(cell.from_input.bias),
    )
    update = _gru(cell.from_state.stacked(words.dtype), cell.from_state.bias)
    state, steps = np.zeros((2, 1, cell.hidden), np.float32), []
    by_word = words, scorer.passage_query(words) / 2, gate.from_word(words) / 2
    for word, query, word_opening in zip(*map(_by_step, by_word), strict=True):
        scores = (np.tanh(keys + (query + state @ state_query)) @ score)[:, None]
        weights = np.exp(scores - scores.max(axis=2, keepdims=True))
        weights /= weights.sum(axis=2, keepdims=True)
        twice_opening = np.tanh(word_opening + weights @ read_openings) + ONE
        fed = np.concatenate([word, weights @ read], axis=2) * twice_opening
        state = update(fed @ from_input + bias, state)
        steps.append((state, weights, twice_opening))
    states, attention, openings = zip(*steps, strict=True)
    layer.attention(_in_text_order(attention))
    gate.point(_in_text_order(openings) / 2)
    return _side_by_side(states)


def _gru(from_state: Tensor, state_bias: Tensor) -> Callable[[Array, Array], Array]:
    """From the input's share of the gates, and the state, to the next state."""
    weights, bias, hidden = _array(from_state), _array(state_bias), from_state.shape[1]
    sums = np.empty_like(bias)
    gates, (reset, keep, new) = sums[..., : 2 * hidden], np.split(sums, 3, axis=2)

    def update(given: Array, state: Array) -> Array:
        np.add(state @ weights, bias, out=sums)
        opened = np.tanh((gates + given[..., : 2 * hidden]) * HALF)
        np.add(opened * HALF, HALF, out=gates)
        candidate: Array = np.tanh(reset * new + given[..., 2 * hidden :])
        return np.asarray(candidate + keep * (state - candidate))

    return update


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


def _by_step(features: Tensor) -> Array:
    """[2, length, features] to [length, 2, 1, features]."""
    return _array(features.transpose(0, 1)[:, :, None])


def _in_text_order(steps: Any) -> Tensor:
    """[2, 1, length, features]"""
    rightward, leftward = np.stack(steps, axis=2)
    return torch.from_numpy(np.stack([rightward, leftward[:, ::-1]]))


def _side_by_side(states: Any) -> Tensor:
    return torch.cat(_in_text_order(states).unbind(), dim=-1)

"""See why an extractive question-answering model answered as it did.

>>> answer = qaviz.load("rnet").answer(passage, question)
>>> answer.text, answer.attention["context_to_question"].weights
"""

from pathlib import Path
from typing import TYPE_CHECKING

from qaviz.exceptions import QavizError
from qaviz.notebook import Displayable

if TYPE_CHECKING:
    from qaviz.readers.answer import Answer
    from qaviz.readers.reader import Reader

__all__ = ["QavizError", "load", "to_html"]
__version__ = "0.3.0"


def load(name: str | Path, device: str = "cpu") -> "Reader":
    """A reader, from a model's name, its folder or `hf:NAME`. `device` is cpu, cuda or auto."""
    from qaviz.readers.loading import load_reader  # Imports torch, which scoring does without.

    return load_reader(name, device)


def to_html(answer: "Answer") -> str:
    """An answer and its heatmap, as a notebook shows it."""
    from qaviz.figures.documents import answer_html

    return answer_html(answer)


Displayable.draw = to_html

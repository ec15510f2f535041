"""What files call their columns, and how a user names one that we do not know."""

import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import lru_cache

INDEX = "Unnamed: 0"  # a frame's index, as pandas names it on reading a table back

# For questions and predictions alike. Where a file has several of a kind, the earlier is meant.
NAMES = {
    "id": "id qid question_id uuid _id uid q_id qas_id example_id",
    "title": "title",
    "passage": "context passage paragraph context_text passage_text document story",
    "question": "question question_text query",
    "answers": "answers answers.text",
    "gold": "gold gold_answer gold_answers gold_text golden_answer golden_answers ground_truth "
    "ground_truths ground_truth_answer ground_truth_answers gt_answer reference references "
    "reference_answer reference_answers ref_answer true_answer expected_answer expected_output",
    "answer": "answer answer_text",  # gold, unless another column is
    "text": "text",  # a passage in Label Studio's files, an answer in flattened SQuAD
    "prediction": "prediction predicted prediction_text predictions predicted_answer "
    "predicted_text pred pred_answer model_answer model_prediction final_answer generated_answer",
    "output": "response output model_output generated_text",
    "answer_start": "answer_start answers.answer_start",
    "detected_answers": "detected_answers",
    "is_impossible": "is_impossible",
    "no_answer_score": "no_answer_probability no_answer_score",
}


@dataclass(frozen=True)
class Columns:
    """The user's own names for these columns. With None, a column is found by its usual names."""

    id: str | None = None
    passage: str | None = None
    question: str | None = None
    gold: str | None = None
    prediction: str | None = None


UNNAMED = Columns()


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """One spelling for `Ground Truth`, `ground_truth` and `groundTruth`."""
    return re.sub(r"(?<=.)[\s_.-]+", "", name.strip().lower())


_KINDS = {folded(name): kind for kind, names in NAMES.items() for name in names.split()}
_ORDER = {name: place for place, name in enumerate(_KINDS)}


def kind_of(name: str) -> str | None:
    return _KINDS.get(folded(name))


def of_kind(names: Iterable[str], *kinds: str) -> list[str]:
    found = (name for name in names if kind_of(name) in kinds)
    return sorted(found, key=lambda name: _ORDER[folded(name)])


def known_count(names: Iterable[object], columns: Columns) -> int:
    """How much `names` look like a header."""
    named = {folded(name) for name in astuple(columns) if name}
    return len({folded(str(name)) for name in names} & (_KINDS.keys() | named))


def listed(names: Iterable[str], most: int = 30) -> str:
    quoted = [repr(name[:40]) for name in names]
    return ", ".join(quoted[:most]) + (", …" if quoted[most:] else "")


def how_to_name(role: str) -> str:
    return f'`--{role}-column NAME`, or `columns={{"{role}": NAME}}` in Python'

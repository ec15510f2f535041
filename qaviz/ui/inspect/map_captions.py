"""What each attention map is called on a page, and how to read it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    label: str
    explanation: str
    bar_title: str = ""  # empty for a heatmap


VIEWS = {
    "context_to_question": View(
        "Context to question",
        "Each column is a passage word, and shows how it shares its attention among the "
        "question's words. A column sums to 1.",
    ),
    "self_matching": View(
        "Self-matching",
        "Each row is a passage word, and shows where in the passage it looks. "
        "A row sums to 1 over the whole passage. Colour follows the square root of the weight.",
    ),
    "pointer": View(
        "Start and end",
        "How likely each word is to start the answer, and to end it. "
        "To abstain, a model points at [no answer].",
        "Probability",
    ),
    "question_to_context": View(
        "Question to context",
        "Which passage words are most like some word of the question. "
        "The weights sum to 1 over the whole passage.",
        "Weight",
    ),
    "question_support": View(
        "Question support",
        "Each row is a question word, and shows where in the passage it looks for support. "
        "A row sums to 1 over the whole passage.",
    ),
    "rereading": View(
        "Rereading",
        "Each column is a passage word, and shows how it attends to the question once the "
        "question's words have looked for their support. A column sums to 1.",
    ),
    "question_gate": View(
        "Question gate",
        "How much of each word, and of what it drew from the question, the model lets through.",
        "Mean opening",
    ),
    "self_matching_gate": View(
        "Self-matching gate",
        "How much of each word, and of what it drew from the passage, the model lets through.",
        "Mean opening",
    ),
    "question_pooling": View(
        "Question pooling",
        "The question words from which the pointer network starts its search.",
        "Weight",
    ),
}


def view_of(name: str) -> View:
    """A user's own model may name other maps."""
    return VIEWS.get(name) or View(name.replace("_", " ").capitalize(), "")

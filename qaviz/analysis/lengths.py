"""How long a data set's texts are."""

from collections.abc import Sequence

from qaviz.data.examples import Example


def word_counts(examples: Sequence[Example]) -> dict[str, list[int]]:
    """The words in each distinct passage, each question, and each question's first answer."""
    texts = {
        "Passages": list(dict.fromkeys(example.passage for example in examples)),
        "Questions": [example.question for example in examples],
        "Answers": [example.answers[0].text for example in examples if example.answers],
    }
    return {name: [len(text.split()) for text in group] for name, group in texts.items() if group}

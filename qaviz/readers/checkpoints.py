"""A reader from a Hugging Face checkpoint."""

import torch

from qaviz.models.pretrained import load_pretrained
from qaviz.readers.transformer import TransformerReader

# A checkpoint does not say whether it learned to abstain. One that did, does so on some of these.
NEAR_MISSES = (
    "The ferry leaves the harbour at dawn. Ana Berg built it in 1950.",
    ("Who sank the ferry in 1950?", "When does the train leave?", "Who built the ferry in 1890?"),
)


def load_checkpoint(name: str, device: torch.device) -> TransformerReader:
    """`name` is one on the Hub, or a folder."""
    model, tokeniser = load_pretrained(name, "eager")  # Fused attention never forms its weights.
    reader = TransformerReader(model.to(device), tokeniser)
    passage, questions = NEAR_MISSES
    abstentions = sum(not reader.answer(passage, question).span for question in questions)
    trial = f"{len(questions)} trial questions that have no answer"
    if abstentions:
        reader.assumption = (
            f"This checkpoint is assumed to have learned to abstain, because it did so on "
            f"{abstentions} of {trial}."
        )
    else:
        reader.threshold = 1
        reader.assumption = (
            f"This checkpoint is assumed never to abstain, because it answered all {trial}."
        )
    return reader

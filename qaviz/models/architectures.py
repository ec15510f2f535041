"""Architectures by name. Each maps a `Batch` to start and end probabilities."""

from collections.abc import Callable
from functools import partial

from torch import nn

from qaviz.exceptions import QavizError
from qaviz.models.bidaf import BiDAF
from qaviz.models.hybrid import Hybrid
from qaviz.models.match_lstm import coattention, match_lstm
from qaviz.models.rnet import RNet
from qaviz.models.scorers import BilinearScorer, DistanceScorer, DotScorer

ARCHITECTURES: dict[str, Callable[..., nn.Module]] = {
    "bidaf": BiDAF,
    "bidaf-word": partial(BiDAF, characters=False),
    "rnet": RNet,
    "rnet-dot": partial(RNet, scorer=DotScorer),
    "rnet-bilinear": partial(RNet, scorer=BilinearScorer),
    "rnet-l2": partial(RNet, scorer=DistanceScorer),
    "match-lstm": match_lstm,
    "coattention": coattention,
    "hybrid": Hybrid,
    "hybrid-rereading": partial(Hybrid, rereads=True),
}
DECODERS = ("pointer", "lstm")
WITH_CHOICE_OF_DECODER = ("match-lstm", "coattention")


def check_architecture(architecture: str, decoder: str) -> None:
    """`decoder` is "" for the architecture's own."""
    if architecture not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise QavizError(f"Unknown architecture {architecture!r}. Choose from: {known}.")
    if decoder and (decoder not in DECODERS or architecture not in WITH_CHOICE_OF_DECODER):
        raise QavizError(
            f"{architecture} has no decoder {decoder!r}. "
            f"{' and '.join(WITH_CHOICE_OF_DECODER)} take {' or '.join(DECODERS)}."
        )


def build_model(
    architecture: str, vector_size: int, hidden: int, dropout: float = 0, decoder: str = ""
) -> nn.Module:
    check_architecture(architecture, decoder)
    options = {"decoder": decoder} if decoder else {}
    return ARCHITECTURES[architecture](vector_size, hidden, dropout, **options)

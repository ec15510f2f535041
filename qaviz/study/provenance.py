"""Saying which data, part, model and threshold a figure came from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from qaviz.store.results import Origin

if TYPE_CHECKING:
    import pandas as pd

SHORT = 12  # characters of a fingerprint


def about(label: str, origin: Origin, part: str = "all") -> dict[str, Any]:
    """`threshold` is None where only the predictions are known."""
    return {
        "model": label,
        "data": origin.data,
        "part": part,
        "threshold": origin.settings.threshold,
        "source": origin.source,
        "data_fingerprint": origin.data_fingerprint[:SHORT],
        "model_fingerprint": origin.model_fingerprint[:SHORT],
        "qaviz": origin.version,
    }


def described(label: str, origin: Origin, part: str = "all") -> str:
    """`about`, as a sentence."""
    made = [origin.source] * (origin.source != label)
    if origin.model_fingerprint:
        made.append(f"model {origin.model_fingerprint[:SHORT]}")
    if (threshold := origin.settings.threshold) is None:
        made.append("threshold not known")
    else:
        made.append("always answering" if threshold == 1 else f"threshold {threshold:g}")
    questions = "all questions" if part == "all" else f"the {part} half"
    return (
        f"{label} ({', '.join(made)}) on {questions} of {origin.data} "
        f"({origin.data_fingerprint[:SHORT]}), by qaviz {origin.version}."
    )


def assumptions(label: str, origin: Origin) -> list[str]:
    """What was decided for the user about abstaining."""
    if origin.settings.threshold_from == "data":
        return [
            f"{label} always answers here, because every question of {origin.data} has an answer. "
            "Choose a threshold to let it abstain."
        ]
    return [f"{label}: {origin.settings.assumption}"] * bool(origin.settings.assumption)


def stamped(
    table: "pd.DataFrame", origins: Mapping[str, Origin], part: str = "all"
) -> "pd.DataFrame":
    """With `about` in columns: of each row's model or, failing that, of them all."""
    facts = {label: about(label, origin, part) for label, origin in origins.items()}
    by_row = "model" in table and table["model"].isin(list(facts)).all()
    columns = {}
    for name in next(iter(facts.values())):
        values = {label: each[name] for label, each in facts.items()}
        if by_row:
            columns[name] = table["model"].map(values)
        elif len(distinct := set(values.values())) == 1:
            columns[name] = distinct.pop()
        elif name == "model":
            columns[name] = "; ".join(values)
        else:
            listed = (
                f"{label}: {each}" for label, each in values.items() if each not in (None, "")
            )
            columns[name] = "; ".join(listed)
    return table.assign(**{name: cells for name, cells in columns.items() if name not in table})

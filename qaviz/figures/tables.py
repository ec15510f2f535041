"""Tables for people to read, as CSV for a spreadsheet, and the score table as LaTeX."""

import re
from collections.abc import Iterable
from numbers import Number

import numpy as np
import pandas as pd

from qaviz.analysis.comparison import METRICS
from qaviz.analysis.statistics import ALPHA, TOO_FEW

# The tables of `summary_tables` that are for reading.
TITLES = {
    "scores": "Scores, with 95% intervals",
    "pairs": "B less A, with 95% intervals and paired tests (adjusted for the number of pairs)",
    "changes": "What B fixes and breaks against A",
    "points_lost": "F1 points lost to each category",
    "causes": "How the causes are known, and right answers that were withheld",
    "worst_slices": "Worst slices, by F1 (those by the answer are set against answerable F1)",
    "no_answer": "No-answer scores (the best threshold is chosen on these same questions)",
}
HEADERS = {
    "total": "Questions",
    "f1": "F1",
    "f1_low": "F1 from",
    "f1_high": "F1 to",
    "exact": "EM",
    "exact_low": "EM from",
    "exact_high": "EM to",
    "HasAns_f1": "Answerable F1",
    "HasAns_exact": "Answerable EM",
    "NoAns_f1": "Unanswerable F1 = EM",
    "reported_f1": "Report's F1",
    "reported_exact": "Report's EM",
    "best_f1": "Best F1",
    "dev_f1": "Dev F1",
    "dev_exact": "Dev EM",
    "dev_nll": "Dev NLL",
    "withheld_points": "Their F1 points",
    "low": "From",
    "high": "To",
    "gap_low": "Gap from",
    "gap_high": "Gap to",
    "p": "p",
    "p_adjusted": "Adjusted p",
    "qaviz": "qaviz",
}

_BOUNDS = ("low", "f1_low", "gap_low")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """With plain headers, a note where an interval is lacking, and no column that says nothing."""
    lacking = table[[name for name in _BOUNDS if name in table]].isna().any(axis="columns")
    if lacking.any() and "finding" not in table:
        table = table.assign(note=np.where(lacking, TOO_FEW, ""))
    table = table.dropna(axis="columns", how="all")
    table = table.drop(columns=["NoAns_exact", "kind"], errors="ignore")
    if "missing" in table and not table["missing"].any():
        table = table.drop(columns="missing")
    for name in table.columns.intersection(["p", "p_adjusted"]):
        table = table.assign(**{name: table[name].map(p_value).where(table[name].notna(), "")})
    if "metric" in table:
        table = table.assign(metric=table["metric"].replace(METRICS))
    if "small" in table:
        table = table.assign(small=table["small"].map({True: "small", False: ""}))
    return table.rename(columns=lambda name: HEADERS.get(name) or _header(name))


def interval(low: float, high: float, digits: int) -> str:
    """Of a difference."""
    return TOO_FEW if pd.isna(low) else f"{low:+.{digits}f} to {high:+.{digits}f}"


def p_value(p: float) -> str:
    """One that is under 0.05 never reads as 0.050."""
    if pd.isna(p):
        return TOO_FEW
    return "< 0.001" if p < 0.001 else f"{min(p, 0.049) if p < ALPHA else p:.3f}"


def _header(name: str) -> str:
    return name.replace("_", " ").capitalize() if name.isidentifier() and name.islower() else name


def csv_file(table: pd.DataFrame) -> bytes:
    """Text that starts like a formula gets an apostrophe. The byte-order mark is for Excel."""
    table = table.copy()
    # Numbers stay as they are: mapping would make floats of whole ones beside an empty cell.
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            cells = [_inert(cell) for cell in table.iloc[:, place]]
            table.isetitem(place, pd.Series(cells, table.index, object))
    text: str = table.rename(columns=_inert).to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig", "replace")


def latex_scores(scores: pd.DataFrame, about: Iterable[str] = ()) -> str:
    """From `score_table`, under the lines of `about` as comments. It needs the booktabs package."""
    header = ["Model", *(cell for name in METRICS.values() for cell in (name, r"95\% interval"))]
    rows = [
        # The braces keep a name's [ or * from joining the line break before it.
        ["{" + _one_line(row["model"]).translate(str.maketrans(_LATEX)) + "}"]
        + [cell for metric in METRICS for cell in _with_interval(row, metric)]
        for row in scores.to_dict("records")
    ]
    head, *body = (" & ".join(row) + r" \\" for row in [header, *rows])
    lines = [r"\begin{tabular}{lrcrc}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    # Only a line's end ends a comment, and TeX reads ^^M as one.
    comments = ["% " + re.sub(r"\^(?=\^)", "^ ", _one_line(line)) for line in about]
    return "\n".join([*comments, *lines, r"\end{tabular}", ""])


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _with_interval(row: dict[str, float], metric: str) -> tuple[str, str]:
    low, high = row[f"{metric}_low"], row[f"{metric}_high"]
    return f"{row[metric]:.2f}", TOO_FEW if pd.isna(low) else f"{low:.1f}--{high:.1f}"


def _inert(cell: object) -> object:
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        cell = " | ".join("" if each is None else str(each) for each in cell)
    if isinstance(cell, Number) or cell is None or cell is pd.NA or cell is pd.NaT:
        return cell
    return f"'{cell}" if _FORMULA.match(str(cell)) else str(cell)

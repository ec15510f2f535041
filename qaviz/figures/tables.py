"""Tables for people to read, as CSV for a spreadsheet, and the score table as LaTeX."""

import re

import pandas as pd

from qaviz.analysis.comparison import METRICS

# The tables of `summary_tables` that are for reading.
TITLES = {
    "scores": "Scores, with 95% intervals",
    "pairs": "B less A, with 95% intervals and paired tests",
    "changes": "What B fixes and breaks against A",
    "points_lost": "F1 points lost to each category",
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
    "low": "From",
    "high": "To",
    "p": "p",
}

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
    """With plain headers, and without the columns that say nothing."""
    table = table.dropna(axis="columns", how="all").drop(columns="NoAns_exact", errors="ignore")
    if "missing" in table and not table["missing"].any():
        table = table.drop(columns="missing")
    if "p" in table:
        table = table.assign(p=table["p"].map(p_value), metric=table["metric"].map(METRICS))
    if "small" in table:
        table = table.assign(small=table["small"].map({True: "small", False: ""}))
    return table.rename(columns=lambda name: HEADERS.get(name) or _header(name))


def interval(low: float, high: float, digits: int) -> str:
    """Of a difference. Too few paragraphs give none."""
    return "" if pd.isna(low) else f"{low:+.{digits}f} to {high:+.{digits}f}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _header(name: str) -> str:
    return name.replace("_", " ").capitalize() if name.isidentifier() and name.islower() else name


def csv_file(table: pd.DataFrame) -> bytes:
    """Text that starts like a formula gets an apostrophe. The byte-order mark is for Excel."""
    text: str = table.map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig", "replace")


def latex_scores(scores: pd.DataFrame) -> str:
    """From `score_table`. It needs the booktabs package."""
    header = ["Model", *(cell for name in METRICS.values() for cell in (name, r"95\% interval"))]
    rows = [
        # The braces keep a name's [ or * from joining the line break before it.
        ["{" + row["model"].translate(str.maketrans(_LATEX)) + "}"]
        + [cell for metric in METRICS for cell in _with_interval(row, metric)]
        for row in scores.to_dict("records")
    ]
    head, *body = (" & ".join(row) + r" \\" for row in [header, *rows])
    lines = [r"\begin{tabular}{lrcrc}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _with_interval(row: dict[str, float], metric: str) -> tuple[str, str]:
    low, high = row[f"{metric}_low"], row[f"{metric}_high"]
    return f"{row[metric]:.2f}", "" if pd.isna(low) else f"{low:.1f}--{high:.1f}"


def _inert(cell: object) -> object:
    if isinstance(cell, list):
        cell = " | ".join(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

"""Compare's views of all the chosen systems at once."""

from qaviz.analysis import comparison
from qaviz.analysis.comparison import METRICS
from qaviz.analysis.summary import lost_table
from qaviz.data.datasets import DEV, SAMPLE
from qaviz.figures.estimates import score_intervals
from qaviz.figures.results import lost_with_withheld, points_lost_bars
from qaviz.ui.common import frame, url
from qaviz.ui.common.tables import show_table
from qaviz.ui.compare.compared import Compared
from qaviz.ui.compare.side_by_side import side_by_side

ABOUT = {
    DEV: "Checkpoints and no-answer thresholds were chosen on the dev half, so the test half is "
    "the fair estimate. The report is Tianyi Liu's “Building a QA System using R-net” "
    "(Stanford CS224N); its test set has 120 more questions, whose answers are not public.",
    SAMPLE: "The sample is small and model-written. It shows kinds of error; rank on SQuAD.",
}


def scores_view(compared: Compared) -> None:
    scores = compared.comparison.scores.sort_values("f1", ascending=False)
    frame.chart(score_intervals(scores, url.segments("Metric", "metric", METRICS)))
    with show_table(scores, "scores", compared.stamp):
        frame.download("LaTeX", "scores.tex", compared.comparison.latex)
    frame.note(
        "Intervals allow for questions on one passage being alike. Two that overlap "
        "may still differ: see A against B. " + ABOUT.get(compared.data.name, "")
    )


def categories_view(compared: Compared) -> None:
    runs = dict(sorted(compared.runs.items(), key=lambda each: -each[1]["f1"].mean()))
    lost = {name: lost_with_withheld(run) for name, run in runs.items()}
    frame.chart(points_lost_bars(lost))
    frame.note(
        "What each model would gain if every error of a category were right. A whole bar is "
        "100 minus the model's F1. Right answers that the threshold withheld stand apart here, and "
        "within their categories in the table."
    )
    show_table(lost_table(runs), "points-lost", compared.stamp)


def missed_view(compared: Compared) -> None:
    missed = comparison.missed_by_all(compared.runs)
    frame.note(
        f"Every chosen model has an F1 of 0 on {len(missed):,} questions, "
        f"{int((~missed['answerable']).sum()):,} of them unanswerable. Look here for what no "
        "model can do, and for wrong gold answers."
    )
    side_by_side(compared, missed)

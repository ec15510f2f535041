"""HTML that stands alone: what a notebook shows, and a report."""

from collections.abc import Iterable, Mapping
from html import escape

import pandas as pd
import plotly.graph_objects as go

from qaviz.analysis import remedies
from qaviz.analysis.failures import category_counts, errors_of, failures_in_run, with_text
from qaviz.data.examples import Example
from qaviz.data.sentences import sentences_around
from qaviz.figures import cards, markup, palette
from qaviz.figures.estimates import score_intervals
from qaviz.figures.grids import Grid, grids, peak_of
from qaviz.figures.results import (
    ABOUT_REMEDIES,
    category_label,
    category_meaning,
    lost_with_withheld,
    points_lost_bars,
    remedy_cells,
)
from qaviz.figures.tables import TITLES, readable
from qaviz.readers.answer import Answer

NOTEBOOK_WORDS = 80
NOTEBOOK_CHARACTERS = 80
_HEAT_STYLE = """<style>
table.qa-heat { border-collapse: collapse; font-size: 11px; table-layout: auto; }
table.qa-heat tr { background: none !important; }
table.qa-heat td { min-width: 15px; height: 15px; padding: 0; }
table.qa-heat th { font-weight: 400; padding: 0 4px; text-align: right; white-space: nowrap; }
table.qa-heat tfoot th { padding: 4px 0; vertical-align: top; }
table.qa-heat tfoot span { writing-mode: vertical-rl; rotate: 180deg; }
</style>"""
_REPORT_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>qaviz report</title><style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2rem auto; }
body { padding: 0 1rem; color: #222; background: white; }
table { border-collapse: collapse; display: block; overflow-x: auto; font-size: 14px; }
td, th { padding: 3px 10px; text-align: right; border: 0; border-bottom: 1px solid #ddd; }
article { border: 1px solid #ddd; border-radius: 8px; padding: 1rem; margin: 0.7rem 0; }
body > details > summary { cursor: pointer; font-weight: 600; }
</style>"""


def answer_html(answer: Answer) -> str:
    """No script, so that it shows in any notebook, saved or live."""
    card = markup.block("qa-headline", answer.question) + cards.answer_card("", answer, None, {})
    if "context_to_question" in answer.attention:
        zoom = sentences_around(answer.candidates[0].span, answer.passage)
        card += _heat_table(grids({"": answer}, "context_to_question", zoom=zoom)[0])
    return markup.STYLE + _HEAT_STYLE + card


def summary_html(title: str, lines: Iterable[str], tables: Mapping[str, pd.DataFrame]) -> str:
    parts = [markup.STYLE, markup.block("qa-headline", title)]
    parts += [markup.block("qa-note", line) for line in lines]
    for heading, table in tables.items():
        parts += [markup.block("qa-strong", heading), _table(table.map(_shortened))]
    # The classes keep a notebook from typesetting what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def cause_tables(run: pd.DataFrame, examples: Mapping[str, Example]) -> dict[str, pd.DataFrame]:
    """Why a run's answers are wrong, for people to read, by heading."""
    causes = remedies.cause_table(run)
    ranked = pd.DataFrame(
        remedy_cells(remedies.remedies(run)), columns=["Remedy", "F1", "95% interval"]
    )
    tables = {
        f"What would help most. {ABOUT_REMEDIES}": ranked,
        f"Errors. {remedies.sample_note(run)}": readable(
            causes.assign(category=causes["category"].map(category_label))
        ),
        "Recurring causes": readable(remedies.recurring(run, examples)),
    }
    return {heading: table for heading, table in tables.items() if len(table)}


def report_html(
    title: str,
    lines: Iterable[str],
    tables: Mapping[str, pd.DataFrame],
    runs: Mapping[str, pd.DataFrame],
    examples: Mapping[str, Example],
    shown: int,
) -> str:
    """`summary_tables` of some aligned runs, and up to `shown` errors from each category."""
    parts = [_REPORT_HEAD, markup.STYLE, f"<h1>{escape(title)}</h1>"]
    parts += [markup.block("qa-note", line) for line in lines]
    charts = {
        "scores": _chart(score_intervals(tables["scores"], "f1"), with_library=True),
        "points_lost": _chart(
            points_lost_bars({name: lost_with_withheld(run) for name, run in runs.items()})
        ),
    }
    for name, heading in TITLES.items():
        if len(table := readable(tables[name])):
            parts += [f"<h2>{escape(heading)}</h2>", charts.get(name, ""), _table(table)]
    for model, run in runs.items():
        parts += [
            f"<h2>Errors of {escape(model)}</h2>",
            *(
                markup.block("qa-strong", heading) + _table(table)
                for heading, table in cause_tables(run, examples).items()
            ),
            markup.key(cards.FAILURE_MARKS),
        ]
        for category, count in category_counts(errors_of(run)).items():
            errors = errors_of(run, category=category).sample(min(shown, count), random_state=0)
            errors = with_text(errors, examples)
            failures = "".join(
                f"<article>{cards.failure_card(failure, row, can_unfold=False)}</article>"
                for failure, row in zip(
                    failures_in_run(errors, examples), errors.to_dict("records"), strict=True
                )
            )
            summary = f"<summary>{escape(category_label(category))}: {count:,}</summary>"
            about = markup.block("qa-note", category_meaning(category))
            parts.append(f"<details>{summary}{about}{failures}</details>" * bool(count))
    return "\n".join(parts)


def _table(table: pd.DataFrame) -> str:
    return str(table.to_html(index=False, float_format="{:.2f}".format, na_rep="", border=0))


def _shortened(cell: object) -> object:
    is_long = isinstance(cell, str) and len(cell) > NOTEBOOK_CHARACTERS
    return f"{str(cell)[:NOTEBOOK_CHARACTERS]}…" if is_long else cell


def _chart(figure: go.Figure, with_library: bool = False) -> str:
    figure.update_layout(template="plotly_white")
    html: str = figure.to_html(
        {"displayModeBar": False}, full_html=False, include_plotlyjs=with_library
    )
    return html


def _heat_table(grid: Grid) -> str:
    peak = peak_of([grid])
    rows = "".join(
        f"<tr><th>{escape(label)}</th>"
        + "".join(
            f'<td style="background:{palette.heat(weight / peak)}" title="{weight:.3f}"></td>'
            for weight in weights[:NOTEBOOK_WORDS]
        )
        + "</tr>"
        for label, weights in zip(grid.y.labels, grid.values, strict=True)
    )
    words = "".join(
        f"<th><span>{escape(word)}</span></th>" for word in grid.x.labels[:NOTEBOOK_WORDS]
    )
    foot = f"<tfoot><tr><th></th>{words}</tr></tfoot>"
    return f'<table class="qa-heat"><tbody>{rows}</tbody>{foot}</table>'

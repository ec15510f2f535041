"""One attention map of one or more answers, with its controls and downloads."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from qaviz.data.examples import Span
from qaviz.data.sentences import sentence_spans, sentences_around
from qaviz.figures import paper
from qaviz.figures.attention import heatmaps, token_bars
from qaviz.figures.grids import Grid, grids
from qaviz.readers.answer import Answer, TokenAxis
from qaviz.ui.common import frame, url
from qaviz.ui.inspect.map_captions import view_of

CONTROL_WIDTH = 340
READABLE_COLUMNS = 200


def leading(answers: Mapping[str, Answer]) -> Answer:
    """Of models that disagree, the views follow one that answers."""
    return max(answers.values(), key=lambda answer: answer.span is not None)


def map_view(
    answers: Mapping[str, Answer],
    name: str,
    gold: Span | None,
    *,
    prefix: str = "",
    head: str | None = None,
    is_change: bool = False,
) -> None:
    """`prefix` keeps a second view's controls apart. With no `head`, the user chooses one."""
    heat, bar_title = leading(answers).attention[name], view_of(name).bar_title
    sources = [heat.row_axis.source, heat.column_axis.source]
    zoom = column_zoom = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if sources == ["passage", "passage"]:
            zoom = _choose_zoom("Words that attend", f"{prefix}zoom", answers, gold, "answer")
            default = "all" if len(heat.columns) <= READABLE_COLUMNS else "answer"
            column_zoom = _choose_zoom(
                "Words attended to", f"{prefix}attended", answers, gold, default
            )
        elif "passage" in sources:
            zoom = _choose_zoom(
                "Zoom", f"{prefix}zoom", answers, gold, "all" if bar_title else "answer"
            )
        head = choose_head(answers, name, f"{prefix}head") if head is None else head
        shown = grids(answers, name, zoom=zoom, column_zoom=column_zoom, gold=gold, head=head)
        _offer_files(shown, answers, name, prefix, is_change)
    for grid in shown:
        if grid.rescaling:
            frame.note(f"{grid.name}: {grid.rescaling}")
    figure = token_bars(shown, bar_title) if bar_title else heatmaps(shown, is_change=is_change)
    frame.chart(figure, **({"key": f"{prefix}map"} if prefix else {}))


def choose_head(answers: Mapping[str, Answer], name: str, parameter: str) -> str:
    heads = [head for answer in answers.values() for head in answer.attention[name].heads if head]
    if not heads:
        return ""
    options = {each: each.capitalize() for head in heads for each in (head.partition(",")[0], head)}
    heat = next(iter(answers.values())).attention[name]
    if len(answers) == 1 and heat.shares:
        options = {each: f"{text} ({heat.share_of(each):.0%})" for each, text in options.items()}
    label = "Layer and head" if any("," in head for head in heads) else "Direction"
    about = "Some layers attend several times over: in each reading direction, or with each head."
    return url.select(label, parameter, {"": "Mean of all"} | options, width=230, help=about)


def sentences_in_view(answer: Answer) -> dict[str, tuple[str, Span]]:
    """By number: a label, and the part of the sentence that is in the answer's window."""
    window, text = answer.window, answer.window.of(answer.passage)
    spans = [span for span in sentence_spans(text) if span.of(text).strip()]
    return {
        str(number): (
            f"{number}. {textwrap.wrap(span.of(text), 50)[0]} …",
            span.shifted(window.start),
        )
        for number, span in enumerate(spans, 1)
    }


def numbered_words(axis: TokenAxis) -> dict[str, str]:
    """By position: a label that tells a word from its repeats."""
    first = 0 if axis.source == "passage" else 1  # The passage's slot takes number 0.
    return {str(i): f"{label} (word {i + first})" for i, label in enumerate(axis.labels)}


def _choose_zoom(
    label: str, name: str, answers: Mapping[str, Answer], gold: Span | None, default: str
) -> Span | None:
    answer = leading(answers)
    window, best = answer.window, answer.candidates[0].span
    zooms: dict[str, tuple[str, Span | None]] = {}
    for key, about, span in (("answer", "likeliest answer", best), ("gold", "gold answer", gold)):
        if span and window.overlaps(span):
            around = sentences_around(span.shifted(-window.start), window.of(answer.passage))
            zooms[key] = f"The {about}'s sentence", around.shifted(window.start)
    zooms["all"] = "The whole passage" if len(answer.windows) == 1 else "All of this part", None
    zooms |= sentences_in_view(answer)
    labels = {key: about for key, (about, _) in zooms.items()}
    return zooms[
        url.select(label, name, labels, default if default in zooms else "all", width=CONTROL_WIDTH)
    ][1]


def _offer_files(
    shown: Sequence[Grid], answers: Mapping[str, Answer], name: str, prefix: str, is_change: bool
) -> None:
    with st.popover("Save", key=f"{prefix}save"):
        with frame.reporting_problems():
            paper.check_drawable(shown)
            if lacking := paper.missing_font_note(shown):
                frame.note(lacking)
            for kind in paper.IMAGE_FORMATS:
                draw = partial(paper.heatmap_file, shown, kind, is_change=is_change)
                frame.download(kind.upper(), f"{prefix}{name}.{kind}", draw)
        frame.download(
            "Arrays (.npz)", f"{prefix}{name}.npz", partial(paper.attention_file, answers, name)
        )

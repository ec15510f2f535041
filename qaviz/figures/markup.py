"""Text as HTML, with spans marked or shaded. Every string from outside is escaped here."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby, pairwise

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.data.sentences import sentence_spans
from qaviz.figures import palette
from qaviz.readers.answer import TokenAxis

STYLE = f"""<style>
.qa-text {{ white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.75; }}
.qa-folded:not(:has(details[open])) .far, .qa-folded:has(details[open]) .gap {{ display: none; }}
.qa-folded summary {{ cursor: pointer; }}
.qa-text mark, .qa-key mark {{ color: inherit; background: none; padding: 1px 0; }}
mark.predicted.predicted {{ background: {palette.PREDICTED}59; }}
mark.declined {{ outline: 1.5px dashed {palette.PREDICTED}; }}
mark.gold {{ border-bottom: 3px solid {palette.GOLD}; }}
mark.evidence, mark.changed {{
  font-weight: 700; text-decoration: underline wavy {palette.EVIDENCE} 1.5px;
  text-underline-offset: 3px; text-decoration-skip-ink: none;
}}
mark.removed {{ text-decoration: line-through {palette.EVIDENCE} 2px; }}
.qa-word {{ border-radius: 3px; padding: 1px 0; }}
.qa-word.chosen {{ outline: 2px solid {palette.PREDICTED}; }}
.qa-key, .qa-note {{ font-size: 0.875rem; opacity: 0.8; overflow-wrap: anywhere; }}
.qa-key mark {{ margin-right: 0.9rem; }}
.qa-headline {{ font-size: 1.25rem; font-weight: 600; line-height: 1.35; }}
.qa-headline {{ overflow-wrap: anywhere; }}
.qa-facts {{ display: grid; grid-template-columns: auto 1fr; gap: 0 0.8rem; margin: 0.4rem 0; }}
.qa-facts.qa-facts {{ padding: 0; font-size: 0.92rem; }}
.qa-facts dt {{ opacity: 0.7; font-weight: 400; }}
.qa-facts dd {{ margin: 0; overflow-wrap: anywhere; white-space: pre-line; }}
.qa-columns {{ display: grid; gap: 0.6rem 2rem; }}
.qa-columns {{ grid-template-columns: repeat(auto-fit, minmax(max(14rem, 28%), 1fr)); }}
.qa-card {{ container-type: inline-size; }}
@container (width < 22rem) {{
  .qa-card .qa-facts {{ display: block; }}
  .qa-card .qa-facts dd {{ margin-bottom: 0.3rem; }}
  .qa-card dt {{ float: left; margin-right: 0.5rem; }}
}}
.qa-rule.qa-rule {{ margin: 0.4rem 0; border: 0; border-top: 1px solid {palette.NEUTRAL}66; }}
.qa-strong {{ font-weight: 600; overflow-wrap: anywhere; }}
.qa-table {{ border-collapse: collapse; width: 100%; font-size: 0.92rem; }}
.qa-table + .qa-text, .qa-table + .qa-folded {{ margin-top: 0.6rem; }}
.qa-table th {{ font-weight: 400; opacity: 0.7; text-align: left; }}
.qa-table td, .qa-table th {{ padding: 0.3rem 1rem 0.3rem 0; vertical-align: top; }}
.qa-table td {{ border-top: 1px solid {palette.NEUTRAL}44; overflow-wrap: break-word; }}
.qa-notice {{ padding: 0.8rem 1rem; border-radius: 0.5rem; overflow-wrap: anywhere; }}
.qa-notice {{ background: {palette.heat(0.13)}; }}
.qa-notice.problem {{ background: {palette.PREDICTED}30; }}
</style>"""

AROUND = 300  # characters of an excerpt on each side of a mark
MARK_NAMES = {
    "predicted": "predicted answer",
    "declined": "best span, not given",
    "gold": "gold answer",
    "evidence": "evidence",
    "changed": "changed",
    "removed": "removed by the experiment",
}


def block(css_class: str, text: str) -> str:
    return f'<div class="{css_class}">{escape(text)}</div>'


def facts(pairs: Mapping[str, str]) -> str:
    items = "".join(f"<dt>{escape(k)}</dt><dd>{escape(v)}</dd>" for k, v in pairs.items() if v)
    return f'<dl class="qa-facts">{items}</dl>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f'<table class="qa-table">{line("th", header)}{body}</table>'


def folded_table(header: Sequence[str], rows: Sequence[Sequence[str]], shown: int) -> str:
    """The rows past the first few show on request."""
    if len(rows) <= shown:
        return table(header, rows)
    toggle = f'<details><summary class="qa-note">All {len(rows)}</summary></details>'
    short, whole = table(header, rows[:shown]), table(header, rows)
    both = f'<div class="gap">{short}</div><div class="far">{whole}</div>'
    return f'<div class="qa-folded">{both}{toggle}</div>'


def columns(cards: Iterable[str]) -> str:
    """Pieces of HTML, as many in a row as fit."""
    return f'<div class="qa-columns">{"".join(f"<div>{card}</div>" for card in cards)}</div>'


def key(kinds: Iterable[str]) -> str:
    marks = "".join(f'<mark class="{kind}">{MARK_NAMES[kind]}</mark> ' for kind in kinds)
    return f'<div class="qa-key">{marks}</div>'


def legend(colours: Iterable[tuple[str, str]]) -> str:
    """Names with their colours, which are our own."""
    lines = (
        f'<div><span style="color:{colour}">■</span> {escape(name)}</div>'
        for name, colour in colours
    )
    return f'<div class="qa-note">{"".join(lines)}</div>'


def marked(text: str, css_class: str = "", **marks: Sequence[Span | None]) -> str:
    """`text` with the spans of each kind in `MARK_NAMES` marked. Spans may overlap."""
    return f'<div class="qa-text {css_class}">{_marked(text, Span(0, len(text)), marks)}</div>'


def folded(text: str, **marks: Sequence[Span | None]) -> str:
    """Like `marked`, but sentences away from the marks show only on request."""
    kept = [span for spans in marks.values() for span in spans if span]
    gap = '<span class="gap">… </span>' if kept else ""
    parts, is_folded = [], False
    for near, group in groupby(sentence_spans(text), lambda s: any(map(s.overlaps, kept))):
        sentences = list(group)
        part = _marked(text, Span(sentences[0].start, sentences[-1].end), marks)
        parts.append(part if near else f'{gap}<span class="far">{part}</span>')
        is_folded |= not near
    toggle = '<details><summary class="qa-note">Whole passage</summary></details>' * is_folded
    return f'<div class="qa-folded"><div class="qa-text">{"".join(parts)}</div>{toggle}</div>'


def excerpt(text: str, **marks: Sequence[Span | None]) -> str:
    """Like `marked`, with only the text around the marks, or else the start."""
    parts: list[Span] = []
    kept = [span for spans in marks.values() for span in spans if span] or [Span(0, 0)]
    for span in sorted(kept, key=lambda span: span.start):
        start, end = max(0, span.start - AROUND), min(len(text), span.end + AROUND)
        if parts and start <= parts[-1].end:
            start, end = parts[-1].start, max(end, parts.pop().end)
        parts.append(Span(start, end))
    pieces = [""] * (parts[0].start > 0) + [_marked(text, part, marks) for part in parts]
    return f'<div class="qa-text">{" … ".join(pieces + [""] * (parts[-1].end < len(text)))}</div>'


def _marked(text: str, part: Span, marks: Mapping[str, Sequence[Span | None]]) -> str:
    spans = [(kind, span) for kind, of_kind in marks.items() for span in of_kind if span]
    edges = {edge for _, span in spans for edge in (span.start, span.end)}
    cuts = {part.start, part.end} | {edge for edge in edges if part.start < edge < part.end}
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        kinds = dict.fromkeys(kind for kind, span in spans if span.overlaps(Span(start, end)))
        piece = escape(text[start:end])
        pieces.append(f'<mark class="{" ".join(kinds)}">{piece}</mark>' if kinds else piece)
    return "".join(pieces)


def shaded(text: str, axis: TokenAxis, weights: Array, peak: float, chosen: int = -1) -> str:
    """The part of `text` that `axis` covers, each token shaded by its weight up to `peak`."""
    parts, written = [], next(span.start for span in axis.spans if span)
    for position, (label, span) in enumerate(zip(axis.labels, axis.spans, strict=True)):
        if span:
            parts.append(escape(text[written : span.start]))
            written = span.end
        weight = float(weights[position])
        colour = palette.heat(0.75 * weight / peak if peak else 0)
        parts.append(
            f'<span class="qa-word{" chosen" * (position == chosen)}" '
            f'style="background:{colour}" title="weight {weight:.3f}">{escape(label)}</span>'
            + ("" if span else " ")
        )
    return f'<div class="qa-text">{"".join(parts)}</div>'

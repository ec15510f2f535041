"""Heatmaps as files for a paper, and attention as arrays."""

import io
import logging
import threading
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qaviz.exceptions import QavizError
from qaviz.figures import palette
from qaviz.figures.fonts import MAIN_FONT, fonts_for
from qaviz.figures.grids import Grid, Side, peak_of
from qaviz.readers.answer import Answer

IMAGE_FORMATS = ("png", "svg", "pdf")
MAX_CELLS = 400_000  # Each is a shape of its own.
CELL_INCHES = 0.16
MAX_INCHES = 24
LABEL_INCHES = 1.5
_DRAWING = threading.Lock()  # Matplotlib's settings are global.

log = logging.getLogger(__name__)


def heatmap_file(shown: Sequence[Grid], image_format: str, *, is_change: bool = False) -> bytes:
    """In SVG and PDF, cells are shapes and labels are text."""
    import matplotlib

    check_drawable(shown)
    if image_format != "svg" and (note := missing_font_note(shown)):  # SVG's viewer finds fonts.
        log.warning("%s", note)
    settings: Any = {
        "font.family": fonts_for(_text_of(shown)).families,
        "font.size": 9,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    }
    content = io.BytesIO()
    with _DRAWING, matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        _figure(shown, is_change).savefig(
            content, format=image_format, dpi=200, bbox_inches="tight"
        )
    return content.getvalue()


def missing_font_note(shown: Sequence[Grid]) -> str | None:
    """What to install, if a PNG or PDF of these would have boxes for letters."""
    if not (missing := fonts_for(_text_of(shown)).missing):
        return None
    return (
        f"No installed font has {len(missing)} of this figure's characters, such as "
        f"“{missing[:5]}”, so PNG and PDF draw boxes for them. Save it as SVG, or install the Noto "
        "font for their script (on Debian and Ubuntu, fonts-noto-cjk and fonts-noto-core)."
    )


def check_drawable(shown: Sequence[Grid]) -> None:
    if (cells := sum(grid.values.size for grid in shown)) > MAX_CELLS:
        raise QavizError(f"A figure holds {MAX_CELLS:,} cells, and this has {cells:,}. Zoom in.")


def attention_file(answers: Mapping[str, Answer], name: str) -> bytes:
    """NumPy's .npz. With several models, each key starts with the model's name and a slash."""
    arrays: dict[str, Any] = {}
    for model, answer in answers.items():
        heat, prefix = answer.attention[name], f"{model}/" if len(answers) > 1 else ""
        parts = {"weights": heat.weights, "rows": heat.rows, "columns": heat.columns}
        parts |= {"heads": list(heat.heads.values()), "head_names": list(heat.heads)}
        arrays |= {prefix + key: np.array(value) for key, value in parts.items()}
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def _figure(shown: Sequence[Grid], is_change: bool) -> Any:
    from matplotlib.colors import Normalize, PowerNorm
    from matplotlib.figure import Figure

    rows, columns = np.max([grid.values.shape for grid in shown], axis=0)
    cell = min(CELL_INCHES, MAX_INCHES / max(rows, columns))
    size = cell * columns + 1.5 * LABEL_INCHES, (cell * rows + LABEL_INCHES) * len(shown)
    figure, peak = Figure(figsize=size, layout="constrained"), peak_of(shown)
    scale = (
        Normalize(-peak, peak)
        if is_change
        else PowerNorm(0.5 if shown[0].is_spread else 1, 0, peak)
    )
    panels = figure.subplots(len(shown), squeeze=False)[:, 0]
    for axes, grid in zip(panels, shown, strict=True):
        edges = (np.arange(count + 1) - 0.5 for count in reversed(grid.values.shape))
        mesh = axes.pcolormesh(
            *edges, grid.values, norm=scale, cmap="RdBu" if is_change else "Blues"
        )
        mesh.set(edgecolor="face", linewidth=0.2)  # Viewers draw seams between bare cells.
        axes.invert_yaxis()
        # Other fonts may have no bold, which Matplotlib would warn of.
        bold = {"fontweight": "bold", "fontfamily": MAIN_FONT}
        is_plain = fonts_for(name := _printable(grid.name)).families == [MAIN_FONT]
        axes.set_title(name, loc="left", **(bold if is_plain else {}))
        axes.set_title(grid.rescaling.replace("; ", ";\n"), loc="right", fontsize=7)
        _label(axes.xaxis, grid.x, axes.axvspan, cell, rotation=90)
        _label(axes.yaxis, grid.y, axes.axhspan, cell, rotation=0)
    bar: Any = figure.colorbar(
        mesh, ax=panels, label="Change" if is_change else "Weight", pad=0.015
    )
    bar.solids.set(rasterized=False, edgecolor="face")
    return figure


def _label(axis: Any, side: Side, box: Any, cell_inches: float, rotation: int) -> None:
    labels = list(map(_printable, side.labels))
    axis.set_ticks(range(len(labels)), labels, rotation=rotation, fontsize=min(8, 60 * cell_inches))
    axis.set_tick_params(length=0)
    axis.set_label_text(side.title)
    for kind, (first, last) in side.boxes.items():
        colour, is_dotted = palette.BOXES[kind]
        style = "dotted" if is_dotted else "solid"
        box(first - 0.5, last + 0.5, fill=False, edgecolor=colour, linestyle=style, linewidth=1.3)


def _text_of(shown: Sequence[Grid]) -> str:
    sides = [side for grid in shown for side in (grid.x, grid.y)]
    texts = [grid.name for grid in shown] + [t for s in sides for t in (s.title, *s.labels)]
    return _printable("".join(texts))


def _printable(text: str) -> str:
    joiners = "\u200c\u200d"  # They are part of Hindi's and Persian's spelling.
    return "".join(each if each.isprintable() or each in joiners else "\ufffd" for each in text)

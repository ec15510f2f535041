"""Figures whose words Matplotlib's own font cannot draw."""

import warnings

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from qaviz.figures.grids import Grid, Side
from qaviz.figures.paper import heatmap_file

WORDS = ["钟", "घ"]
SHOWN = [Grid("map", np.eye(2), Side("x", WORDS, {}), Side("y", ["a", "b"], {}), False, False)]


def font_with(character, path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 700))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "letter"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): "letter"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (800, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_each_script_gets_an_installed_font(tmp_path, monkeypatch, caplog):
    fonts = [font_with(word, tmp_path / f"Script{n}.ttf") for n, word in enumerate(WORDS)]
    (tmp_path / "broken.ttf").write_text("not a font")
    fonts.append(str(tmp_path / "broken.ttf"))
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: fonts)
    content = heatmap_file(SHOWN, "pdf")
    assert b"Script0" in content and b"Script1" in content
    assert not caplog.records


@pytest.mark.parametrize(("image_format", "messages"), [("png", 1), ("pdf", 1), ("svg", 0)])
def test_with_no_such_font_one_message_says_what_to_install(
    image_format, messages, monkeypatch, caplog
):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with warnings.catch_warnings(record=True) as raw:
        warnings.simplefilter("always")
        heatmap_file(SHOWN, image_format)
    assert not raw
    assert ["fonts-noto-cjk" in each.message for each in caplog.records] == [True] * messages

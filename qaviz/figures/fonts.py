"""The installed fonts that, between them, can draw a text."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

MAIN_FONT = "DejaVu Sans"  # Matplotlib's own


class Fonts(NamedTuple):
    families: list[str]
    missing: str  # the characters that none has


def fonts_for(text: str) -> Fonts:
    from matplotlib import font_manager

    families = [MAIN_FONT]
    missing = set(text) - _drawn(font_manager.findfont(MAIN_FONT), frozenset(text))
    # Matplotlib's own list of fonts is a cache, which lacks those installed since it was made.
    paths = sorted(font_manager.findSystemFonts()) if missing else []
    drawn = {path: _drawn(path, frozenset(missing)) for path in paths}
    while useful := [path for path in paths if drawn[path] & missing]:
        best = max(useful, key=lambda path: (len(drawn[path] & missing), _plainness(path)))
        families.append(_registered(best))
        missing -= drawn[best]
    return Fonts(families, "".join(sorted(missing)))


def _drawn(path: str, characters: frozenset[str]) -> set[str]:
    from matplotlib.ft2font import FT2Font

    with suppress(OSError, RuntimeError):  # A damaged font is of no use.
        font = FT2Font(path)
        # A last resort has a box for every character, and colour emoji have no outlines.
        if font.scalable and "lastresort" not in font.family_name.lower().replace(" ", ""):
            return {character for character in characters if font.get_char_index(ord(character))}
    return set()


def _plainness(path: str) -> tuple[bool, bool, int]:
    name = Path(path).stem.lower()
    return "sans" in name, "regular" in name, -len(name)


@cache
def _registered(path: str) -> str:
    from matplotlib import font_manager

    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()

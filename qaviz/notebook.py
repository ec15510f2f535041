"""Lets a record show itself in a notebook without knowing how it is drawn."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    draw: ClassVar[Callable[[Any], str]]  # The package supplies it, as figures build on records.

    def _repr_html_(self) -> str:
        return Displayable.draw(self)

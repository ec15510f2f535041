"""One cell's value: as text, as a printed list, or as plain Python."""

import ast
import json
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from qaviz.data.tokens import storable
from qaviz.exceptions import QavizError

_LIST_START = re.compile(r"""\s*(?:[\[{]|\(['"]|array\()""")
_SURELY_A_LIST = re.compile(r"""\s*(?:[\[{]\s*['"{]|array\(\[)""")
_ITEM_END = re.compile(
    r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.]+|[\]})])(\s+(?=[^\s,:\]})]))?""", re.DOTALL
)
# Not 007, nor so many digits that they can only be an identifier.
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_NUMBER = re.compile(rf"{_INTEGER.pattern}(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{{1,2}})?")


def plain(value: Any) -> Any:
    """Python's own values for NumPy's and pandas', and None for each kind of missing value."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return [plain(each) for each in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    pandas = sys.modules.get("pandas")  # Nothing holds its NA unless it is imported.
    if (pandas and value is pandas.NA) or value != value:
        return None
    return float(value) if isinstance(value, Decimal) else value


def json_value(value: Any) -> Any:
    """A plain value as any store can hold it: a date becomes its ISO text."""
    if isinstance(value, dict):
        return {storable(key): json_value(each) for key, each in value.items()}
    if isinstance(value, list):
        return [json_value(each) for each in value]
    if isinstance(value, float) and value != value:
        return None
    return value if value is None or isinstance(value, int | float) else storable(str(value))


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or value != value


def cell_text(value: Any, name: str, place: str) -> str:
    """A table tool may have stored a text such as 1874 as a number."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, date | time | timedelta):
        raise QavizError(
            f"{place} has the date or time {value} for its '{name}', so its wording is lost. "
            "Format the column as text, and type it again."
        )
    if type(value) not in (int, float) or value != value:
        raise QavizError(f"{place} has no '{name}' string.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def typed(column: Sequence[str | None]) -> Sequence[Any]:
    """A text file's column as numbers or truth values, if every cell is one."""
    cells = {cell: cell.strip() for cell in column if cell}
    for pattern, convert in ((_INTEGER, int), (_NUMBER, float)):
        if all(map(pattern.fullmatch, cells.values())):
            return [convert(cell) if cell else None for cell in column]
    if all(cell.lower() in ("true", "false") for cell in cells.values()):
        return [cells[cell].lower() == "true" if cell else None for cell in column]
    return column


def decoded(cell: Any, place: str, passage: str = "") -> Any:
    """A list in a table's cell is JSON, or Python's or NumPy's printed form.

    Other text stays as it is, and so does one such as "[12]" that stands in `passage`.
    """
    if not isinstance(cell, str) or not _LIST_START.match(cell):
        return cell
    if cell.strip() != "[]" and cell.strip() in passage:
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    # NumPy prints no commas, and Python would join the neighbouring strings.
    source = _ITEM_END.sub(lambda item: item[1] + ("," if item[2] else ""), cell.strip())
    with suppress(ValueError, SyntaxError, TypeError, IndexError, RecursionError, MemoryError):
        return plain(ast.literal_eval(_Unwrapped().visit(ast.parse(source, mode="eval"))))
    if _SURELY_A_LIST.match(cell):
        raise QavizError(f"{place} has a list that cannot be read: {cell[:60]!r}.")
    return cell


class _Unwrapped(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        """array([...], dtype=object) is its list."""
        unwrapped: ast.AST = self.visit(node.args[0])
        return unwrapped

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(None) if node.id == "nan" else node

"""A file's first rows and columns, for a user to choose among."""

from dataclasses import dataclass, fields

from qaviz.data.formats.choosing import Chooser
from qaviz.data.formats.columns import INDEX, UNNAMED, Columns
from qaviz.data.formats.tables import Source, read_table
from qaviz.data.tokens import storable

ROWS = 5
CELL_CHARACTERS = 120


@dataclass(frozen=True)
class Preview:
    names: list[str]  # Empty where there are no columns to choose, as in {id: text}.
    rows: list[dict[str, str]]
    chosen: Columns  # None where there is no such column, or several


def preview(path: Source, columns: Columns = UNNAMED) -> Preview:
    table = read_table(path, columns)
    first = [row for _, row in table.rows[:ROWS]]
    if table.is_bare:
        rows = [{"id" if n == INDEX else n: _short(c) for n, c in row.items()} for row in first]
        return Preview([], rows, UNNAMED)
    chooser = Chooser(table, columns)
    found = {role.name: chooser.candidates(role.name) for role in fields(Columns)}
    if set(found["prediction"]) & set(found["gold"]):  # A lone `answer` is gold beside a passage.
        found["prediction" if found["passage"] else "gold"] = []
    chosen = {role: names[0] for role, names in found.items() if len(names) == 1}
    own = table.own_names
    names = [name for name in table.names if name in own or name in chosen.values()]
    rows = [{name: _short(row.get(name)) for name in names} for row in first]
    return Preview(names, rows, Columns(**chosen))


def _short(cell: object) -> str:
    text = "" if cell is None else storable(" ".join(str(cell).split()))
    return text if len(text) <= CELL_CHARACTERS else text[: CELL_CHARACTERS - 1] + "…"

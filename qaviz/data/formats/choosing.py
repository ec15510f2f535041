"""Which of a table's columns holds what: as the user names them, or by name and content."""

import logging
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from qaviz.data.formats.cells import decoded, is_empty
from qaviz.data.formats.columns import (
    INDEX,
    Columns,
    folded,
    how_to_name,
    kind_of,
    listed,
    of_kind,
)
from qaviz.data.formats.golds import stated_answers
from qaviz.data.formats.tables import Table
from qaviz.exceptions import QavizError

# A column with such a name may be the gold one, which would make `answer` a system's output.
_GOLD_WORDS = re.compile("gold|tru[et]|correct|expect|ref|target|actual|label|human|solution|^gt")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chooser:
    """A role is a field of `Columns`, or another kind of column in `NAMES`."""

    table: Table
    columns: Columns

    def candidates(self, role: str) -> list[str]:
        """The columns that may have this role. Several means that only the user can tell."""
        if name := getattr(self.columns, role, None):
            return self._spelled(name)
        found = {
            "id": self._ids,
            "passage": self._passages,
            "gold": self._golds,
            "prediction": self._predictions,
        }.get(role, lambda: self._free(role)[:1])()
        twins = [
            name
            for name in self.table.names
            if any(folded(name) == folded(each) and self._meet(name, each) for each in found)
        ]
        return self._distinct([*found, *twins])

    def choose(self, role: str, *, required: bool = False) -> str | None:
        found, named = self.candidates(role), getattr(self.columns, role, None)
        if len(found) > 1:
            raise self.asking(
                f"has several columns that may be the {role} one: {listed(found)}", role
            )
        if not found and named:
            raise self.asking(f"has no column named {named!r}", role)
        if not found and required:
            raise self.asking(f"has no {role} column by a name that qaviz knows", role)
        return found[0] if found else None

    def asking(self, problem: str, role: str) -> QavizError:
        advice = self.advice(role) if hasattr(self.columns, role) else "Rename one."
        return QavizError(f"{self.table.label} {problem}. {advice}")

    def advice(self, role: str) -> str:
        names = listed(self.table.own_names)
        return f"Its columns are {names}. Name the {role} one with {how_to_name(role)}."

    def spellings(self, name: str) -> list[str]:
        """With the names that other records have in its place, as in files that were joined."""
        kind = kind_of(name)
        kinds = ("answers", "gold", "answer") if kind in ("answers", "gold", "answer") else [kind]
        others = self._free(*filter(None, kinds))
        return [name, *(other for other in others if not self._meet(name, other))]

    def warn_of_rivals(self, role: str, chosen: str, *kinds: str) -> None:
        """Say which column was taken, where another's name would have done too."""
        rivals = [name for name in self._free(*kinds) if name not in self.spellings(chosen)]
        if rivals and not getattr(self.columns, role):
            log.warning(
                "%s: %r is read as the %s column, and not %s. To choose, use %s.",
                *(self.table.label, chosen, role, listed(rivals), how_to_name(role)),
            )

    def is_squad_gold(self, name: str) -> bool:
        """`answers` with SQuAD's offsets or flag is gold, whatever stands beside it."""
        if kind_of(name) != "answers":
            return False
        marks = of_kind(self.table.names, "is_impossible", "detected_answers")
        return bool(marks) or any(
            "answer_start" in str(r[name]) for r in self.table.sample(name, 1)
        )

    def _spelled(self, name: str) -> list[str]:
        names = self.table.names
        return [name] if name in names else [n for n in names if folded(n) == folded(name)]

    def _unnamed(self, names: list[str]) -> list[str]:
        named = [n for name in asdict(self.columns).values() if name for n in self._spelled(name)]
        return [name for name in names if name not in named]

    def _free(self, *kinds: str) -> list[str]:
        return self._unnamed(of_kind(self.table.names, *kinds))

    def _meet(self, one: str, other: str) -> bool:
        return any(one in shape and other in shape for shape in self.table.shapes)

    def _distinct(self, names: list[str]) -> list[str]:
        """Without copies of an earlier column, or its other spellings."""
        cells, kept = self.table.cells, list[str]()
        for name in dict.fromkeys(names):
            if not any(name in self.spellings(k) or cells(name) == cells(k) for k in kept):
                kept.append(name)
        return kept

    def _ids(self) -> list[str]:
        found = self._free("id")
        if "qid" in found and "detected_answers" in self.table.names:
            return ["qid"]  # MRQA's scorer goes by it; `id` is the source data set's.
        if found or INDEX not in self.table.names:
            return found[:1]
        keys = [str(key).strip() for key in self.table.cells(INDEX) if not is_empty(key)]
        is_unique = len(set(keys)) == len(self.table.rows)
        return [INDEX] if is_unique and keys != list(map(str, range(len(keys)))) else []

    def _passages(self) -> list[str]:
        found = self._free("passage") + (self._free("text") if self.candidates("question") else [])
        # `paragraph` or `document` may only number the passage.
        worded = [n for n in found if not all(str(r[n]).isdigit() for r in self.table.sample(n))]
        return (worded or found)[:1]

    def _golds(self) -> list[str]:
        sure = self._free("answers", "gold")
        if sure and self.is_squad_gold(sure[0]):
            return sure[:1]
        sure += [name for name in self._unnamed(self.table.own_names) if self._holds_spans(name)]
        loose = self._free("answer")[:1]
        if sure:
            is_odd = not any(map(self._holds_answers, sure))  # such as a `reference` that is a URL
            return sure + [name for name in loose if is_odd and self._holds_answers(name)]
        if loose:
            others = [n for n in self._unnamed(self.table.own_names) if not kind_of(n)]
            hinted = [name for name in others if _GOLD_WORDS.search(folded(name))]
            return loose + [name for name in hinted if self._holds_answers(name)]
        if self._free("answer_start"):
            return [name for name in self._free("text") if name not in self.candidates("passage")]
        return []

    def _predictions(self) -> list[str]:
        if found := self._free("prediction") or self._free("output"):
            return found
        if not self.candidates("passage"):
            found = of_kind(self.table.names, "answer", "text")
            return found[:1] or [n for n in self._free("answers") if not self.is_squad_gold(n)]
        return self._free("answer")[:1]

    def _holds_spans(self, name: str) -> bool:
        """Label Studio's, under whatever name the project gave its control."""
        for row in self.table.sample(name, 1):
            with suppress(QavizError):
                first = (
                    spans[0] if isinstance(spans := decoded(row[name], ""), list) and spans else 0
                )
                return isinstance(first, dict) and {"start", "labels"} <= first.keys()
        return False

    def _holds_answers(self, name: str) -> bool:
        """Whether half of its cells are text from their row's passage."""
        passage_name, rows = next(iter(self.candidates("passage")), ""), self.table.sample(name)

        def is_inside(cell: Any, passage: str) -> bool:
            with suppress(QavizError):
                texts = [text for text, _ in stated_answers({"gold": cell}, passage, "") or ()]
                return any(text[1:] and text.strip().lower() in passage.lower() for text in texts)
            return False

        inside = sum(is_inside(row[name], str(row.get(passage_name))) for row in rows)
        return 2 * inside >= len(rows) > 0

"""Questions, from wherever the user has them."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qaviz.data.datasets import BUILT_IN, dataset_path, fingerprint_of
from qaviz.data.examples import Example
from qaviz.data.formats import Columns, Repair, read_with_repairs, warn_of_repairs
from qaviz.data.formats.columns import how_to_name
from qaviz.exceptions import QavizError
from qaviz.files import is_file
from qaviz.store import datasets as store
from qaviz.store.datasets import StoredDataset
from qaviz.store.migration import migrate
from qaviz.store.results import Kind, Result, listed_results

if TYPE_CHECKING:
    import pandas as pd

    from qaviz.analysis.text_scorer import TextScorer

UNSCORABLE = "has no gold answers, so its questions can be answered but not scored."

ColumnNames = Mapping[str, str] | Columns | None

log = logging.getLogger(__name__)


class Dataset:
    """Questions with their passages, gold answers and the user's own columns."""

    def __init__(
        self,
        name: str,
        content: Sequence[Example] | StoredDataset,
        repairs: Sequence[Repair] = (),
        *,
        is_named: bool = False,
    ) -> None:
        """`is_named`: the user chose the name, so a copy under another will not do."""
        self.name, self.repairs, self._is_named = name, list(repairs), is_named
        self._content = content

    @cached_property
    def examples(self) -> list[Example]:
        content = self._content
        return content.examples() if isinstance(content, StoredDataset) else list(content)

    @cached_property
    def by_id(self) -> dict[str, Example]:
        return {example.id: example for example in self.examples}

    @cached_property
    def fingerprint(self) -> str:
        content = self._content
        return (
            content.fingerprint if isinstance(content, StoredDataset) else fingerprint_of(content)
        )

    @property
    def has_text(self) -> bool:
        """SQuAD's results come with qaviz, and its text only on request."""
        return not isinstance(self._content, StoredDataset) or self._content.path is not None

    @property
    def stored(self) -> StoredDataset | None:
        """What the store has of these questions, under this name if it can."""
        holders = store.datasets_holding(self.fingerprint)
        return min(holders, key=lambda each: (each.name != self.name, not each.path), default=None)

    @cached_property
    def scorer(self) -> "TextScorer":
        from qaviz.analysis.text_scorer import TextScorer

        return TextScorer(self.examples)

    @property
    def table(self) -> "pd.DataFrame":
        """A row a question: id, title, question, passage, gold, and the user's own columns."""
        from qaviz.study.tables import question_table

        return question_table(self.examples)

    @property
    def summary(self) -> str:
        labelled = sum(example.labelled for example in self.examples)
        answerable = sum(bool(example.answers) for example in self.examples)
        return (
            f"{len(self):,} questions: {answerable:,} answerable, {labelled - answerable:,} "
            f"unanswerable, {len(self) - labelled:,} without gold answers."
        )

    def results(self, kind: Kind = "answers") -> dict[str, Result]:
        """What is stored on these questions, by label."""
        stored = self._content if isinstance(self._content, StoredDataset) else self.stored
        return listed_results(stored, kind) if stored else {}

    def example(self, key: object) -> Example:
        if str(key) not in self.by_id:
            raise QavizError(f"{self.name} has no question {key!r}.")
        return self.by_id[str(key)]

    def check_labelled(self) -> None:
        if self.has_text and not any(example.labelled for example in self.examples):
            others = dict.fromkeys(name for example in self.examples for name in example.extra)
            advice = (
                f" Its other columns are {', '.join(map(repr, others))}. If one holds the gold "
                f"answers, name it with {how_to_name('gold')}."
            )
            raise QavizError(f"{self.name} {UNSCORABLE}{advice if others else ''}")

    def save(self, name: str | None = None) -> str:
        """Put it on the dashboard. Gives its name, which is numbered if other data has it."""
        is_named = self._is_named or name is not None
        if not is_named and (stored := self.stored):
            is_opened = isinstance(self._content, StoredDataset)
            if is_opened or (stored.path and not any(each.extra for each in self.examples)):
                self.name = stored.name
                return self.name
        self._content = store.save_dataset(
            self.examples, self.name if name is None else name, any_name=not is_named
        )
        self.name, self._is_named = self._content.name, False
        return self.name

    def __len__(self) -> int:
        return len(self.examples)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.summary if self.has_text else 'not downloaded.'}>"

    def _repr_html_(self) -> str:
        from qaviz.figures.documents import summary_html
        from qaviz.study.tables import question_table

        if not self.has_text:
            return summary_html(self.name, ["Its text is not downloaded."], {})
        first = {"The first questions": question_table(self.examples[:5])}
        return summary_html(self.name, [self.summary], first)


def dataset(
    source: Any, name: str | None = None, *, columns: ColumnNames = None, quiet: bool = False
) -> Dataset:
    """From a path, a stored name, a DataFrame, records or a `datasets.Dataset`.

    `columns` names the id, passage, question and gold columns, where that is needed. Repairs are
    logged, unless `quiet`.
    """
    migrate()
    named = column_names(columns)
    default, label = "questions", "The data"
    if isinstance(source, str | Path):
        default, label = name_from_file(source), str(source)
        if stored := _stored(source):
            source = Dataset(stored.name, stored)
    if isinstance(source, Dataset):
        return source if name is None else Dataset(name, source.examples, is_named=True)
    examples, repairs = read_with_repairs(source, named)
    if not quiet:
        warn_of_repairs(repairs, label)
        if 0 < (count := sum(not example.labelled for example in examples)) < len(examples):
            log.warning("%s: %d questions have no gold answers, and are not scored.", label, count)
    return Dataset(default if name is None else name, examples, repairs, is_named=name is not None)


def column_names(columns: ColumnNames) -> Columns:
    if isinstance(columns, Columns):
        return columns
    roles = list(Columns.__dataclass_fields__)
    if unknown := [role for role in columns or {} if role not in roles]:
        raise QavizError(f"`columns` names the {', '.join(roles)} columns, not {unknown[0]!r}.")
    return Columns(**columns or {})


def name_from_file(path: str | Path) -> str:
    return Path(Path(path).name.removesuffix(".gz")).stem


def _stored(source: str | Path) -> StoredDataset | None:
    if is_file(source):
        paths = {name: path for name in BUILT_IN if (path := dataset_path(name))}
        same = (name for name, path in paths.items() if path.samefile(source))
        return store.find_dataset(name) if (name := next(same, None)) else None
    if found := store.find_dataset(str(source)):
        return found
    known = ", ".join(store.dataset_labels())
    raise QavizError(f"{source} is not a file, nor one of the data sets: {known}.")

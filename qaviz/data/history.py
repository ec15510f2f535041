"""How a training run has gone so far, and a sweep of them. Readable without torch."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qaviz.files import read_record, write_record

FORMAT = 1
HISTORY_FILE = "history.json"
SWEEP_FILE = "sweep.json"


@dataclass
class History:
    steps: int
    step: int = 0
    seconds: float = 0
    losses: list[float] = field(default_factory=list)  # of each step since the last epoch ended
    epochs: list[dict[str, float]] = field(default_factory=list)

    @property
    def is_finished(self) -> bool:
        return self.step == self.steps

    @property
    def best(self) -> dict[str, float]:
        """The epoch whose weights are kept: the latest with the highest dev F1."""
        return max(reversed(self.epochs), key=lambda epoch: epoch["dev_f1"], default={})

    @classmethod
    def load(cls, folder: Path) -> "History":
        return read_record(folder / HISTORY_FILE, FORMAT, cls)

    def save(self, folder: Path) -> None:
        write_record(folder / HISTORY_FILE, FORMAT, asdict(self))


@dataclass
class Sweep:
    """Trial `n`, counted from 1, trains with `trials[n - 1]` in the folder `trial-n`."""

    recipe: dict[str, Any]
    trials: list[dict[str, Any]]
    diverged: list[int] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "Sweep":
        return read_record(folder / SWEEP_FILE, FORMAT, cls)

    def save(self, folder: Path) -> None:
        write_record(folder / SWEEP_FILE, FORMAT, asdict(self))

    def results(self, folder: Path) -> list[dict[str, Any]]:
        """A row a trial, best first: its settings, its state and its best epoch's scores."""
        rows = []
        for number, settings in enumerate(self.trials, 1):
            trial = trial_folder(folder, number)
            history = History.load(trial) if (trial / HISTORY_FILE).exists() else History(steps=1)
            state = f"{history.step / history.steps:.0%}"
            rows.append(
                {"trial": trial.name}
                | {name: str(value) for name, value in settings.items()}
                | {"done": "diverged" if number in self.diverged else state}
                | {key: history.best.get(key) for key in ("dev_f1", "dev_exact", "dev_nll")}
            )
        return sorted(rows, key=lambda row: -float(row["dev_f1"] or 0))


def trial_folder(sweep_folder: Path, number: int) -> Path:
    return sweep_folder / f"trial-{number}"

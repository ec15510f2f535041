"""Runs from other systems' predictions, of which only the texts are known."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence

import pandas as pd

from qaviz.analysis.runs import Row, answer_cells, probability_cells, question_cells, run_from_rows
from qaviz.data.examples import Example
from qaviz.data.formats import TextPrediction

CHUNK = 250  # questions
FEWEST_CHUNKS = 4  # for each process, which must load the word vectors before it can help

Predictions = Mapping[str, TextPrediction]
Said = tuple[str, str] | None  # a system's answer and its best span, if it has a prediction
Chunk = list[tuple[Example, list[Said]]]
Scored = list[tuple[Row, list[Row]]]


class TextScorer:
    """For one data set. Systems often agree, so each answer to a question is diagnosed once."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._questions: dict[str, Row] = {}
        self._answers: dict[tuple[str, Said], Row] = {}

    def runs(
        self,
        systems: Sequence[Predictions],
        on_progress: Callable[[int], None] = lambda done: None,
        processes: int = 1,
    ) -> list[pd.DataFrame]:
        """More than one of `processes` forks this one, which only a command may do."""
        asked = []
        for example in self._examples:
            said = dict.fromkeys(_said(system.get(example.id)) for system in systems)
            if new := [each for each in said if (example.id, each) not in self._answers]:
                asked.append((example, new))
        scored = (each for chunk in _score_all(asked, processes) for each in chunk)
        done = len(self._examples) - len(asked)
        for (example, new), (question, answers) in zip(asked, scored, strict=True):
            self._questions[example.id] = question
            self._answers.update(zip([(example.id, each) for each in new], answers, strict=True))
            on_progress(done := done + 1)
        questions = pd.DataFrame([self._questions[example.id] for example in self._examples])
        return [self._run(questions, system) for system in systems]

    def _run(self, questions: pd.DataFrame, system: Predictions) -> pd.DataFrame:
        found = [(example.id, system.get(example.id)) for example in self._examples]
        answers = pd.DataFrame([self._answers[key, _said(each)] for key, each in found])
        scores = pd.DataFrame([probability_cells(each) for _, each in found])
        return run_from_rows(pd.concat([questions, answers, scores], axis=1))


def _said(prediction: TextPrediction | None) -> Said:
    return (prediction.text, prediction.best_text) if prediction else None


def _score_all(asked: Chunk, processes: int) -> Iterator[Scored]:
    chunks = [asked[first : first + CHUNK] for first in range(0, len(asked), CHUNK)]
    if (processes := min(processes, len(chunks) // FEWEST_CHUNKS)) < 2:
        yield from map(_score, chunks)
        return
    with multiprocessing.get_context("fork").Pool(processes, _end_quietly) as pool:
        yield from pool.imap(_score, chunks)


def _end_quietly() -> None:
    """A worker prints no traceback when its command is interrupted or killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def _score(chunk: Chunk) -> Scored:
    return [
        (
            question_cells(example),
            [answer_cells(example, TextPrediction(*each) if each else None) for each in said],
        )
        for example, said in chunk
    ]

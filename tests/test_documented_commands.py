"""Every `qaviz` command in the README and docs/, as it is written there.

A page's commands run in order, in one folder. Of a mere outline, the name and options are checked.
A new command needs nothing here unless it reads a new file (add that to `stand_ins`) or cannot run
in a test (add it to `ONLY_PARSED`).
"""

import re
import shlex
import shutil
import socket
from itertools import takewhile, zip_longest
from pathlib import Path

import numpy as np
import pytest
import spacy
import typer
from support import ANSWER, EXAMPLES, PASSAGE, QUESTION, one_sentence, squad_json, write_json

from qaviz.cli import cli
from qaviz.locations import ROOT, data_folder, models_folder

COMMANDS = typer.main.get_command(cli).commands
# A pattern, and why a command that it matches cannot run here.
ONLY_PARSED = {
    r"^qaviz app\b": "It serves until it is stopped. The browser tests start it.",
    r"^torchrun ": "It needs several processes. test_training.py trains with two.",
}
SMALL_TRAINING = ["--set", "epochs=1", "--set", "hidden=8"]

BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
COMMAND = re.compile(r"(?:^|-m )qaviz (.+)")
OPTION = re.compile(r"(?<=[ \[])--?[a-z][\w-]*")
PLACEHOLDER = re.compile(r"[A-Z]{2,}(\.\.\.)?|…|\[.*")


def is_outline(command, arguments):
    """As `qaviz record`, `qaviz claims --again` or `qaviz remove NAME` are, in a sentence."""
    given = list(takewhile(lambda word: not word.startswith("-"), arguments))
    needed = sum(each.required and each.param_type_name == "argument" for each in command.params)
    return len(given) < max(needed, 1) or any(map(PLACEHOLDER.fullmatch, arguments))


def succeeded(result):
    return isinstance(result, str) and not result.startswith("Error")


def commands_in(page):
    """Each command, and whether it stands in a sentence or table, and not in a block."""
    parts, lines = BLOCK.split(page.read_text(encoding="utf-8")), []
    for prose, language, block in zip_longest(parts[::3], parts[1::3], parts[2::3], fillvalue=""):
        lines += [(" ".join(code.split()), True) for code in re.findall(r"`([^`]+)`", prose)]
        if language != "python":
            lines += [(line, False) for line in block.replace("\\\n", "").splitlines()]
    return [(line, is_inline) for line, is_inline in lines if COMMAND.search(line)]


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if commands_in(page)
]


@pytest.fixture
def stand_ins(page, run, sample, checkpoint, monkeypatch):
    """Tiny files under the names that the docs use."""
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))
    training, dev = squad_json(one_sentence(sample[:8])), squad_json(EXAMPLES)
    guesses = {"who": "Ingrid", "none": "", "when": "1931"}
    files = {
        data_folder() / "train-v2.0.json": training,
        data_folder() / "dev-v2.0.json": dev,
        "dev-v2.0.json": dev,
        "dev-v1.1.json": squad_json([each for each in EXAMPLES if each.answers]),
        "held-out.json": dev,
        "mine.json": guesses if page.name == "README.md" else training,
        "predictions.json": guesses,
        "out.json": guesses,
    }
    for name, content in files.items():
        write_json(Path(name), content)
    texts = {
        "lighthouse.txt": PASSAGE,
        "questions.csv": f'id,context,question,answer\nwho,"{PASSAGE}",{QUESTION},{ANSWER}\n',
        "glove.840B.300d.txt": "the 0.1 0.2 0.3 0.4\nwho 0.4 0.3 0.2 0.1\n",
    }
    for _, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := re.match(r"# (\w+\.py)\n", block):
            texts[named[1]] = block
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")
    shutil.copytree(checkpoint, "deepset/tinyroberta-squad2")  # A folder wins over the Hub.
    pipeline = spacy.blank("en")
    pipeline.vocab.set_vector("the", np.ones(4, np.float32))
    pipeline.to_disk("en_core_web_lg")
    for earlier in ("prepare", "record hybrid --data dev-v2.0", "record bidaf --data dev-v2.0"):
        assert succeeded(run(*earlier.split()))
    shutil.copytree("prepared", "taught")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_work(page, stand_ins, run):
    for line, is_inline in commands_in(page):
        name, *arguments = shlex.split(COMMAND.search(line)[1], comments=True)
        assert name in (*COMMANDS, "--help"), line
        if any(re.search(pattern, line) for pattern in ONLY_PARSED):
            COMMANDS[name].make_context(name, arguments)
        elif is_inline and name in COMMANDS and is_outline(COMMANDS[name], arguments):
            options = {option for each in COMMANDS[name].params for option in each.opts}
            assert set(OPTION.findall(line)) <= options, line
        else:
            if name == "train" and is_inline:  # Prose gives alternatives, and not steps.
                shutil.rmtree(models_folder() / f"my-{arguments[0]}", ignore_errors=True)
            result = run(name, *arguments, *SMALL_TRAINING * (name in ("train", "sweep")))
            assert succeeded(result), f"{line}: {result}"


def test_every_command_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in COMMANDS if not re.search(rf"(qaviz |`){name}\b", text)] == []

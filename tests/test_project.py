"""The layout that docs/code.md describes, and the examples in the docs."""

import ast
import re

import pytest
from support import python

from qaviz.locations import PACKAGE, ROOT

LAYERS = [
    "version",
    "exceptions",
    "locations",
    "files",
    "notebook",
    "data",
    "scoring",
    "models",
    "training",
]
LAYERS += ["readers", "analysis", "store", "figures", "study", "ui", "cli"]
DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if layer.startswith("__"):
            continue
        for package, *inside in imports(path):
            assert package != "streamlit" or layer in ("ui", "cli"), path
            if package == "qaviz" and not inside:  # The package's own calls reach every layer.
                assert layer in ("ui", "cli"), path
            elif package == "qaviz":
                assert LAYERS.index(inside[0]) <= LAYERS.index(layer), path


@pytest.mark.parametrize("page", ["errors", "compare", "stress", "claims", "training"])
def test_browsing_results_does_not_import_torch(page):
    result = python(
        "-c",
        "import sys; sys.modules.update(torch=None, spacy=None)\n"
        "import qaviz.cli\n"
        "from streamlit.testing.v1 import AppTest\n"
        f"app = AppTest.from_file({str(ROOT / 'app.py')!r}, default_timeout=60)\n"
        f"app.switch_page('pages/{page}.py').run()\n"
        "assert not app.exception, app.exception\n"
        "assert app.get('plotly_chart')",
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_the_docs_examples_run_and_their_links_lead_somewhere(document):
    text = document.read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
        path = document.parent / target if target else document
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path), f"{target}#{anchor}"


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

"""The package as pip installs it, away from the checkout."""

import shutil
import site
import subprocess
import venv

import pytest
from driving import dashboard, listens_on_every_interface
from playwright.sync_api import expect
from support import PASSAGE, QUESTION, load, python

from qaviz.locations import ROOT


def listing(folder):
    return {
        p: p.stat().st_mtime_ns for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_qaviz_works_and_writes_nothing_beside_itself(
    visit, tmp_path, source, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It could lead back to the checkout.
    if source == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs a git checkout")
    origin = ROOT if source == "wheel" else f"git+{ROOT.as_uri()}"
    pip = ["-m", "pip", "--quiet"]
    built = python(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, origin)
    assert built.returncode == 0, built.stderr
    venv.create(tmp_path / "venv")
    interpreter = tmp_path / "venv" / "bin" / "python"
    [wheel], [packages] = (
        tmp_path.glob("*.whl"),
        (tmp_path / "venv" / "lib").glob("*/site-packages"),
    )
    installed = python(*pip, "--python", interpreter, "install", "--no-deps", wheel)
    assert installed.returncode == 0, installed.stderr
    # The dependencies are borrowed. A folder named here does not bring its own .pth files, so the
    # checkout stays out of sight.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    before = listing(packages)

    def command(*arguments):
        script = interpreter.with_name("qaviz")
        return subprocess.check_output([script, *arguments], cwd=tmp_path, text=True).strip()

    (tmp_path / "passage.txt").write_text(PASSAGE)
    expected = load("hybrid").answer(PASSAGE, QUESTION).text or "(no answer)"
    assert command("ask", "hybrid", QUESTION, "--passage", "passage.txt") == expected
    assert command("record", "bidaf", "--data", "sample") == "bidaf on sample"
    with dashboard(tmp_path, str(interpreter)) as address:
        expect(visit(address).locator(".hm image")).to_have_count(1)
        expect(visit(f"{address}/compare").locator(".ytick").get_by_text("hybrid")).to_be_visible()
        assert not listens_on_every_interface(address)
    assert listing(packages) == before

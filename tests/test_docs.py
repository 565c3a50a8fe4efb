"""The manual's code blocks and the examples run."""

import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


def code_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", list(filter(code_blocks, PAGES)), ids=lambda page: page.name)
def test_a_pages_code_runs(page):
    namespace = {"__name__": "__main__"}
    for number, block in enumerate(code_blocks(page), 1):
        exec(compile(block, f"{page.name}, block {number}", "exec"), namespace)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_runs_and_shows_something(example, monkeypatch, capsys, tmp_path):
    quick = ["--quick"] if "--quick" in example.read_text("utf-8") else []
    monkeypatch.setattr(sys, "argv", [str(example), *quick])
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out or any(tmp_path.iterdir())

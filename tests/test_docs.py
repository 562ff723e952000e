"""The examples in the docs work, and the generated pages are current."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

import twin
from twin_cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for target in re.findall(r"\]\(([\w./-]+)\)", text):
        assert (page.parent / target).exists()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif language == "sh":
            for command, *arguments in (shlex.split(line, comments=True) for line in block.splitlines()):
                assert command != "twin" or CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        elif language == "yaml":
            assert twin.load(twin.generate_chain(), yaml.safe_load(block)).check_scenarios() == ()
        elif language == "csv":
            assert block in [frame.to_csv(index=False, lineterminator="\n") for frame in twin.generate_chain().values()]


def test_the_generated_pages_are_current():
    for file, text in runpy.run_path(ROOT / "docs/generate.py")["pages"]().items():
        assert (ROOT / "docs" / file).read_text(encoding="utf-8") == text, "run docs/generate.py"

"""The examples in the docs work, and the generated pages are current."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer
import waitress.server
import werkzeug.test
import yaml
from typer.testing import CliRunner

import flows
import twin
from twin_cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def serve_one_page(server):
    assert (
        werkzeug.test.Client(server.application).get("/", environ_base={"REMOTE_ADDR": "127.0.0.1"}).status_code == 200
    )
    server.task_dispatcher.shutdown()
    server.close()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(waitress.server.BaseWSGIServer, "run", serve_one_page)
    text, names = page.read_text(encoding="utf-8"), {}
    for target, section in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / target).exists()
        assert not section or f"# {section}\n" in re.sub(r"(?<=\w) ", "-", (page.parent / target).read_text().lower())
    for language, block in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
        if language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif language == "sh":
            for command, *arguments in (shlex.split(line, comments=True) for line in block.splitlines()):
                assert command != "twin" or CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        elif language == "yaml" and block.startswith("steps:"):
            (file := Path("my-chain/flow/other-flow.yaml")).write_text(block.replace("out/", "other/"))
            assert flows.run(file).ran.all()
        elif language == "yaml":
            assert twin.load(twin.generate_chain(), yaml.safe_load(block)).check_scenarios() == ()
        else:
            assert block in [frame.to_csv(index=False, lineterminator="\n") for frame in twin.generate_chain().values()]


def test_the_generated_pages_are_current():
    for file, text in runpy.run_path(ROOT / "docs/generate.py")["pages"]().items():
        assert (ROOT / "docs" / file).read_text(encoding="utf-8") == text, "run docs/generate.py"


def commands(group, words=()):
    for name, command in group.commands.items():
        yield from commands(command, (*words, name)) if hasattr(command, "commands") else [((*words, name), command)]


@pytest.mark.parametrize(
    ("words", "command"), list(commands(typer.main.get_command(app))), ids=lambda each: getattr(each, "name", "")
)
def test_each_command_has_an_example_that_it_accepts_and_a_place_in_the_manual(words, command):
    example = shlex.split(command.help.partition("Example: ")[2])
    assert example[: 1 + len(words)] == ["twin", *words]
    command.make_context(words[-1], example[1 + len(words) :])
    assert any(f"twin {' '.join(words)}" in page.read_text(encoding="utf-8") for page in PAGES)

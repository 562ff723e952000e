"""What the terminal, a page and a report say, to hold them against each other."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from typer.testing import CliRunner

from twin_cli import app


@dataclass
class Said:
    headlines: list = field(default_factory=list)
    findings: list = field(default_factory=list)
    cells: list = field(default_factory=list)
    warnings: list = field(default_factory=list)

    def add(self, tag, style, text):
        if not text:
            return
        if style == "headline":
            self.headlines.append(text)
        elif style == "banner":
            self.warnings.append(text)
        elif tag == "h3":
            self.findings.append(text)
        elif tag == "td":
            self.cells.append(text)


def components(tree):
    if isinstance(tree, list):
        for each in tree:
            yield from components(each)
    elif isinstance(tree, dict) and "props" in tree:
        if tree["props"].get("className") == "reading":
            return  # A file's first rows belong to the form.
        yield tree
        yield from components(tree["props"].get("children"))


def on_page(tree):
    said = Said()
    for each in components(tree):
        text = each["props"].get("children")
        if isinstance(text, list) and len(text) == 1:
            (text,) = text
        if isinstance(text, str):
            said.add(each["type"].lower(), each["props"].get("className"), text)
    return said


class Report(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.said = Said()
        self.element = None, None
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.element = tag, dict(attributes).get("class")

    def handle_endtag(self, tag):
        self.element = None, None

    def handle_data(self, text):
        self.said.add(*self.element, text)


def terminal(*arguments):
    found = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert found.exit_code == 0, found.stderr
    return found


def assert_prints(printed, said):
    """A long line or cell is folded, so cells are compared word by word."""
    text = " ".join(printed.stdout.split())
    assert said.headlines
    for sentence in (*said.headlines, *said.findings):
        assert sentence in text
    assert set(" ".join(said.cells).split()) <= set(text.split())
    for warning in said.warnings:
        assert warning in printed.stderr

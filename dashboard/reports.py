"""One HTML file that needs nothing else."""

import datetime as dt
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import jinja2
import plotly.offline

import scenarios
import twin
from dashboard import figures, studies, words
from dashboard.digest import Digest
from dashboard.views import Findings, Focus, analysis, edits, fits, request
from twin import toolkit

_HERE = Path(__file__).parent
_GENERATOR = b'<meta name="generator" content="chaintwin">'
"""Near the top of every report, and so of every file that a report may replace."""
_OUTDATED = "These results are outdated: they aren't for the model as it is at the time of writing."


class _Chapter(NamedTuple):
    """The findings of one result, under what it was asked and the reasons to doubt it."""

    sections: Sequence[Findings]
    title: str = ""
    request: str = ""
    warnings: Sequence[str] = ()


def _page(
    title: str, about: str, chapters: Sequence[_Chapter], warnings: Sequence[str] = ()
) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((_HERE / "report.html").read_text(encoding="utf-8"))
    return template.render(
        title=title,
        about=f"{about} Written on {words.day(dt.date.today())}.",
        warnings=warnings,
        chapters=chapters,
        config=figures.CONFIG | {"responsive": True},
        style=(_HERE / "assets/views.css").read_text(encoding="utf-8"),
        plotly=plotly.offline.get_plotlyjs(),
    )


def check_report(to: str | os.PathLike[str]) -> None:
    """Checks that a report may be written, before the work that it is to show is done.

    Args:
        to: The file.

    Raises:
        InputError: If it doesn't end in .html, or exists and isn't an earlier report.
    """
    path = Path(to)
    if path.suffix.lower() not in (".html", ".htm"):
        raise twin.InputError(
            f"{path}: name a file that ends in .html. A browser can print that as PDF."
        )
    is_report = path.is_file() and _GENERATOR in path.read_bytes()[:400]
    if os.path.lexists(path) and not is_report:
        raise twin.InputError(f"{path} exists already, and isn't a report. Name another file.")


def _write(to: str | os.PathLike[str], text: str) -> Path:
    check_report(to)
    path = Path(to)
    with toolkit.replacing(path) as pending:
        pending.write_text(text, encoding="utf-8")
    return path


def render(
    digests: Sequence[Digest], focus: Focus | None = None, outdated: Collection[Digest] = ()
) -> str:
    """The report of some results, as HTML.

    Args:
        digests: The results, each of which gets a chapter.
        focus: What to show of them, as far as they have it.
        outdated: Those of them that aren't for the model as it is now.
    """
    focus = focus or Focus()
    chapters = [_chapter(digest, focus, digest in outdated) for digest in digests]
    manifests = [digest.results.manifest for digest in digests]
    first = manifests[0]
    warnings = []
    if any(each["inputs"] != first["inputs"] for each in manifests):
        warnings.append("These studies weren't all made from the same tables.")
    about = f"Simulated with chaintwin {first['versions']['chaintwin']}."
    return _page(first["name"] or "Supply chain", about, chapters, warnings)


def _chapter(digest: Digest, focus: Focus, is_outdated: bool) -> _Chapter:
    results = digest.results
    manifest = results.manifest
    if manifest["study"]["kind"] != "run":
        # Any other study keeps the KPI that it was asked for.
        focus = replace(focus, kpis=())
    asked = studies.describe(manifest, focus)
    warnings = [_OUTDATED] if is_outdated else []
    warnings += [*scenarios.rules_warnings(manifest), *manifest["warnings"]]
    first, *others = studies.all_findings(digest, focus)
    first = replace(first, views=[*first.views, *edits.definitions(results)])
    return _Chapter([first, *others], request.subject(asked), asked, warnings)


def report(
    results: scenarios.Results | Sequence[scenarios.Results],
    to: str | os.PathLike[str],
    scenario: str | None = None,
) -> Path:
    """Writes the findings of one study or several as one HTML file that needs no network.

    Args:
        results: Those of any study, or a list of them.
        to: The file, which ends in .html. It may replace an earlier report, and nothing else.
        scenario: The one to show in detail; by default, the first.

    Returns:
        The file.

    Raises:
        InputError: If the file may not be written, or no results have the scenario.
        TypeError: If something other than `Results` is given.
    """
    given = list(results) if isinstance(results, list | tuple) else [results]
    digests = [Digest(each) for each in given if isinstance(each, scenarios.Results)]
    if not digests or len(digests) < len(given):
        raise TypeError(
            "A report is made from Results. For a plan, those come from optimizer.closed_loop."
        )
    check_report(to)
    if scenario and not any(scenario in each.results.scenarios for each in digests):
        # This raises the error that suggests a name.
        digests[0].results.only(scenario)
    return _write(to, render(digests, Focus(scenario or "")))


def report_fit(found: twin.Fitted, to: str | os.PathLike[str], title: str = "A fit") -> Path:
    """Writes a fit, with its pictures, as one HTML file.

    Args:
        found: What `twin.fit` returned.
        to: The file, as for `report`.
        title: What the file is headed.

    Returns:
        The file.
    """
    return _write(to, _page(title, "Fitted with chaintwin.", [_Chapter([fits.findings(found)])]))


def report_analysis(found: object, to: str | os.PathLike[str]) -> Path:
    """Writes an analysis, with its pictures, as one HTML file.

    Args:
        found: What a function of `analytics` or `logbooks` returned.
        to: The file, as for `report`.

    Returns:
        The file.

    Raises:
        TypeError: If there is no picture of such a thing.
    """
    chapter = _Chapter([analysis.findings(found)])
    return _write(to, _page("Analysis", "Made with chaintwin.", [chapter]))

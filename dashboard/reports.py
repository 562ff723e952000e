"""One HTML file that needs nothing else."""

import datetime as dt
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2
import pandas as pd
import plotly.offline

import scenarios
import twin
from dashboard import figures, words
from dashboard.digest import Digest
from dashboard.views import (
    Findings,
    analysis,
    bottlenecks,
    comparison,
    decisions,
    inputs,
    levers,
    network,
    overview,
    stress,
    surrogates,
)
from twin import toolkit

MOST_CURVES = 4
_HERE = Path(__file__).parent


def _sections(digest: Digest, scenario: str) -> Iterator[Findings]:
    results = digest.results
    kind = results.manifest["study"]["kind"]
    if kind in ("run", "replay"):
        if len(results.scenarios) > 1:
            kpi = results.objective().name
            yield Findings(
                "Scenarios", comparison.verdict(digest, kpi), comparison.views(digest, kpi)
            )
        yield Findings(
            f"Overview of {scenario}",
            overview.headline(digest, scenario),
            overview.views(digest, scenario),
            cards=overview.cards(digest, scenario),
        )
        if digest.has("shortages", "days"):
            found = [bottlenecks.timeline(digest, scenario), *bottlenecks.causes(digest, scenario)]
            yield Findings("Bottlenecks", bottlenecks.headline(digest, scenario), found)
        if digest.has("stocks", "lines", "lanes"):
            chain = network.Chain(digest, scenario)
            yield Findings("Network", chain.headline(), [chain.picture("fill_rate")])
    elif kind == "stress":
        curves = [
            stress.curve(results, rank) for rank in range(min(MOST_CURVES, len(results.stress)))
        ]
        yield Findings("Stress test", stress.headline(results), [*stress.views(results), *curves])
    elif kind == "bottlenecks":
        found = [bottlenecks.confirmation(results), *bottlenecks.causes(digest, scenario)]
        yield Findings("Bottlenecks", bottlenecks.headline(digest, scenario), found)
    elif kind == "plan":
        first_week = [
            view
            for start in decisions.weeks(results)[:1]
            for view in decisions.week(results, start)
        ]
        yield Findings(
            "Production plan",
            decisions.plan_headline(results),
            [*decisions.plan(results), *first_week],
        )
    elif kind == "recommend":
        yield Findings(
            "Recommendation",
            decisions.recommendation_headline(results),
            decisions.recommendation(results),
        )
    elif kind in ("tune", "tune stock"):
        yield Findings("Tuning", "", decisions.tuning(results))
    elif kind == "surrogate":
        yield Findings("Surrogate", "", surrogates.accuracy(results))
    elif kind == "what-if":
        yield Findings("What if", "", [surrogates.confirmation(results)])
    elif kind in ("validation", "uncertainty"):
        yield Findings(words.label(kind), "", getattr(inputs, kind)(results))
    elif kind == "warm-up":
        yield Findings("Warm-up", "", inputs.warmup(results))
    elif kind == "reverse stress":
        yield Findings("Reverse stress test", "", stress.reverse(results))
    else:
        yield Findings(f"Levers: {kind}", "", levers.BY_KIND[kind](results))


def _page(title: str, about: str, warnings: Sequence[str], sections: Sequence[Findings]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string((_HERE / "report.html").read_text(encoding="utf-8")).render(
        title=title,
        about=f"{about} Written on {words.day(pd.Timestamp(dt.date.today()))}.",
        warnings=warnings,
        sections=sections,
        config=figures.CONFIG | {"responsive": True},
        style=(_HERE / "assets/views.css").read_text(encoding="utf-8"),
        plotly=plotly.offline.get_plotlyjs(),
    )


def check_report(to: str | os.PathLike[str]) -> None:
    """Raises InputError unless a report may be written there. It replaces nothing but an earlier report."""
    path = Path(to)
    if path.suffix.lower() not in (".html", ".htm"):
        raise twin.InputError(
            f"{path}: name a file that ends in .html. A browser can print that as PDF."
        )
    if os.path.lexists(path) and not (path.is_file() and _MARK in path.read_bytes()[:400]):
        raise twin.InputError(f"{path} exists already, and isn't a report. Name another file.")


def _write(path: Path, text: str) -> Path:
    check_report(path)
    with toolkit.replacing(path) as pending:
        pending.write_text(text, encoding="utf-8")
    return path


def render(digests: Sequence[Digest], scenario: str | None = None) -> str:
    sections, warnings, efforts = list[Findings](), list[str](), list[str]()
    if scenario and not any(scenario in each.results.scenarios for each in digests):
        digests[0].results.only(scenario)
    for digest in digests:
        names, manifest = digest.results.scenarios, digest.results.manifest
        sections += _sections(digest, scenario if scenario and scenario in names else names[0])
        warnings += manifest["warnings"]
        efforts.append(
            f"{words.count(manifest['replications'], 'run')} of each scenario, seed {manifest['seed']}"
        )
    first = digests[0].results.manifest
    if any(each.results.manifest["inputs"] != first["inputs"] for each in digests):
        warnings.insert(0, "These studies weren't all made from the same tables.")
    about = f"Simulated with chaintwin {first['versions']['chaintwin']}: {'; '.join(dict.fromkeys(efforts))}."
    return _page(first["name"] or "Supply chain", about, list(dict.fromkeys(warnings)), sections)


def report(
    results: scenarios.Results | Sequence[scenarios.Results],
    to: str | os.PathLike[str],
    scenario: str | None = None,
) -> Path:
    """Writes the findings of one study or several. `scenario` is the one shown in detail; by default, the first."""
    studies = list(results) if isinstance(results, list | tuple) else [results]
    if not (
        digests := [Digest(each) for each in studies if isinstance(each, scenarios.Results)]
    ) or len(digests) < len(studies):
        raise TypeError(
            "A report is made from Results. For a plan, those come from optimizer.closed_loop."
        )
    check_report(to)
    return _write(Path(to), render(digests, scenario))


def report_fit(found: twin.Fitted, to: str | os.PathLike[str], title: str = "A fit") -> Path:
    """Writes what `twin.fit` found, with its pictures."""
    views = inputs.fitted(found)
    left_out = [f"Left out: {toolkit.describe_left_out(found.left_out)}."] * bool(found.left_out)
    return _write(
        Path(to), _page(title, "Fitted with chaintwin.", left_out, [Findings("", "", views)])
    )


def report_analysis(found: object, to: str | os.PathLike[str]) -> Path:
    """Writes the pictures of what a function of `analytics` found."""
    section = Findings("", getattr(found, "headline", ""), analysis.views(found))
    return _write(
        Path(to), _page("Analysis", "Made with chaintwin.", getattr(found, "notes", ()), [section])
    )


_MARK = b'<meta name="generator" content="chaintwin">'

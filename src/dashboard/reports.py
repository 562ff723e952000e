"""One HTML file that needs nothing else."""

import datetime as dt
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
import plotly.offline

import scenarios
import twin
from dashboard import figures, words
from dashboard.digest import Digest
from dashboard.views import (
    Card,
    View,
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


class Section(NamedTuple):
    title: str
    headline: str
    views: Sequence[View]
    cards: Sequence[Card] = ()


def _sections(digest: Digest, scenario: str) -> Iterator[Section]:
    results = digest.results
    kind = results.manifest["study"]["kind"]
    if kind in ("run", "replay"):
        if len(results.scenarios) > 1:
            kpi = results.objective().name
            yield Section("Scenarios", comparison.verdict(digest, kpi), comparison.views(digest, kpi))
        yield Section(
            f"Overview of {scenario}",
            overview.headline(digest, scenario),
            overview.views(digest, scenario),
            overview.cards(digest, scenario),
        )
        if digest.has("shortages", "days"):
            found = [bottlenecks.timeline(digest, scenario), *bottlenecks.causes(digest, scenario)]
            yield Section("Bottlenecks", bottlenecks.headline(digest, scenario), found)
        if digest.has("stocks", "lines", "lanes"):
            chain = network.Chain(digest, scenario)
            yield Section("Network", chain.headline(), [chain.picture("fill_rate")])
    elif kind == "stress":
        curves = [stress.curve(results, rank) for rank in range(min(MOST_CURVES, len(results.stress)))]
        yield Section("Stress test", stress.headline(results), [*stress.views(results), *curves])
    elif kind == "bottlenecks":
        found = [bottlenecks.confirmation(results), *bottlenecks.causes(digest, scenario)]
        yield Section("Bottlenecks", bottlenecks.headline(digest, scenario), found)
    elif kind == "plan":
        first_week = [view for start in decisions.weeks(results)[:1] for view in decisions.week(results, start)]
        yield Section("Production plan", decisions.plan_headline(results), [*decisions.plan(results), *first_week])
    elif kind == "recommend":
        yield Section("Recommendation", decisions.recommendation_headline(results), decisions.recommendation(results))
    elif kind in ("tune", "tune stock"):
        yield Section("Tuning", "", decisions.tuning(results))
    elif kind == "surrogate":
        yield Section("Surrogate", "", surrogates.accuracy(results))
    elif kind == "what-if":
        yield Section("What if", "", [surrogates.confirmation(results)])
    elif kind in ("validation", "uncertainty"):
        yield Section(words.label(kind), "", getattr(inputs, kind)(results))
    elif kind == "warm-up":
        yield Section("Warm-up", "", inputs.warmup(results))
    elif kind == "reverse stress":
        yield Section("Reverse stress test", "", stress.reverse(results))
    else:
        yield Section("Levers", "", levers.BY_KIND[kind](results))


def _page(title: str, about: str, warnings: Sequence[str], sections: Sequence[Section]) -> str:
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


def _write(path: Path, text: str) -> Path:
    if path.exists() and _MARK not in path.read_bytes()[:400]:
        raise twin.InputError(f"{path} exists already, and isn't a report. Name another file.")
    with toolkit.replacing(path) as pending:
        pending.write_text(text, encoding="utf-8")
    return path


def render(digest: Digest, scenario: str | None = None) -> str:
    results, manifest = digest.results, digest.results.manifest
    sections = list(_sections(digest, results.only(scenario or results.scenarios[0]).scenarios[0]))
    runs = f"{manifest['replications']:,} runs of each scenario, seed {manifest['seed']}"
    about = f"Simulated with chaintwin {manifest['versions']['chaintwin']}: {runs}."
    return _page(manifest["name"] or "Supply chain", about, manifest["warnings"], sections)


def report(results: scenarios.Results, to: str | os.PathLike[str], scenario: str | None = None) -> Path:
    """Writes the findings, with their pictures. `scenario` is the one shown in detail; by default, the first."""
    return _write(Path(to), render(Digest(results), scenario))


def report_fit(found: twin.Fitted, to: str | os.PathLike[str], title: str = "A fit") -> Path:
    """Writes what `twin.fit` found, with its pictures."""
    views = inputs.fitted(found)
    left_out = [f"Left out: {toolkit.describe_left_out(found.left_out)}."] * bool(found.left_out)
    return _write(Path(to), _page(title, "Fitted with chaintwin.", left_out, [Section("", "", views)]))


def report_analysis(found: object, to: str | os.PathLike[str]) -> Path:
    """Writes the pictures of what a function of `analytics` found."""
    section = Section("", getattr(found, "headline", ""), analysis.views(found))
    return _write(Path(to), _page("Analysis", "Made with chaintwin.", getattr(found, "notes", ()), [section]))


_MARK = b'<meta name="generator" content="chaintwin">'

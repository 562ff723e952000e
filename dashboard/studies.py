"""Every study, declared once: its name, its function and options, its findings and its page.

The command, the dashboard's worker and pages, the list of results and the report all go by
`STUDIES`. docs/architecture.md says how to add one.
"""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import scenarios
import twin
from dashboard import words
from dashboard.digest import Digest
from dashboard.views import (
    Findings,
    Focus,
    bottlenecks,
    bullwhip,
    comparison,
    customers,
    decisions,
    levers,
    money,
    network,
    overview,
    plans,
    request,
    schedules,
    shortages,
    stress,
    surrogates,
    uncertainty,
    validation,
    warmup,
)
from twin import toolkit


@dataclass(frozen=True)
class Study:
    """One question that simulation answers.

    Attributes:
        name: What it is known by. Its results are saved as this kind, unless `saved_as` is given.
        title: What a reader calls it.
        function: Where the function that runs it is, as `package:name`. It is imported only when
            needed, since the optimiser is slow to load.
        view: Makes its findings.
        page: The address of the page that shows them.
        tables: Those of its findings' tables that `--json` prints.
        files: Those of its options that name files, whose content tells two requests apart.
        reads: The sections of scenarios.yaml that it chooses from, or names its variants apart
            from. They tell two requests apart too.
        details: Each makes further findings, which the report adds. On a page, pickers give them.
        saved_as: The kind of its results, where it shares one with other studies.
        suits: Whether it has anything to say about some results of that shared kind.
        can_reopen: Whether its page shows any results that are chosen. Some show only those that
            belong to other results.
    """

    name: str
    title: str
    function: str
    view: Callable[[Digest, Focus], Findings]
    page: str
    tables: Sequence[str] = ()
    files: Sequence[str] = ()
    reads: Sequence[str] = ()
    details: Sequence[Callable[[Digest, Focus], list[Findings]]] = ()
    saved_as: str = ""
    suits: Callable[[Digest], bool] = lambda digest: True
    can_reopen: bool = True

    @property
    def kind(self) -> str:
        """What the manifest of its results calls them."""
        return self.saved_as or self.name

    @property
    def function_name(self) -> str:
        """What `results.request.study` calls it."""
        return self.function.replace(":", ".").rpartition(".")[2]

    @property
    def run(self) -> Callable[..., scenarios.Results]:
        """The function, which takes a model, the `options` and those of `scenarios.Options`."""
        function: Callable[..., scenarios.Results] = pkgutil.resolve_name(self.function)
        return function

    @property
    def options(self) -> dict[str, object]:
        """Its own options as the function declares them, each with its default or else None."""
        _model, *parameters = inspect.signature(self.run).parameters.values()
        return {
            each.name: None if each.default is each.empty else each.default
            for each in parameters
            if each.kind is not each.VAR_KEYWORD
        }

    def findings(self, digest: Digest, focus: Focus | None = None) -> Findings:
        """What its results show, with what was asked of them."""
        focus = focus or Focus()
        found = self.view(digest, focus.or_as_asked(digest.results))
        is_of_one = self.kind == "run" and self.name != "compare"
        named = replace(focus, scenario=focus.scenario_of(digest.results) if is_of_one else "")
        return replace(found, request=describe(digest.results.manifest, named))


_RUN_DETAILS = (overview.over_time, bottlenecks.if_kept, network.if_kept)
_STUDIES = (
    Study(
        "compare",
        "Comparison",
        "scenarios:compare",
        comparison.findings,
        page="/scenarios",
        saved_as="run",
        suits=lambda digest: len(digest.results.scenarios) > 1,
    ),
    Study(
        "run",
        "Run",
        "scenarios:run",
        overview.findings,
        page="/",
        details=_RUN_DETAILS,
    ),
    Study(
        "shortages",
        "Shortage forecast",
        "scenarios:run",
        shortages.findings,
        page="/",
        saved_as="run",
        suits=lambda digest: digest.has("misses"),
    ),
    Study(
        "customers",
        "Customers",
        "scenarios:run",
        customers.findings,
        page="/customers",
        details=[customers.by_attributes],
        saved_as="run",
        suits=lambda digest: digest.has("customers"),
    ),
    Study(
        "money",
        "Money",
        "scenarios:run",
        money.findings,
        page="/money",
        saved_as="run",
        suits=lambda digest: digest.has("days", "lanes", "lines"),
    ),
    Study(
        "bullwhip",
        "Bullwhip",
        "scenarios:run",
        bullwhip.findings,
        page="/bullwhip",
        saved_as="run",
        suits=bullwhip.suits,
    ),
    Study(
        "replay",
        "Replay",
        "scenarios:Results.replay",
        overview.findings,
        page="",
        details=(*_RUN_DETAILS, shortages.if_kept, customers.if_kept),
        can_reopen=False,
    ),
    Study(
        "bottlenecks",
        "Bottleneck search",
        "scenarios:bottlenecks",
        bottlenecks.findings,
        page="/bottlenecks",
        tables=["bottlenecks"],
        details=[bottlenecks.if_kept],
        can_reopen=False,
    ),
    Study(
        "stress",
        "Stress test",
        "scenarios:stress",
        stress.findings,
        page="/stress",
        tables=["stress"],
        details=[stress.curves],
    ),
    Study(
        "reverse stress",
        "Reverse stress test",
        "scenarios:reverse_stress",
        stress.reverse,
        page="/stress",
        tables=["reverse_stress"],
    ),
    Study(
        "surrogate",
        "Surrogate",
        "scenarios:surrogate",
        surrogates.accuracy,
        page="/what-if",
        tables=["accuracy"],
        reads=["levers"],
    ),
    Study(
        "what-if",
        "What-if",
        "scenarios:confirm",
        surrogates.confirmation,
        page="/what-if",
        reads=["levers"],
        can_reopen=False,
    ),
    Study(
        "tornado",
        "Tornado",
        "scenarios:tornado",
        levers.tornado,
        page="/what-if",
        tables=["tornado"],
        reads=["levers"],
    ),
    Study(
        "sobol",
        "Sobol indices",
        "scenarios:sobol",
        levers.sobol,
        page="/what-if",
        tables=["sobol"],
        reads=["levers"],
    ),
    Study(
        "sweep",
        "Sweep",
        "scenarios:sweep",
        levers.sweep,
        page="/what-if",
        tables=["points"],
        reads=["levers"],
    ),
    Study(
        "plan",
        "Plan",
        "optimizer:closed_loop",
        plans.findings,
        page="/plan",
        details=[schedules.first_week],
        reads=["scenarios"],
    ),
    Study(
        "recommend",
        "Recommendation",
        "optimizer:recommend",
        decisions.recommendation,
        page="/actions",
        tables=["gains", "frontier", "actions"],
        reads=["scenarios"],
    ),
    Study(
        "tune",
        "Lever tuning",
        "optimizer:tune",
        decisions.tuned_levers,
        page="/actions",
        tables=["gains"],
        reads=["scenarios", "levers"],
    ),
    Study(
        "tune stock",
        "Stock tuning",
        "optimizer:tune_stock",
        decisions.tuned_stock,
        page="/actions",
        tables=["levels", "gains"],
        reads=["scenarios"],
    ),
    Study(
        "validation",
        "Validation",
        "scenarios:validate",
        lambda digest, focus: validation.findings(digest.results),
        page="/inputs",
        tables=["validation", "periods"],
        files=["actual", "orders"],
    ),
    Study(
        "uncertainty",
        "Input uncertainty",
        "scenarios:input_uncertainty",
        lambda digest, focus: uncertainty.findings(digest.results, focus.kpis),
        page="/inputs",
        tables=["uncertainty"],
    ),
    Study(
        "warm-up",
        "Warm-up study",
        "scenarios:warmup",
        warmup.findings,
        page="/inputs",
    ),
)
STUDIES = {study.name: study for study in _STUDIES}


def find(name: str) -> Study:
    """The study of that name, or failing that, whose function has it."""
    if name in STUDIES:
        return STUDIES[name]
    for study in STUDIES.values():
        if study.function_name == name:
            return study
    raise twin.InputError(f"There is no study {name!r}. {toolkit.advise(name, STUDIES)}")


def on_page(page: str) -> list[Study]:
    """The studies that a page shows."""
    return [study for study in STUDIES.values() if study.page == page]


def of(manifest: scenarios.Manifest) -> Study:
    """The study that made some results. One that a user wrote is shown as a run is."""
    kind = manifest["study"]["kind"]
    function = scenarios.read_request(manifest).study
    for study in STUDIES.values():
        if study.kind == kind and study.function_name == function:
            return study
    if kind in STUDIES:
        return STUDIES[kind]
    return replace(STUDIES["run"], name=kind, title=words.label(kind), can_reopen=False)


def describe(manifest: scenarios.Manifest, focus: Focus | None = None) -> str:
    """What some results were asked, in a line; with a `focus`, what is shown of them."""
    study = of(manifest)
    return request.describe(manifest, study.title, study.options, focus)


def all_findings(digest: Digest, focus: Focus) -> list[Findings]:
    """All that there is to say about some results."""
    focus = focus.or_as_asked(digest.results)
    maker = of(digest.results.manifest)
    readers = [study for study in STUDIES.values() if study.kind == maker.kind] or [maker]
    found = []
    for study in readers:
        if study.suits(digest):
            found.append(study.view(digest, focus))
            for detail in study.details:
                found += detail(digest, focus)
    return found

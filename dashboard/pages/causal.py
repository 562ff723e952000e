"""What does a treatment do?"""

from dataclasses import replace
from typing import Any

import analytics
import scenarios
from dashboard import fields
from dashboard.frame import Tab, action, panel
from dashboard.pages import analysing, answers, forms, parts
from dashboard.pages.analysing import is_yes, options, whole_number
from dashboard.pages.answers import Question
from dashboard.pages.reading import Fields, FileForm
from dashboard.pages.sources import ChosenScenario
from dashboard.views import Findings
from dashboard.views.analysis import causal, learning
from twin import toolkit

TITLE = "Causal"
FORM = FileForm(
    "causal",
    {
        "treated": "Value that counts as treated",
        "covariates": "Adjust for",
        "graph": "Graph, to choose those",
        "cluster": "Clustered by",
        "by": "Effects by",
        "rules": "Policies to value",
        "goal": "Learn a policy for",
        "cost": "A treatment costs",
        "rows": "List each row's effect",
    },
    label=analysing.SOURCE,
    takes_results=True,
)
_GOALS = [("most", "The most"), ("least", "The least")]
_TRIM = [("trim", fields.CHOICES["trim", True])]


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_form(tab), _answer(tab)]


@panel
def _form(tab: Tab) -> list[Any]:
    own = Fields(FORM, tab)
    are_results = isinstance(own.source, ChosenScenario)
    chief = [
        own.column("outcome"),
        own.column("treatment", clears=[FORM.key_of("treated")]),
        own.value("treated", of="treatment", hint="Yes, 1 or the rarer", width=230),
        own.columns("covariates", hint="" if are_results else "All others"),
    ]
    further = [
        own.text("graph", hint="a -> b -> c; a -> c", width=220),
        own.column("cluster", hint="Replication" if are_results else "Nothing"),
        own.columns("by", hint="Nothing"),
        own.column("mediator", hint="None"),
        own.columns("rules", hint="None"),
        own.select("goal", _GOALS, hint="Nothing"),
        own.text("cost", hint="0"),
        own.select("trim", _TRIM, hint="Refuse"),
        own.select("model", forms.labelled(analytics.CAUSAL_MODELS), hint="Net"),
        own.text("seed", hint="0", width=80),
        own.select("rows", analysing.YES_OR_NO, hint="No"),
    ]
    return [
        parts.controls(*own.file()),
        parts.controls(*chief, forms.button("Estimate", _estimate)),
        analysing.more(tab, FORM, *further),
        own.reading(),
    ]


@panel
def _answer(tab: Tab) -> list[Any]:
    return analysing.answer(tab, FORM, "what a treatment does")


@action(is_slow=True)
def _estimate(tab: Tab) -> None:
    answers.ask(tab, FORM, "Causal effects", _find)


def _find(question: Question) -> Findings:
    further = options(question, goal=str, cost=toolkit.read_number, mediator=str)
    effects = _effects(question, further.get("mediator"))
    inquiry = analytics.Inquiry.of(
        effects, question.get_list("by"), question.get_list("rules"), **further
    )
    findings = causal.inquiry(inquiry)
    if not options(question, rows=is_yes).get("rows"):
        return findings
    rows = learning.first_rows("Each row's effect", effects.with_rows())
    return replace(findings, views=[*findings.views, rows])


def _effects(question: Question, mediator: str | None) -> analytics.Effects:
    outcome = question.need("outcome")
    treatment = question.need("treatment")
    covariates = question.get_list("covariates") or None
    given = options(
        question, treated=str, graph=str, cluster=str, trim=bool, model=str, seed=whole_number
    )
    given |= {"reserved": [mediator] if mediator else [], "progress": question.progress}
    source = question.source
    if isinstance(source, ChosenScenario):
        return scenarios.causal(
            source.results, outcome, treatment, covariates, scenario=source.scenario, **given
        )
    table = analysing.table(question, [outcome, treatment], [given.get("cluster")], is_loose=True)
    return analytics.causal(table, outcome, treatment, covariates, **given)

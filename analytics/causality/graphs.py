"""What to adjust for, by Pearl's back-door criterion."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import twin
from twin import toolkit

Graph = str | Iterable[tuple[str, str]]
"""Causes and their effects: pairs, or text such as "season -> mode -> late; season -> late"."""
MOST_ARROWS = 2000


def adjustment_set(graph: Graph, treatment: str, outcome: str, columns: Sequence[str]) -> list[str]:
    """Chooses the covariates that close every back door from a treatment to an outcome.

    Args:
        graph: Pairs of a cause and its effect, or text such as `season -> mode -> late; season ->
            late`. A name in it that is no column is unmeasured.
        treatment: Its name in the graph.
        outcome: Its name in the graph.
        columns: The table's titles.

    Returns:
        The columns that are causes of either, and no effect of the treatment.

    Raises:
        InputError: If the graph has a cycle, or no columns close every back door.
    """
    import networkx as nx

    cause = toolkit.keyword(treatment)
    effect = toolkit.keyword(outcome)
    dag = _acyclic_graph(graph, [cause, effect])
    before_cause = nx.ancestors(dag, cause)
    if effect == cause or effect in before_cause:
        raise twin.InputError(f"In the graph, {outcome} causes {treatment}.")
    candidates = before_cause | nx.ancestors(dag, effect)
    candidates -= nx.descendants(dag, cause) | {cause, effect}
    titles = {toolkit.keyword(name): name for name in columns}
    measured = candidates.intersection(titles)
    back_doors = nx.restricted_view(dag, [], list(dag.out_edges(cause)))
    # If any measured set will do, this one does (van der Zander, Liśkiewicz and Textor, 2014).
    if not nx.is_d_separator(back_doors, cause, effect, measured):
        unmeasured = ", ".join(sorted(candidates - measured))
        raise twin.InputError(
            f"By the graph, no columns close every back door. The table lacks {unmeasured}."
        )
    return [title for name, title in titles.items() if name in measured]


def _acyclic_graph(graph: Graph, needed: list[str]) -> Any:
    import networkx as nx

    arrows = _arrows(graph)
    if len(arrows) > MOST_ARROWS:
        raise twin.InputError(f"A graph may have up to {MOST_ARROWS:,} arrows.")
    dag = nx.DiGraph(arrows)
    for name in needed:
        if name not in dag:
            advice = toolkit.advise(name, list(dag)[:40])
            raise twin.InputError(f"The graph has no {name}. {advice}")
    if not nx.is_directed_acyclic_graph(dag):
        cycle = " -> ".join(cause for cause, _ in nx.find_cycle(dag))
        raise twin.InputError(f"The graph has a cycle, through {cycle}.")
    return dag


def _arrows(graph: Graph) -> list[tuple[str, str]]:
    if not isinstance(graph, str):
        return [(toolkit.keyword(cause), toolkit.keyword(effect)) for cause, effect in graph]
    arrows: list[tuple[str, str]] = []
    for chain in re.split(r"[;,\n]", graph):
        if chain.strip():
            arrows += itertools.pairwise(_names_in(chain.strip()))
    return arrows


def _names_in(chain: str) -> list[str]:
    names = [toolkit.keyword(each) for each in re.split(r"-{1,2}>|→", chain)]
    if len(names) < 2 or not all(names) or "<" in chain:
        raise twin.InputError(f"{chain[:60]!r} is no chain of arrows. Write it as cause -> effect.")
    return names

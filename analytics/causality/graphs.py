"""What to adjust for, by Pearl's back-door criterion."""

import itertools
import re
from collections.abc import Iterable, Sequence

import twin
from twin import toolkit

Graph = str | Iterable[tuple[str, str]]
"""Causes and their effects: pairs, or text such as "season -> mode -> late; season -> late"."""
MOST_ARROWS = 2000


def _arrows(graph: Graph) -> list[tuple[str, str]]:
    if not isinstance(graph, str):
        return [(toolkit.keyword(cause), toolkit.keyword(effect)) for cause, effect in graph]
    arrows: list[tuple[str, str]] = []
    for chain in filter(str.strip, re.split(r"[;,\n]", graph)):
        names = [toolkit.keyword(each) for each in re.split(r"-{1,2}>|→", chain)]
        if len(names) < 2 or not all(names) or "<" in chain:
            raise twin.InputError(
                f"{chain.strip()[:60]!r} is no chain of arrows. Write it as cause -> effect."
            )
        arrows += itertools.pairwise(names)
    return arrows


def adjustment_set(graph: Graph, treatment: str, outcome: str, columns: Sequence[str]) -> list[str]:
    """Those of the `columns` that are causes of either, and no effect of the treatment, if they close every back door.

    A name in the graph that is no column is unmeasured.
    """
    import networkx as nx

    if len(arrows := _arrows(graph)) > MOST_ARROWS:
        raise twin.InputError(f"A graph may have up to {MOST_ARROWS:,} arrows.")
    causes, ends = nx.DiGraph(arrows), [toolkit.keyword(treatment), toolkit.keyword(outcome)]
    if missing := [name for name in ends if name not in causes]:
        raise twin.InputError(
            f"The graph has no {missing[0]}. {toolkit.advise(missing[0], list(causes)[:40])}"
        )
    if not nx.is_directed_acyclic_graph(causes):
        raise twin.InputError(
            f"The graph has a cycle, through {' -> '.join(a for a, _ in nx.find_cycle(causes))}."
        )
    if ends[0] == ends[1] or ends[1] in nx.ancestors(causes, ends[0]):
        raise twin.InputError(f"In the graph, {outcome} causes {treatment}.")
    known = {toolkit.keyword(name): name for name in columns}
    earlier = (
        (nx.ancestors(causes, ends[0]) | nx.ancestors(causes, ends[1]))
        - nx.descendants(causes, ends[0])
        - {*ends}
    )
    back_doors = nx.restricted_view(causes, [], list(causes.out_edges(ends[0])))
    # If any measured set will do, this one does (van der Zander, Liśkiewicz and Textor, 2014).
    if not nx.is_d_separator(back_doors, *ends, earlier & known.keys()):
        lacking = ", ".join(sorted(earlier - known.keys()))
        raise twin.InputError(
            f"By the graph, no columns close every back door. The table lacks {lacking}."
        )
    return [name for word, name in known.items() if word in earlier]

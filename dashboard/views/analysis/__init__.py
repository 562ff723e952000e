"""The findings of `twin analyze`, and of the pages that analyse a table."""

from collections.abc import Callable
from typing import Any

import analytics
from dashboard.views import Findings
from dashboard.views.analysis import causal, explanation, learning, monitoring, regression

_BY_TYPE: dict[type, Callable[[Any], Findings]] = {
    analytics.Advice: regression.advised,
    analytics.Classification: learning.classification,
    analytics.Effects: causal.effects,
    analytics.Explanation: explanation.findings,
    analytics.Inquiry: causal.inquiry,
    analytics.Net: learning.net,
    analytics.Regression: regression.findings,
    analytics.RunScores: monitoring.scores,
    analytics.Scores: monitoring.scores,
    analytics.Shuffled: learning.shuffled,
    analytics.Synthesis: learning.synthesis,
}


def findings(found: object) -> Findings:
    """Words what a function of `analytics` or `logbooks` returned. Findings pass as they are."""
    if isinstance(found, Findings):
        return found
    if type(found) in _BY_TYPE:
        return _BY_TYPE[type(found)](found)
    import logbooks
    from dashboard.views import logbooks as logbook_views

    if isinstance(found, logbooks.Tracks):
        return logbook_views.tracks(found)
    if isinstance(found, logbooks.Incidents):
        return logbook_views.incidents(found)
    raise TypeError(f"There is no picture of a {type(found).__name__}.")

"""Findings name like lines together."""

from support import PLANT, build

import scenarios
from dashboard.digest import Digest
from dashboard.views import Focus, bottlenecks


def test_the_bottlenecks_and_the_causes_name_both_lines():
    tables = {
        "lines": "line,site; A,F; B,F",
        "routings": "line,product,unit_time; A,P,1; B,P,1",
        "demand": "customer,product,interval,due_in; C,P,0.3,2",
    }
    digest = Digest(scenarios.bottlenecks(build(PLANT | tables), 2))
    assert bottlenecks.findings(digest, Focus()).headline.startswith("The main limit is lines A and B at F")
    assert bottlenecks.by_cause(digest, "baseline").views[-1].finding.endswith("comes from A and B.")

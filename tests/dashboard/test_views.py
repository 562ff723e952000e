"""What the pages say is what the results hold, on any model."""

import html
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from downloading import TELLS_TO_LEAVE
from networks import random_network
from support import PLANT, SHOP, build, frames, write
from visitor import Visitor

import dashboard
import scenarios
import twin
from dashboard import figures, words
from dashboard.digest import line_spells
from dashboard.pages import PAGES
from dashboard.views.network import SiteGraph

TWO_PLANTS = PLANT | {
    "sites": "site,kind; F,factory; G,factory; C,customer; K,customer",
    "products": "product; P; Q",
    "lanes": "origin,destination; F,C; G,K",
    "inventory": "site,product,policy,order_up_to; *,*,base_stock,2",
    "lines": "line,site; L,F; M,G",
    "routings": "line,product,unit_time; L,*,0.125; M,*,0.25",
    "demand": "customer,product,first; *,*,0",
}


@pytest.mark.parametrize("split", [["factory"], ["site", "product"]])
def test_each_factory_has_its_own_utilisation_and_stock(split):
    series = dashboard.Digest(scenarios.run(build(TWO_PLANTS), 2, daily_by=split)).tables("baseline")["series"]
    medians = series.groupby(["measure", "group"]).p50.mean()
    assert medians.to_dict() == pytest.approx(
        {
            ("fill_rate", "All sites"): 1,
            ("on_hand", "F"): 4,
            ("on_hand", "G"): 4,
            ("utilization", "F"): 0.25,
            ("utilization", "G"): 0.5,
        }
    )


def test_the_fan_has_the_percentiles_of_weekly_fill_rates():
    tables = {
        "settings": "setting,value; horizon,210; warmup,14",
        "supply": "supplier,product,lead_time; S,P,2",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,20",
        "demand": "customer,product,interval; C,P,exponential(0.1)",
    }
    results = scenarios.run(build(SHOP, **tables), 30)
    days = results.days.query("day >= 14")
    weeks = days.groupby(["replication", days.day // 7])[["missed_units", "due_units"]].sum()
    found = dashboard.Digest(results).tables("baseline")
    np.testing.assert_allclose(
        found["series"].query("measure == 'fill_rate'").p5,
        (1 - weeks.missed_units / weeks.due_units).groupby("day").quantile(0.05),
    )
    assert found["stocks"].fill_rate[0] == pytest.approx(
        np.average(results.kpis.fill_rate, weights=results.kpis.ordered_units)
    )


def test_the_gantt_chart_has_every_running_hour():
    results = scenarios.run(
        build(TWO_PLANTS, lines="line,site,machines,time_between_failures,repair_time; L,F,2,1,0.1; M,G,1,,"), 2
    )
    again = results.replay(1)
    spells = line_spells(again)
    hours = ((spells.end - spells.start).dt.total_seconds() / 3600).groupby([spells.state, spells.line]).sum()
    np.testing.assert_allclose(hours["Running"], again.lines.running_hours, rtol=1e-4)
    np.testing.assert_allclose(hours["Under repair"], again.lines.down_hours[:1], rtol=1e-3)


def test_a_sites_lines_show_what_waits_between_steps():
    model = build(
        PLANT,
        lines="line,site; K,F; L,F",
        routings="line,product,step,min_batch; K,P,1,30; L,P,2,",
        orders="date,customer,product,quantity; 10,C,P,10",
    )
    graph = SiteGraph(dashboard.Digest(scenarios.run(model, 1)), "baseline", False)
    _, lines, _ = graph.details(graph.nodes.name.tolist().index("F"))
    figures = lines.data.set_index("line")[["processed_units", "work_in_progress"]]
    assert figures.to_dict("index") == {
        "K": {"processed_units": 30, "work_in_progress": 0},
        "L": {"processed_units": 10, "work_in_progress": 10},
    }


@pytest.mark.parametrize("by_tier", [False, True])
def test_a_large_network_groups_itself_and_loses_no_site(by_tier):
    results = scenarios.run(
        twin.example(products=4, customers=900, warehouses=40).edited({"table": "settings", "set": {"horizon": 40}}), 1
    )
    nodes = SiteGraph(dashboard.Digest(results), "edited", by_tier).nodes
    assert len(nodes) <= 150 and nodes.sites.sum() == results.model().sizes()["sites"]
    assert nodes.shipped_units.sum() == pytest.approx(results.lanes.units.sum())


@pytest.mark.parametrize("seed", range(6))
def test_every_page_and_the_report_show_any_model(tmp_path, seed):
    if seed < 2:
        write(tmp_path, [SHOP, TWO_PLANTS][seed])
    else:
        for name, frame in random_network(seed).items():
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "scenarios.yaml").write_text("scenarios: {dear: {cost: {per_day: 1}}}")
    model, count = twin.load(tmp_path), 1 + seed % 3
    for results in (
        scenarios.compare(model, count, out=tmp_path / "a"),
        scenarios.stress(model, [2, 5], None, count, out=tmp_path / "b"),
        scenarios.bottlenecks(model, count, out=tmp_path / "c"),
    ):
        assert dashboard.report(results, tmp_path / "a/report.html").stat().st_size > 1e6
    user = Visitor(tmp_path)
    for path in PAGES:
        text = user.open(path).text
        assert "can't be shown" not in text and not re.search(r"\bnan\b", text), path
        assert not TELLS_TO_LEAVE.search(text), path


@pytest.mark.parametrize(
    ("study", "finding"),
    [
        (scenarios.tornado, "stock matters most: from 0 to 70, the fill rate changes by +100.00 points."),
        (partial(scenarios.sobol, points=16), "stock has a part in 100% of the variance of the mean fill rate."),
        (scenarios.sweep, "Fill rate is best at stock 70."),
        (scenarios.warmup, "It doesn't settle in the first half of the run. Lengthen the horizon"),
        (partial(scenarios.reverse_stress, target={"fill_rate": 0.5}), "Shutting DC for 36 days"),
    ],
)
def test_each_study_has_its_finding_and_picture(tmp_path, study, finding):
    tables = frames(
        SHOP,
        settings="setting,value; horizon,70",
        demand="customer,product,first; C,P,0.5",
        inventory="site,product,policy,initial; DC,P,custom,70",
    )
    model = twin.load(tables, {"levers": {"stock": {"table": "inventory", "set": "initial", "range": [0, 70]}}})
    text = dashboard.report(study(model, replications=2), tmp_path / "report.html").read_text()
    assert finding in html.unescape(text) and 'data-figure="' in text


def test_a_report_is_not_written_over_another_file(tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(twin.InputError, match="isn't a report"):
        dashboard.report(scenarios.run(build(SHOP), 1), tmp_path / "mine.html")


def test_a_box_plot_sends_five_numbers_however_many_replications():
    values = pd.DataFrame({"a": np.linspace(0, 1, 100_001)})
    (box,) = figures.box_plot(values, "fill_rate").data
    np.testing.assert_allclose(
        [box.lowerfence, box.q1, box.median, box.q3, box.upperfence], [[0.05], [0.25], [0.5], [0.75], [0.95]]
    )


def test_nearly_all_is_not_shown_as_all():
    assert [words.percent(share) for share in (1, 0.99996, 0.9, 0.0001, 0)] == [
        "100.0%",
        ">99.9%",
        "90.0%",
        "<0.1%",
        "0.0%",
    ]

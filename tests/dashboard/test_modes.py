"""The Network page's modes."""

from support import build

import scenarios
from dashboard.digest import Digest
from dashboard.views.network import SiteGraph

CHAIN = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind; S,supplier; DC,warehouse; C,customer",
    "products": "product; P",
    "supply": "supplier,product; S,P",
    "lanes": "origin,destination,mode,unit_cost,shipment_cost,emissions; S,DC,sea,0,50,1; S,DC,air,15,0,20; DC,C,,0,0,0",
    "inventory": "site,product,policy; DC,P,on_demand",
    "orders": "date,customer,product,quantity; 1,C,P,40; 2,C,P,2; 3,C,P,8",
}


def test_the_network_shows_what_each_mode_carried_cost_and_emitted():
    graph = SiteGraph(Digest(scenarios.run(build(CHAIN), 2, workers=1)), "baseline")
    (view,) = graph.by_mode()
    assert view.data.to_numpy().tolist() == [["No mode", 50, 3, 0, 0], ["sea", 48, 2, 100, 48], ["air", 2, 1, 30, 40]]
    assert (
        view.finding
        == "On lanes with a mode, sea carries 96% of the units, for 77% of the transport cost and 55% of the emissions."
    )
    legend = [trace.name for trace in graph.picture("fill_rate").draw().data if trace.mode == "lines" and trace.name]
    assert legend == ["sea"]

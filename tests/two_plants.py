"""A synthetic chain whose products' `range` says no more than their `plant`, and a fire at one plant."""

from support import frames

import twin

TABLES = {
    "settings": "setting,value; start,2027-01-04; horizon,280",
    "sites": "site,kind; North,factory; South,factory; C,customer",
    "products": "product,range,plant; P,1,North; Q,1,North; R,2,South; T,2,South; Spare,,",
    "lanes": "origin,destination; North,C; South,C",
    "inventory": "site,product,policy,order_up_to; North,plant=North,base_stock,30; South,plant=South,base_stock,60;"
    "South,Spare,base_stock,5",
    "lines": "line,site; L,North; M,South",
    "routings": "line,product,unit_time; L,plant=North,0.01; M,plant=South,0.01; M,Spare,0.01",
    "demand": "customer,product,interval,quantity,patience; C,plant=North,1,poisson(5),0; C,plant=South,1,poisson(5),0",
}
FIRE = {"disruption": "fire", "target": "North", "start": 70, "duration": 42}
"""From Monday 2027-03-15, in the first half of the run. The stock lasts six days more."""
SCENARIOS = {"scenarios": {"fire": {"edits": [{"table": "disruptions", "add": FIRE}]}}}


def two_plants():
    return twin.load(frames(TABLES), SCENARIOS)

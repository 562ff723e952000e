"""What customers get: demand that is lost or late, and a floor on the fill rate."""

import pyomo.core as pyo
from pyomo.core.base.var import VarData

from optimizer.planning.milp.model import PENALTY, Expression, Milp


def add_service(milp: Milp) -> None:
    """Charges for delivering all demand, and adds the means to fall short of that."""
    problem = milp.problem
    demand = problem.demand
    delivery = demand.delivery_cost @ demand.units.sum(axis=1)
    missed = (demand.lost_cost + demand.price) @ demand.missed
    milp.fixed_costs["transport_cost"] = float(delivery)
    milp.fixed_costs["duty_cost"] = float(demand.delivery_duty @ demand.units.sum(axis=1))
    milp.fixed_costs["shortage_cost"] = float(missed)

    timely = demand.timely
    unfilled = []
    for number in range(len(demand.stock)):
        for bucket, short in _Service(milp, number).add().items():
            # Older orders go first, so all that is owed counts against a bucket, unless it is
            # given up whole.
            in_time = float(timely[number, bucket])
            is_given_up = in_time <= 0 or (number, bucket) in problem.given_up
            unfilled.append(in_time if is_given_up else short)
    if problem.fill_rate is not None:
        _limit_shortage(milp, unfilled, problem.fill_rate)


def _limit_shortage(milp: Milp, unfilled: list[Expression], fill_rate: float) -> None:
    demand = milp.problem.demand
    ordered = demand.units.sum() + demand.missed.sum()
    allowed = (1 - fill_rate) * ordered - demand.overdue.sum()
    spare = milp.variable(milp.model.spare, row=0, bucket=0, product=0)
    milp.require(pyo.quicksum([spare, *unfilled]) == float(allowed))


class _Service:
    """That of one class of demand."""

    def __init__(self, milp: Milp, number: int) -> None:
        stocks = milp.problem.network.stocks
        self._milp = milp
        self._demand = milp.problem.demand
        self._number = number
        self._stock = int(self._demand.stock[number])
        self._site = int(stocks.site[self._stock])
        self._product = int(stocks.product[self._stock])

    def add(self) -> dict[int, Expression]:
        """Returns what is lost or late in each bucket in which anything may be shipped."""
        milp = self._milp
        units = self._demand.units[self._number].tolist()
        waits = int(self._demand.waits[self._number])
        can_be_lost = waits < len(units)
        shortages = {}
        late_before: Expression = 0
        was_waiting = False
        for bucket, due in enumerate(units):
            oldest = max(bucket + 1 - waits, 0)
            may_wait = sum(units[oldest : bucket + 1])
            lost = self._lost(bucket, due) if due > 0 and can_be_lost else 0
            late = self._late(bucket, may_wait) if may_wait > 0 else 0
            if due > 0 or may_wait > 0 or was_waiting:
                wanted = due + late_before
                shortages[bucket] = short = lost + late
                milp.flows[self._stock, bucket].append(short - late_before)
                milp.ship(self._site, self._product, bucket, wanted - lost - late)
                if may_wait > 0:
                    milp.require(short <= wanted)
            late_before = late
            was_waiting = may_wait > 0
        return shortages

    def _save_delivery(self, units: VarData) -> None:
        self._milp.charge("transport_cost", -self._demand.delivery_cost[self._number], units)
        self._milp.charge("duty_cost", -self._demand.delivery_duty[self._number], units)

    def _lost(self, bucket: int, most: float) -> VarData:
        milp = self._milp
        demand = self._demand
        number = self._number
        lost = milp.variable(milp.model.lost, number, bucket, self._product, most)
        milp.charge("shortage_cost", demand.lost_cost[number] + demand.price[number], lost)
        self._save_delivery(lost)
        milp.charge(PENALTY, demand.lost_penalty[number], lost)
        milp.supplies[self._product, bucket].append(lost)
        return lost

    def _late(self, bucket: int, most: float) -> VarData:
        milp = self._milp
        demand = self._demand
        number = self._number
        late = milp.variable(milp.model.late, number, bucket, self._product, most)
        rate = demand.late_cost[number]
        if bucket == milp.problem.buckets - 1:
            # What is still owed at the end is neither sold nor delivered.
            rate += demand.price[number]
            self._save_delivery(late)
        milp.charge("shortage_cost", rate, late)
        milp.charge(PENALTY, demand.late_penalty[number], late)
        milp.shortfalls[self._product, bucket].append(late)
        return late

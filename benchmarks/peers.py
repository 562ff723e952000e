"""The `tree` workload in three peers. Usage: peers.py {simpy|supplynetpy|cimba} DCS STORES_PER_DC REPLICATIONS

One unlimited supplier feeds DCS warehouses; each feeds STORES_PER_DC stores. One product.
Stores: (s,S) = (20,60), Poisson unit demand at 5 a day, lost sales, lead time gamma(4, 0.5) days.
Warehouses: (s,S) = (45,100) x stores, whole orders first come first served, lead time gamma(9, 7/9) days.
All start at S. 365 days, one thread. Prints one JSON line; set-up and compilation are not timed.
"""

import json
import random
import sys
import time

DAYS, RATE, STORE_MIN, STORE_MAX, DC_MIN, DC_MAX = 365, 5.0, 20, 60, 45, 100


def plain_simpy(dcs, stores, replications):
    from collections import deque

    import simpy

    class Stock:
        def __init__(self, env, low, high, source, shape, scale):
            self.env, self.low, self.high, self.source = env, low, high, source
            self.shape, self.scale = shape, scale
            self.on_hand = self.position = high
            self.waiting = deque()
            self.area = self.since = 0.0

        def change(self, units):
            self.area += self.on_hand * (self.env.now - self.since)
            self.since = self.env.now
            self.on_hand += units

        def review(self):
            if self.position <= self.low:
                units, self.position = self.high - self.position, self.high
                if self.source is None:
                    self.env.process(self.travel(units))
                else:
                    self.source.waiting.append((self, units))
                    self.source.position -= units
                    self.source.release()
                    self.source.review()

        def release(self):
            while self.waiting and self.waiting[0][1] <= self.on_hand:
                buyer, units = self.waiting.popleft()
                self.change(-units)
                self.env.process(buyer.travel(units))

        def travel(self, units):
            yield self.env.timeout(random.gammavariate(self.shape, self.scale))
            self.change(units)
            self.release()

        def sell(self, tally):
            while True:
                yield self.env.timeout(random.expovariate(RATE))
                tally[0] += 1
                if self.on_hand:
                    tally[1] += 1
                    self.change(-1)
                    self.position -= 1
                    self.review()

    tally, seconds = [0, 0], 0.0
    for _ in range(replications):
        env = simpy.Environment()
        for _ in range(dcs):
            dc = Stock(env, DC_MIN * stores, DC_MAX * stores, None, 9, 7 / 9)
            for _ in range(stores):
                env.process(Stock(env, STORE_MIN, STORE_MAX, dc, 4, 0.5).sell(tally))
        start = time.perf_counter()
        env.run(DAYS)
        seconds += time.perf_counter() - start
    return tally[0], tally[1], seconds


def supplynetpy(dcs, stores, replications):
    import SupplyNetPy.Components as scm

    def site(name, kind, low, high):
        return dict(
            ID=name,
            name=name,
            node_type=kind,
            capacity=high,
            initial_level=high,
            inventory_holding_cost=0.1,
            replenishment_policy=scm.SSReplenishment,
            policy_param={"s": low, "S": high},
            product_buy_price=1,
            product_sell_price=2,
            logging=False,
        )

    def lane(source, sink, shape, scale):
        return dict(
            ID=f"{source}>{sink}",
            source=source,
            sink=sink,
            cost=1,
            lead_time=lambda: random.gammavariate(shape, scale),
        )

    orders = filled = seconds = 0
    for _ in range(replications):
        nodes, links, demands = (
            [dict(ID="S", name="S", node_type="infinite_supplier", logging=False)],
            [],
            [],
        )
        for d in range(dcs):
            nodes.append(site(f"D{d}", "distributor", DC_MIN * stores, DC_MAX * stores))
            links.append(lane("S", f"D{d}", 9, 7 / 9))
            for r in range(stores):
                name = f"R{d}_{r}"
                nodes.append(site(name, "retailer", STORE_MIN, STORE_MAX))
                links.append(lane(f"D{d}", name, 4, 0.5))
                demands.append(
                    dict(
                        ID=f"C{name}",
                        name=f"C{name}",
                        demand_node=name,
                        logging=False,
                        order_arrival_model=lambda: random.expovariate(RATE),
                        order_quantity_model=lambda: 1,
                    )
                )
        net = scm.create_sc_net(nodes=nodes, links=links, demands=demands)
        start = time.perf_counter()
        net = scm.simulate_sc_net(net, sim_time=DAYS, logging=False)
        seconds += time.perf_counter() - start
        orders += net["demand_by_customers"][0]
        filled += net["fulfillment_received_by_customers"][0]
    return orders, filled, seconds


def cimba(dcs, stores, replications):
    import cimba as cb
    from cimba.inputs import dist

    class Warehouse(cb.Model):
        low: cb.Param[int] = DC_MIN * stores
        high: cb.Param[int] = DC_MAX * stores
        position: int = DC_MAX * stores
        stock: cb.Container = cb.Container(DC_MAX * stores)
        orders: cb.Store[int]
        lead: cb.Input[float] = dist.gamma(shape=9.0, scale=7 / 9)

        @cb.process(copies=3)
        def replenish(self):
            while True:
                units = self.orders.get()
                cb.hold(self.lead.next())
                self.stock.put(units)

    class Store(cb.Model):
        source: cb.Ref[Warehouse]
        on_hand: int = STORE_MAX
        position: int = STORE_MAX
        area: float = 0.0
        since: float = 0.0
        seen: int = 0
        sold: int = 0
        orders: cb.Store[int]
        gap: cb.Input[float] = dist.exponential(mean=1 / RATE)
        lead: cb.Input[float] = dist.gamma(shape=4.0, scale=0.5)
        demanded: cb.Output[float]
        filled: cb.Output[float]

        @cb.process
        def sell(self):
            while True:
                cb.hold(self.gap.next())
                self.seen += 1
                if self.on_hand > 0:
                    self.area += self.on_hand * (cb.now() - self.since)
                    self.since = cb.now()
                    self.on_hand -= 1
                    self.sold += 1
                    self.position -= 1
                    if self.position <= STORE_MIN:
                        self.orders.put(STORE_MAX - self.position)
                        self.position = STORE_MAX

        @cb.process
        def replenish(self):
            while True:
                units = self.orders.get()
                self.source.position -= units
                if self.source.position <= self.source.low:
                    self.source.orders.put(self.source.high - self.source.position)
                    self.source.position = self.source.high
                self.source.stock.get(units)
                cb.hold(self.lead.next())
                self.area += self.on_hand * (cb.now() - self.since)
                self.since = cb.now()
                self.on_hand += units

        @cb.on_end
        def report(self):
            self.demanded = self.seen
            self.filled = self.sold

    class Chain(cb.Model):
        warehouses: list[Warehouse]
        shops: list[Store]

    chain = Chain()
    chain.warehouses = [Warehouse() for _ in range(dcs)]
    shops = []
    for warehouse in chain.warehouses:
        for _ in range(stores):
            shops.append(Store())
            shops[-1].source = warehouse
    chain.shops = shops
    cb.Experiment(chain, replications=1, window=cb.Window(duration=1)).run(workers=1)
    experiment = cb.Experiment(
        chain, replications=replications, window=cb.Window(duration=DAYS), seed=1
    )
    start = time.perf_counter()
    results = experiment.run(workers=1)
    seconds = time.perf_counter() - start
    import numpy as np

    total = lambda field: sum(
        np.asarray(getattr(results[shop], field).values).sum() for shop in shops
    )
    return total("demanded"), total("filled"), seconds


if __name__ == "__main__":
    peer = {"simpy": plain_simpy, "supplynetpy": supplynetpy, "cimba": cimba}[sys.argv[1]]
    orders, filled, seconds = peer(*map(int, sys.argv[2:5]))
    print(
        json.dumps(
            {
                "peer": sys.argv[1],
                "orders": int(orders),
                "fill_rate": round(filled / orders, 5),
                "seconds": round(seconds, 3),
                "orders_per_second": round(orders / seconds),
            }
        )
    )

"""Finds the chain's objects by name."""

from typing import Any

import numpy as np
import pandas as pd
import simpy

from twin.faults import CellError, InputError
from twin.network import Network, Position
from twin.options import option
from twin.simulation.arguments import as_number
from twin.simulation.chain.lanes import Lane
from twin.simulation.chain.lines import Line
from twin.simulation.chain.parts import NamedTarget, RunContext
from twin.simulation.chain.sites import Stock, row_of, site_at
from twin.simulation.environment import Environment
from twin.simulation.mrp_tables import list_plans, mrp_stocks
from twin.simulation.position import read_position
from twin.tables import Array


class RunningChain:
    """The sites, stocks, lines and lanes of a running replication. A Simulation is one.

    Attributes:
        env: The replication's SimPy environment, with time in days.
    """

    def __init__(self, env: Environment, network: Network, inlets: Array) -> None:
        self.env = env
        self._network = network
        self._context = RunContext(env, network, inlets)

    def site(self, name: str) -> Any:
        """Finds a site.

        Args:
            name: As in the `sites` table.

        Returns:
            A Supplier, Factory, Warehouse or Customer, by the site's kind.

        Raises:
            InputError: If there is no such site.
        """
        return site_at(self._context, self._context.number("sites", name))

    def sites(self, selector: str = "*") -> list[Any]:
        """Finds several sites.

        Args:
            selector: As in the model's tables: a name, a filter such as `kind=factory`, or `*`.

        Returns:
            The sites that it picks, in order of name.
        """
        is_picked = self._network.selectors.pick("sites", selector)
        return [site_at(self._context, number) for number in np.flatnonzero(is_picked).tolist()]

    def stock(self, site: str, product: str) -> Stock:
        """Finds a stock.

        Args:
            site: The name of a factory or warehouse.
            product: The name of a product.

        Returns:
            The product's stock at the site.

        Raises:
            InputError: If a name is unknown, or the site doesn't stock the product.
        """
        site_number = self._context.number("sites", site)
        product_number = self._context.number("products", product)
        number = row_of(self._network.stocks.key, site_number, product_number)
        if number < 0:
            raise InputError(
                f"{site} doesn't stock {product}. Give it an inventory row that names both."
            )
        return Stock(self._context, number)

    def stocks(self, sites: str = "*", products: str = "*") -> list[Stock]:
        """Finds several stocks.

        Args:
            sites: A selector of sites: a name, a filter such as `kind=warehouse`, or `*`.
            products: A selector of products.

        Returns:
            The stocks that both pick, in order of site and product.
        """
        stocks = self._network.stocks
        selectors = self._network.selectors
        at_site = selectors.pick("sites", sites)[stocks.site]
        of_product = selectors.pick("products", products)[stocks.product]
        numbers = np.flatnonzero(at_site & of_product & ~stocks.in_progress)
        return [Stock(self._context, number) for number in numbers.tolist()]

    def line(self, name: str, site: str | None = None) -> Line:
        """Finds a line.

        Args:
            name: As in the `lines` table.
            site: Where it stands, if several sites have a line of that name.

        Returns:
            The line.

        Raises:
            InputError: If no line in use fits, or several do.
        """
        lines = self._network.lines
        fits = lines.line == name
        if site is not None:
            fits &= lines.site == self._context.number("sites", site)
        return Line(self._context, _only(fits, f"line {name}", "site"), name)

    def lane(self, origin: str, destination: str, mode: str | None = None) -> Lane:
        """Finds a lane.

        Args:
            origin: The name of the site where goods leave.
            destination: The name of the site where they arrive.
            mode: Which lane, if there are several between the two.

        Returns:
            The lane.

        Raises:
            InputError: If no lane in use fits, or several do.
        """
        lanes = self._network.lanes
        fits = lanes.origin == self._context.number("sites", origin)
        fits &= lanes.destination == self._context.number("sites", destination)
        if mode is not None:
            fits &= lanes.mode == mode
        name = f"{origin}>{destination}"
        return Lane(self._context, _only(fits, f"lane {name}", "mode"), name)

    def disrupt(self, target: str, factor: float, duration: float) -> simpy.Process:
        """Multiplies a capacity from now on.

        Args:
            target: A site, line, fleet, crew or lane, written as in the `disruptions` table.
            factor: 0 shuts it, and above 1 is a boost.
            duration: How many days it lasts.

        Returns:
            A process. Yield it to wait until the disruption has ended.

        Raises:
            InputError: If there is no such target, a number is out of range, or the run has
                reached its horizon.
        """
        return NamedTarget(self._context, target).disrupt(factor, duration)

    def position(self) -> Position:
        """Reads all the stocks and open supply at once, for a planner.

        Returns:
            What may be known now. Open supply is dated by mean times, never by a future draw.
        """
        return read_position(self.env.engine, self._network, self.env.now)

    def mrp_table(
        self, site: str | None = None, product: str | None = None, days: int | None = None
    ) -> pd.DataFrame:
        """Shows what `mrp` would plan now, by the code that its reviews run. Nothing is ordered.

        Args:
            site: A name, a filter such as `kind=factory`, or by default all.
            product: Likewise.
            days: How many to show, up to the horizon. By default 28, or the look-ahead if longer.

        Returns:
            A row for each `site`, `product` and `day`, with its `date`. The `opening` stock, plus
            `scheduled_receipts` and `planned_receipts`, less the `gross_requirements` that won't
            be `lost`, is the `projected_stock`; below 0 that is a backlog. `planned_orders` are
            placed on that day, to keep the `safety_stock`.

        Raises:
            InputError: If a name is unknown, or no such stock has the policy `mrp`.
        """
        if days is not None and not (as_number("days", days) >= 1 and days % 1 == 0):
            raise InputError(f"{option('days')} must be a whole number from 1 up.")
        stocks = self._network.stocks
        selectors = self._network.selectors
        try:
            at_site = selectors.pick("sites", site or "*")[stocks.site]
            of_product = selectors.pick("products", product or "*")[stocks.product]
        except CellError as error:
            raise InputError(str(error)) from None
        numbers = mrp_stocks(self.env.engine, self._network, at_site & of_product)
        return list_plans(self.env.engine, self._network, numbers, days and int(days))


def _only(fits: Array, what: str, distinction: str) -> int:
    count = fits.sum()
    if count == 0:
        raise InputError(f"There is no {what} in use.")
    if count > 1:
        raise InputError(f"The {what} is one of several. Give its {distinction}.")
    return int(fits.argmax())

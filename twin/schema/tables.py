"""The tables of a model, as the user writes them. `twin.network.tables` has them as resolved."""

import math
from functools import partial

from twin.clock import MAX_DAYS
from twin.schema.columns import Column, Kind, Table
from twin.schema.policies import POLICIES

STOCKING = ("factory", "warehouse")
SHIPPING = ("supplier", *STOCKING)
RECEIVING = (*STOCKING, "customer")
CIRCUITY = 1.2
"""How much longer than the great circle a way is, unless its mode says."""
RULES_BY_STOCK = ("available", "split", "most_stock")
"""The sourcing rules that look at what each origin has."""
SOURCING_RULES = ("priority", *RULES_BY_STOCK, "closest", "cheapest")

text = partial(Column, kind=Kind.TEXT)
name = partial(Column, kind=Kind.NAME, required=True)
site = partial(name, names="sites")
product = partial(name, names="products")
calendar = partial(Column, "calendar", Kind.NAME, names="calendars")
keyword = partial(Column, kind=Kind.KEYWORD)
flag = partial(Column, kind=Kind.FLAG)
number = partial(Column, kind=Kind.NUMBER)
cost = partial(number, default="0")
limit = partial(number, default="unlimited", endless="unlimited", positive=True)
count = partial(Column, kind=Kind.COUNT)
duration = partial(Column, kind=Kind.DURATION, high=MAX_DAYS)
moment = partial(Column, kind=Kind.MOMENT, low=-math.inf)
random_number = partial(Column, kind=Kind.RANDOM)
random_duration = partial(Column, kind=Kind.RANDOM_DURATION, high=MAX_DAYS)
good_share = partial(random_number, "yield", default="1", positive=True, high=1)
priority = partial(number, "priority", default="1", low=-math.inf)
step = partial(count, "step", positive=True)
sourcing = partial(keyword, "sourcing", default="priority", choices=SOURCING_RULES)


def _for_policies(column: str) -> str:
    """The meaning of a column of `inventory` that only some policies read."""
    readers = [f"`{policy.name}`" for policy in POLICIES.values() if column in policy.columns]
    *others, last = readers
    return f"For {', '.join(others)} and {last}." if others else f"For {last}."


_ORDER_LINES = (
    moment("date", meaning="When it is placed.", required=True),
    site("customer", meaning="By whom.", sites=("customer",)),
    product("product", meaning="What."),
    number("quantity", meaning="How many.", required=True),
    moment("due", meaning="When it is due to ship; blank is `date` + `due_in`."),
    text("order", meaning="Its reference. A customer's lines that share one are one order."),
    number("priority", meaning="Blank is that of the terms.", low=-math.inf),
    number("price", meaning="Of a unit; blank is that of the terms."),
)

# fmt: off
SETTINGS = Table("settings", "What holds for the whole model, as rows of `setting` and `value`.", (
    text("name", meaning="The model's title."),
    Column("start", Kind.DATE, "The date of day 0.", default="2027-01-04"),
    duration("horizon", default="365", positive=True,
             meaning="The end of the run, counted from `start`."),
    duration("warmup", default="0",
             meaning="The first part of the horizon: simulated, but not measured."),
    cost("holding_rate", high=10,
         meaning="The yearly cost of holding stock, as a share of its `value`."),
    number("receivables", meaning="What customers owe at the start; blank is 0."),
    number("payables", meaning="What is owed to suppliers at the start; blank is 0."),
    text("currency", meaning="The label of money in reports."),
))

_TABLES = (
    Table("settings", SETTINGS.meaning, (
        keyword("setting", required=True, choices=tuple(SETTINGS.columns),
                meaning="Which setting."),
        text("value", meaning="Its value."),
    ), key=("setting",)),

    Table("sites", "The places of the chain. Further columns are attributes, for filters and "
                   "grouping.", (
        name("site", meaning="The site's name."),
        keyword("kind", meaning="Its role.", required=True, choices=(*SHIPPING, "customer")),
        number("latitude", meaning="Degrees north.", low=-90, high=90),
        number("longitude", meaning="Degrees east.", low=-180, high=180),
        calendar(meaning="When it ships and receives; blank is always."),
        limit("storage", meaning="The load it has room for.", positive=False),
        cost("overflow_cost", meaning="For a load a day above `storage`."),
        limit("throughput", meaning="The load it can ship in a day."),
        limit("max_output", was_attribute=True,
              meaning="The good units that its lines can make in a day, of all products together."),
        number("min_output", default="0", was_attribute=True,
               meaning="The least of those that a plan makes in a day. A run only warns."),
        cost("fixed_cost", meaning="For a day."),
        cost("handling_cost", meaning="For a unit shipped."),
        cost("receiving_cost", meaning="For a unit received.", was_attribute=True),
        keyword("status", default="open", choices=("open", "closed", "candidate", "optional"),
                was_attribute=True,
                meaning="A closed site or a candidate is left out, with every row that names it. "
                        "An optional one is open."),
        cost("opening_cost", meaning="For a scenario that opens it.", was_attribute=True),
        cost("closing_cost", meaning="For a scenario that closes it.", was_attribute=True),
    ), key=("site",), has_attributes=True),

    Table("products", "Everything that is bought, made or sold. Further columns are attributes.", (
        name("product", meaning="The product's name."),
        number("value",
               meaning="Of a unit in stock; blank rolls its cost up through supply, BOM and "
                       "routings."),
        cost("price", meaning="Of a unit sold."),
        number("load", meaning="The room that a unit takes.", default="1"),
        number("weight", unit="kg", meaning="Of a unit, in kg.", default="0", was_attribute=True),
        duration("shelf_life", default="forever", endless="forever", positive=True,
                 meaning="How long a unit keeps."),
        cost("disposal_cost", meaning="For a unit that expires.", was_attribute=True),
        flag("whole", was_attribute=True,
             meaning="Whether it comes only in whole units; blank is yes if all that is ordered "
                     "of it is whole."),
    ), key=("product",), has_attributes=True),

    Table("supply", "What suppliers sell.", (
        site("supplier", meaning="Who sells.", sites=("supplier",)),
        product("product", meaning="What."),
        random_duration("lead_time", default="0", takes_working_days=True,
                        meaning="From the end of an order's turn at `capacity` until it ships. "
                                "It may be in working days, as in `5 wd`."),
        random_duration("delay", default="0",
                        meaning="How much later than its `arrives` a purchase in `pipeline` is."),
        limit("capacity", meaning="Units a day."),
        cost("unit_cost", meaning="For a unit ordered, good or not."),
        number("min_order", meaning="Smaller orders are raised to this.", default="0"),
        number("multiple", meaning="Orders are raised to a multiple of this.", positive=True),
        good_share(meaning="The share of an order that is good."),
        duration("payment_terms", default="0", meaning="From shipping until the supplier is paid."),
    ), key=("supplier", "product")),

    Table("lanes", "Who ships to whom.", (
        site("origin", meaning="Where goods leave.", sites=SHIPPING),
        site("destination", meaning="Where they arrive.", sites=RECEIVING),
        product("product", meaning="What the lane carries.", required=False, default="*"),
        text("mode", meaning="How goods travel. Without a row in `modes`, it is only a label."),
        number("distance", unit="km",
               meaning="In km; blank is the great circle between the sites × the mode's "
                       "`circuity`."),
        random_duration("transit_time",
                        meaning="Drawn for each shipment; blank is `distance` ÷ the mode's "
                                "`speed`, or else 0."),
        priority(meaning="Orders go to the lanes with the lowest."),
        number("share",
               meaning="This lane's weight among those of equal priority; blank splits equally "
                       "among origins, and has each shipment choose its mode."),
        duration("switch_after", default="0", endless="never",
                 meaning="How long the lane must have been shut before orders pass it over."),
        number("multiple", positive=True,
               meaning="Orders are raised to a multiple of this, and ship so."),
        flag("partial", default="yes",
             meaning="Whether part of an order may ship ahead of the rest."),
        flag("overtaking", default="yes",
             meaning="Whether a shipment may arrive before one that left earlier."),
        name("fleet", meaning="Whose vehicles carry the goods.", required=False, names="fleets"),
        random_duration("return_time",
                        meaning="A vehicle's way back; blank is the transit time drawn."),
        number("min_load", meaning="Goods wait until they make this load.", default="0"),
        duration("max_wait", endless="forever",
                 meaning="The longest that goods wait for `min_load`; needed with it."),
        calendar(meaning="When shipments may leave; blank is always."),
        number("min_flow", default="0",
               meaning="The least units a day that a plan sends, of all the row's products "
                       "together, between each two of its sites. A run only warns."),
        limit("max_flow", positive=False, meaning="Likewise, the most."),
        cost("unit_cost", meaning="For a unit shipped."),
        cost("shipment_cost", meaning="For a shipment."),
        cost("emissions", meaning="For a unit shipped."),
    ), key=("origin", "destination", "product", "mode")),

    Table("modes", "Ways to carry goods, such as parcel, truck, sea and air.", (
        name("mode", meaning="The mode's name."),
        number("speed", unit="km/d", positive=True,
               meaning="In km a day, stops included; for lanes without a `transit_time`."),
        number("circuity", default=f"{CIRCUITY}", low=1,
               meaning="The distance travelled ÷ the great circle."),
        limit("capacity", meaning="The load of a vehicle."),
        limit("max_weight", unit="kg", meaning="The kg that a vehicle carries."),
        cost("emissions_per_km", unit="/km", meaning="For a vehicle."),
        cost("emissions_per_tonne_km", unit="/t/km", meaning="For the goods on it."),
    ), key=("mode",)),

    Table("rates", "What a mode charges for each vehicle's goods, on top of the lane's own "
                   "costs.", (
        name("mode", meaning="Which mode.", names="modes"),
        number("from_weight", unit="kg", meaning="The least kg of this band.", default="0"),
        number("from_distance", unit="km", default="0",
               meaning="The least km of this band. A lane has the rows with the greatest that it "
                       "reaches."),
        cost("per_shipment", meaning="For a shipment."),
        cost("per_km", unit="/km", meaning="For a km."),
        cost("per_kg", unit="/kg", meaning="For a kg."),
        cost("per_kg_km", unit="/kg/km", meaning="For a kg and km."),
        cost("per_load", meaning="For a load of 1."),
        cost("per_load_km", unit="/km", meaning="For a load of 1 and a km."),
        cost("minimum", meaning="The least that a shipment pays."),
    ), key=("mode", "from_distance", "from_weight")),

    Table("duties", "Customs duties on what arrives. Those of different names add up. Of one "
                    "duty's rows in force, the most precise holds, and of those the latest.", (
        site("origin", meaning="Where goods leave.", sites=SHIPPING),
        site("destination", meaning="Where they arrive.", sites=RECEIVING),
        product("product", meaning="What is dutiable.", required=False, default="*"),
        cost("rate", high=10,
             meaning="A share of the supplier's price, or of `value` where a stock ships."),
        cost("per_unit", meaning="For a unit, on top of that.", of_percent="Put it under rate"),
        moment("first", meaning="What arrives before this pays nothing under this row."),
        moment("last", meaning="Nor does what arrives after this."),
        text("duty", meaning="A name, such as `surcharge`, for one that comes on top."),
    ), key=("origin", "destination", "product", "first", "duty")),

    Table("fleets", "Vehicles that lanes share.", (
        name("fleet", meaning="The fleet's name."),
        count("vehicles", meaning="How many.", required=True, endless="unlimited", positive=True),
        limit("capacity", meaning="The load of a vehicle."),
        cost("daily_cost", meaning="For a vehicle a day."),
    ), key=("fleet",)),

    Table("inventory", "The stocks, and how each is replenished.", (
        site("site", meaning="Where.", sites=STOCKING),
        product("product", meaning="What."),
        keyword("policy", required=True, choices=tuple(POLICIES),
                meaning="When to order, and how much."),
        number("initial",
               meaning="On hand at the start; blank is the count in `stock`, or else the top "
                       "level."),
        number("reorder_point", meaning=_for_policies("reorder_point"), low=-math.inf),
        number("order_up_to", meaning=_for_policies("order_up_to")),
        number("order_quantity", meaning=_for_policies("order_quantity"), positive=True),
        duration("cover", meaning=_for_policies("cover")),
        number("safety_stock", meaning=_for_policies("safety_stock"), default="0"),
        duration("lead_time",
                 meaning="For `mrp`, as planned; blank is the mean of its slowest first choice."),
        duration("safety_time", meaning="For `mrp`: how early orders are due.", default="0"),
        duration("review_period", default="continuous",
                 meaning="The time between reviews; 0 is continuous, and for `mrp` a day."),
        moment("first_review", default="0",
               meaning="When it is first reviewed. Periodic reviews count from then."),
        limit("max_stock", positive=False, meaning="No order takes the position above this."),
        sourcing(meaning="How an order picks its lanes."),
        number("reserve", meaning="The units that it keeps back from lateral lanes.", default="0"),
        keyword("allocation", meaning="Which waiting order is served first.", default="first_come",
                choices=("first_come", "priority", "due_date", "fair_share")),
        number("holding_cost",
               meaning="For a unit a day; blank is `value` × `holding_rate` ÷ 365."),
        moment("first", meaning="When this row takes over from an earlier one for the same stock."),
    ), key=("site", "product", "first")),

    Table("bom", "Bills of materials.", (
        product("product", meaning="What is made."),
        product("component", meaning="What goes into it."),
        number("quantity", required=True, low=-math.inf,
               meaning="Of the component, for a unit started. A negative one comes out, as a "
                       "by-product."),
        site("site", meaning="Where this holds.", sites=STOCKING, required=False, default="*"),
        step(meaning="The step that takes it; blank is the first."),
    ), key=("product", "component", "site", "step")),

    Table("lines", "Groups of like machines.", (
        name("line", meaning="The line's name."),
        site("site", meaning="Where it stands.", sites=STOCKING),
        count("machines", default="1", endless="unlimited", positive=True,
              meaning="How many jobs it can run at once."),
        calendar(meaning="When it works; blank is always."),
        name("crew", meaning="Who staffs it.", required=False, names="crews"),
        number("crew_size", default="1", positive=True,
               meaning="The people that a running machine takes."),
        random_duration("time_between_failures", positive=True,
                        meaning="A machine's busy time between failures."),
        random_duration("repair_time", meaning="How long a failure lasts."),
        keyword("sequencing", meaning="Which waiting job starts next.", default="first_come",
                choices=("first_come", "due_date", "least_changeover", "custom")),
        cost("hourly_cost", meaning="For a machine, while busy."),
    ), key=("line", "site")),

    Table("routings", "What each line can make.", (
        name("line", meaning="Which line.", names="lines"),
        product("product", meaning="What it makes."),
        step(default="1",
             meaning="A product's steps run in this order. Rows of one step are alternatives."),
        priority(default="0",
                 meaning="Orders go to the routings and lanes with the lowest. Lines of equal "
                         "priority share one queue."),
        number("share",
               meaning="The weight of those lines together, among the lanes of their priority."),
        duration("max_queue", default="unlimited", endless="unlimited",
                 meaning="Orders pass the line over while more work than this waits for it."),
        random_duration("unit_time", meaning="Work for a unit, drawn once a job.", default="0"),
        random_duration("batch_time", meaning="Work for a job, whatever its size.", default="0"),
        random_duration("setup_time", default="0",
                        meaning="Work before a job, if the machine last made something else."),
        cost("setup_cost", meaning="For a setup."),
        cost("unit_cost", meaning="For a unit started."),
        good_share(meaning="The share of a job that is good."),
        number("min_batch", meaning="Smaller jobs are raised to this.", default="0"),
        limit("max_batch", meaning="Larger orders are split into jobs of this size."),
        number("multiple", meaning="Jobs are raised to a multiple of this.", positive=True),
        duration("hold", meaning="Quality hold before the output is usable.", default="0"),
        cost("emissions", meaning="For a unit started."),
    ), key=("line", "product", "step")),

    Table("changeovers", "Setups that depend on what the machine made last.", (
        name("line", meaning="Which line.", names="lines"),
        product("from", meaning="What it made last."),
        product("to", meaning="What it makes next."),
        random_duration("time", meaning="Replaces the routing's `setup_time`; blank keeps it."),
        number("cost", meaning="Replaces the routing's `setup_cost`; blank keeps it."),
    ), key=("line", "from", "to")),

    Table("crews", "People that lines share.", (
        name("crew", meaning="The crew's name."),
        number("size", meaning="How many are at work at once.", required=True, positive=True),
        calendar(meaning="When they work; blank is always."),
        cost("hourly_cost", meaning="For a person, while scheduled."),
    ), key=("crew",)),

    Table("calendars", "Open time: the union of a calendar's open rows, less its closed ones.", (
        name("calendar", meaning="The calendar's name."),
        Column("days", Kind.WEEKDAYS,
               "The days on which the period starts, such as `Mon-Fri` or `Sat Sun`.", "all"),
        Column("start", Kind.TIME_OF_DAY, "When it starts.", "00:00"),
        Column("end", Kind.TIME_OF_DAY,
               "When it ends; at or before `start` means the next day.", "24:00"),
        moment("first", meaning="The first day that the row holds for."),
        moment("last", meaning="The last day that the row holds for."),
        flag("closed", meaning="Whether the row takes time away, as a holiday does.", default="no"),
        cost("hourly_cost",
             meaning="For each machine on the calendar, while open; where rows overlap, the "
                     "highest."),
    )),

    Table("plan", "Jobs, purchases and transfers fixed in advance. Give a line, or an origin and "
                  "a destination.", (
        product("product", meaning="What."),
        moment("start", meaning="When the job may start, or the order is placed.", required=True),
        number("quantity", meaning="The units to start or order, before yield.", required=True),
        name("line", meaning="The line that the job is tied to.", required=False, names="lines"),
        step(meaning="Which step the job is; blank is the last that its line has."),
        site("origin", meaning="Who ships.", sites=SHIPPING, required=False),
        site("destination", meaning="Who receives.", sites=STOCKING, required=False),
        moment("end", meaning="When the job should end or the goods arrive, for the record."),
        text("mode", meaning="Which of their lanes; blank goes by `priority`, and then by cost."),
    )),

    Table("demand", "Random customer orders, and the terms of all orders.", (
        site("customer", meaning="Who orders.", sites=("customer",)),
        product("product", meaning="What."),
        random_duration("interval", meaning="The time between orders.", default="1", positive=True),
        random_number("quantity", default="1",
                      meaning="Of an order; 0 leaves only the terms, for `orders`."),
        text("order",
             meaning="A customer's rows with one label are lines of the same orders, on one "
                     "`interval`."),
        number("probability", default="1", high=1,
               meaning="That the row's line is on an order."),
        flag("consumed", default="no",
             meaning="Whether the known orders due in a week replace as much of its random "
                     "demand."),
        Column("forecasting", Kind.FORECAST_METHOD, default="known",
               meaning="What `mrp` and `days_of_cover` expect: `known` is the `forecast` or the "
                       "mean; `moving_average(D)` and `smoothing(D)` learn from the last D days."),
        random_number("forecast_error", default="1", positive=True,
                      meaning="A factor on that, drawn for each week, and again each Monday. A "
                              "mean other than 1 is bias."),
        moment("first", meaning="The first order; blank is one interval after 0."),
        moment("last", meaning="No order comes after this."),
        name("profile", meaning="How demand varies over time.", required=False, names="profiles"),
        duration("due_in", meaning="From an order until it is due to ship.", default="0"),
        duration("patience", default="forever", endless="forever",
                 meaning="How long after that the rest is lost; 0 is lost sales."),
        duration("deliver_in", meaning="From an order until it must have arrived, for `otif`."),
        duration("earliest",
                 meaning="How long before it is due an order may ship; blank is any time."),
        duration("min_life", default="0", of_percent="Write that share of the shelf life in days",
                 meaning="The shelf life that must be left at shipping."),
        flag("ship_complete", default="no",
             meaning="Whether an order leaves only when all its lines can."),
        priority(meaning="Under `priority` and `fair_share` the lowest is served first; sites' "
                         "orders have 1."),
        sourcing(meaning="How an order picks its lanes."),
        number("price", meaning="Of a unit; blank is the product's."),
        duration("payment_terms", default="0", meaning="From shipping until the customer pays."),
        cost("lost_cost", meaning="For a unit lost."),
        cost("backorder_cost", meaning="For a unit a day overdue."),
        cost("fine", meaning="For an order that misses `otif`.",
             of_percent="Put it under fine_share"),
        cost("fine_share", meaning="Likewise, as a share of the order's value.", high=1),
    ), key=("customer", "product")),

    Table("profiles", "Factors on demand by weekday, month and date; the three kinds multiply.", (
        name("profile", meaning="The profile's name."),
        Column("when", Kind.WHEN,
               "Weekdays, a month, or the moment that starts a step.", required=True),
        number("factor", required=True,
               meaning="On the expected volume; 1 wherever no row gives one."),
        number("price", default="1", meaning="A factor on the price of what is ordered meanwhile."),
    )),

    Table("forecast", "What `mrp`, `days_of_cover` and plans expect in place of the mean of "
                      "`demand`, in each week whose known `orders` are less.", (
        site("customer", meaning="Who.", sites=("customer",)),
        product("product", meaning="What."),
        moment("date", meaning="From when.", required=True),
        number("quantity", required=True,
               meaning="The total until the next row's date. The last row's rate goes on: its "
                       "period is as long as the one before, or for a lone row lasts to the "
                       "horizon."),
    ), key=("customer", "product", "date")),

    Table("orders", "Known customer orders, on the terms in `demand`. Those before `start` are "
                    "the opening backlog.",
          _ORDER_LINES),

    Table("replay", "Recorded orders, placed instead of all others from `start` on. Policies "
                    "still expect those.",
          _ORDER_LINES),

    Table("stock", "A count at the start. With it, a blank `initial` is the sum of the stock's "
                   "rows here, or 0.", (
        site("site", meaning="Where.", sites=STOCKING),
        product("product", meaning="What."),
        number("quantity", meaning="On hand.", required=True),
        moment("expires", endless="never",
               meaning="When it expires; blank is a full shelf life from the start."),
    )),

    Table("pipeline", "Open purchases, which are paid for, and open transfers at the start.", (
        site("destination", meaning="Where it is going.", sites=STOCKING),
        product("product", meaning="What."),
        number("quantity", meaning="How many.", required=True),
        moment("arrives",
               meaning="When it is promised; with `placed` and `origin`, a blank is drawn from "
                       "the lead and transit time."),
        site("origin", meaning="Who ships it.", sites=SHIPPING, required=False),
        text("order", meaning="Its reference."),
        moment("placed", meaning="When it was ordered."),
        flag("shipped",
             meaning="Whether it has left; blank is yes if it has no `origin`, or `arrives` is "
                     "within the lane's mean transit time."),
        moment("expires",
               meaning="When it expires; blank is a full shelf life from the start, or from when "
                       "its supplier ships it."),
    )),

    Table("disruptions", "What goes wrong.", (
        name("disruption", meaning="Rows with one name are one event, and give its timing once."),
        text("target", required=True,
             meaning="A site, line, fleet, crew, mode, lane (`A>B`, `A>B by sea`) or filter on "
                     "sites. `line:NAME` settles a shared name."),
        product("product", meaning="Which products it touches.", required=False, default="*"),
        keyword("effect", meaning="What it multiplies.", default="capacity",
                choices=("capacity", "stock", "time", "demand", "cost")),
        number("factor", meaning="By how much; blank is 0 for capacity and stock."),
        Column("start", Kind.RANDOM_MOMENT,
               "The first occurrence; blank is after one `every`, or else at 0."),
        random_duration("duration", meaning="Of an occurrence; blank is to the end."),
        random_duration("every", positive=True,
                        meaning="From the end of one occurrence to the next."),
        number("probability", meaning="That an occurrence happens.", default="1", high=1),
        duration("ramp", default="0",
                 meaning="After `duration`, the factor returns to 1 in even daily steps over "
                         "this."),
    )),
)
# fmt: on

TABLES = {table.name: table for table in _TABLES}
"""Every table of a model, by name."""
NEW_TABLES = frozenset(["modes", "rates", "duties"])
"""Those whose names an earlier release left to the user's own files and sheets."""

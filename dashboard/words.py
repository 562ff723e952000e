"""Names and figures as a reader should see them, in the terminal, on a page or in a report."""

import datetime as dt
import math
from collections.abc import Iterable

import pandas as pd

import twin

BLANK = "–"
"""Stands for a figure that there isn't."""

_ROUNDING_ERROR = 1e-9
_LABELS = {
    "otif": "On time in full",
    "on_hand": "Stock on hand",
    "utilization": "Utilisation",
    "wait": "Customer wait",
    "action_cost": "Cost of actions",
    "stock_change_cost": "Change in stock value",
    "turns": "Stock turns",
    "var": "Value at risk",
    "cvar": "Mean of worst 5%",
    "p_best": "Chance it is best",
    "bom": "Bills of materials",
    "kpis": "KPIs",
}
_CAUSES = {
    "policy": "Stock too low",
    "component": "Missing component",
    "supplier": "Supplier delay",
    "max_output": "Site's output limit",
}


def label(name: str) -> str:
    """The name of a KPI, table or column, in words."""
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def cause(name: str) -> str:
    """A cause of shortage, in words."""
    return _CAUSES.get(name) or label(name)


def target(name: str) -> str:
    """The target of a disruption, in words."""
    if name.startswith(("line:", "mode:")):
        return name.replace(":", " ", 1)
    return name


def outage_names(stress: pd.DataFrame) -> pd.Series:
    """Names the outages of a stress test.

    Args:
        stress: Its `stress` table.

    Returns:
        Each row's target, with its duration if there are several.
    """
    names = stress.target.map(target)
    if stress.duration.nunique() > 1:
        return names + ", " + stress.duration.map(days)
    return names


def lane_names(lanes: pd.DataFrame) -> pd.Index:
    """Such as `Port > Leeds (rail)`, for rows with an `origin`, a `destination` and a `mode`."""
    modes = (" (" + lanes["mode"] + ")").where(lanes["mode"] != "", "")
    return pd.Index(lanes.origin + " > " + lanes.destination + modes, name="lane")


def is_share(kpi: str) -> bool:
    """Whether it is a KPI that is shown as a percentage."""
    return kpi in twin.KPIS and twin.KPIS[kpi].unit == "share"


def unit(kpi: str, currency: str) -> str:
    """What follows an amount of the KPI. Nothing follows a share, or money of no currency."""
    kind = twin.KPIS[kpi].unit
    if kind == "money":
        return currency
    if kind == "turns":
        return "a year"
    return "" if kind == "share" else kind


def axis_title(kpi: str, currency: str) -> str:
    """The KPI and its unit, to head an axis or a column."""
    return joined([label(kpi), unit(kpi, currency)], ", ")


def number(value: float, size: float | None = None) -> str:
    """Spells a number to at least four digits. All other figures are spelt through this.

    Args:
        value: The number.
        size: The largest of the figures that it stands with. It sets the decimals, so that they
            line up.

    Returns:
        Such as `0.01234`, `12.35`, `1,234,567` or `12.35M`.
    """
    if math.isnan(value):
        return BLANK
    if math.isinf(value):
        return str(value)
    scale = abs(value if size is None else size)
    if scale >= 1e10:
        return f"{value / 1e9:z,.2f}bn"
    if scale >= 1e7:
        return f"{value / 1e6:z,.2f}M"
    if scale >= 999.95:
        return f"{value:z,.0f}"
    if size is None:
        return f"{value:z.4g}"
    if scale >= 100:
        return f"{value:z,.1f}"
    return f"{value:z,.2f}" if scale >= 1 else f"{value:z,.3f}"


def quantity(value: float) -> str:
    """Units, hours or money, whose sums may be left with a rounding error in place of 0."""
    return number(round(value, 6))


def money(value: float, size: float | None = None) -> str:
    """As `number`, but a small sum has two decimals, or none if it is whole and stands alone."""
    scale = abs(value if size is None else size)
    if math.isnan(value) or scale >= 100:
        return number(value, size)
    text = f"{value:z,.2f}"
    return text.removesuffix(".00") if size is None else text


def percent(value: float, decimals: int = 1) -> str:
    """Spells a share. Nearly all is never shown as all, nor nearly none as none."""
    if math.isnan(value):
        return BLANK
    step = 0.01 / 10**decimals
    if 1 - step / 2 <= value < 1 - _ROUNDING_ERROR:
        return f">{1 - step:.{decimals}%}"
    if _ROUNDING_ERROR < value <= step / 2:
        return f"<{step:.{decimals}%}"
    return f"{value:z.{decimals}%}"


def signed_percent(value: float, decimals: int = 1) -> str:
    """Spells a share that may lie on either side of 0."""
    return BLANK if math.isnan(value) else f"{value:+z.{decimals}%}"


def p_value(value: float) -> str:
    """Spells the p-value of a test."""
    if math.isnan(value):
        return BLANK
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def plain_amount(kpi: str, value: float, size: float | None = None) -> str:
    """An amount of any measure, without its unit. `size` is as for `number`."""
    if is_share(kpi):
        return percent(value, 2)
    if kpi in twin.KPIS and twin.KPIS[kpi].unit == "money":
        return money(value, size)
    return quantity(value) if size is None else number(value, size)


def amount(kpi: str, value: float, currency: str = "") -> str:
    """An amount of a KPI, with its unit."""
    if math.isnan(value):
        return BLANK
    return joined([plain_amount(kpi, value), unit(kpi, currency)])


def span(kpi: str, low: float, high: float, size: float | None = None) -> str:
    """From one amount of a measure to another."""
    return f"{plain_amount(kpi, low, size)} to {plain_amount(kpi, high, size)}"


def _distance(kpi: str, value: float, size: float | None) -> str:
    """Between two amounts. That between shares is in points."""
    if is_share(kpi):
        return number(100 * value, size=1)
    return plain_amount(kpi, value, size)


def _margin(kpi: str, low: float, high: float, size: float) -> str:
    if not high > low:
        return ""
    return f" ± {_distance(kpi, (high - low) / 2, size)}"


def gap(kpi: str, value: float, size: float | None = None) -> str:
    """How far two amounts of a measure lie apart, such as `0.25 points`."""
    if math.isnan(value):
        return BLANK
    text = _distance(kpi, value, size)
    return f"{text} points" if is_share(kpi) else text


def estimate(kpi: str, value: float, low: float, high: float, size: float | None = None) -> str:
    """A mean ± half of its interval, such as `95.20% ± 0.31`."""
    if math.isnan(value):
        return BLANK
    size = value if size is None else size
    return plain_amount(kpi, value, size) + _margin(kpi, low, high, size)


def change(kpi: str, value: float, low: float, high: float, size: float | None = None) -> str:
    """A difference ± half of its interval, such as `+1.20 ± 0.31 points`."""
    if math.isnan(value):
        return BLANK
    size = value if size is None else size
    sign = "+" if value > 0 else ""
    text = sign + _distance(kpi, value, size) + _margin(kpi, low, high, size)
    return f"{text} points" if is_share(kpi) else text


def _with_interval(row: object, column: str) -> tuple[float, float, float]:
    return getattr(row, column), getattr(row, f"{column}_low"), getattr(row, f"{column}_high")


def estimate_of(row: object, column: str, kpi: str, size: float | None = None) -> str:
    """The `estimate` in a row's `column`, whose interval is in `column_low` and `column_high`."""
    return estimate(kpi, *_with_interval(row, column), size)


def change_of(row: object, column: str, kpi: str, size: float | None = None) -> str:
    """The `change` in a row's `column`, whose interval is in `column_low` and `column_high`."""
    return change(kpi, *_with_interval(row, column), size)


def day(date: dt.date) -> str:
    """Such as `4 Jan 2027`."""
    return f"{date.day} {date:%b %Y}"


def days(value: float) -> str:
    """Such as `1 day` or `2.5 days`."""
    return "1 day" if value == 1 else f"{number(value)} days"


def count(many: int, noun: str, plural: str = "") -> str:
    """Such as `1 run` or `1,000 runs`. Give the `plural` where it isn't made with an s."""
    if many == 1:
        return f"1 {noun}"
    return f"{many:,} {plural or noun + 's'}"


def joined(parts: Iterable[str], separator: str = " ") -> str:
    """Joins the parts that aren't blank."""
    return separator.join(part for part in parts if part)


def capitalised(text: str) -> str:
    """With its first letter a capital, and the rest as they are."""
    return text[:1].upper() + text[1:]

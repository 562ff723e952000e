"""Names and figures as a reader should see them."""

import math

import pandas as pd

import twin

_LABELS = {
    "otif": "On time in full",
    "on_hand": "Stock on hand",
    "utilization": "Utilisation",
    "wait": "Customer wait",
    "action_cost": "Cost of actions",
    "stock_change_cost": "Change in stock value",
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
}


def label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def cause(name: str) -> str:
    return _CAUSES.get(name) or label(name)


def target(name: str) -> str:
    """As a disruption has it."""
    return f"line {name[5:]}" if name.startswith("line:") else name


def unit(kpi: str, currency: str) -> str:
    return {"share": "", "money": currency or "money"}.get(twin.KPIS[kpi].unit, twin.KPIS[kpi].unit)


def axis_title(kpi: str, currency: str) -> str:
    return ", ".join(
        filter(
            None, [label(kpi), unit(kpi, currency) if twin.KPIS[kpi].unit != "money" else currency]
        )
    )


def number(value: float) -> str:
    """To three or four digits."""
    if math.isnan(value):
        return "–"
    for size, suffix in ((1e9, "bn"), (1e6, "M")):
        if abs(value) >= size:
            return f"{value / size:,.{2 if abs(value) < 100 * size else 0}f}{suffix}"
    return (
        f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z.3g}" if abs(value) >= 0.001 else "0"
    )


def percent(value: float) -> str:
    """Nearly all is never shown as all, nor nearly none as none."""
    if math.isnan(value):
        return "–"
    return (
        ">99.9%"
        if 0.9995 <= value < 1 - 1e-9
        else "<0.1%"
        if 1e-9 < value < 0.0005
        else f"{value:z.1%}"
    )


def plain_amount(kpi: str, value: float) -> str:
    """Of any measure, without its unit."""
    return percent(value) if kpi in twin.KPIS and twin.KPIS[kpi].unit == "share" else number(value)


def amount(kpi: str, value: float, currency: str = "") -> str:
    """With its unit."""
    kind = twin.KPIS[kpi].unit
    if kind == "share" or math.isnan(value):
        return percent(value)
    return f"{number(value)} {currency if kind == 'money' else kind}".strip()


def change(kpi: str, value: float, low: float, high: float) -> str:
    scale, suffix = (100, " points") if twin.KPIS[kpi].unit == "share" else (1, "")
    margin = f" ± {number(float(f'{scale * (high - low) / 2:.2g}'))}" if high > low else ""
    return (
        "–"
        if math.isnan(value)
        else f"{'+' * bool(value > 0)}{number(scale * value)}{margin}{suffix}"
    )


def day(date: pd.Timestamp) -> str:
    return f"{date.day} {date:%b %Y}"


def days(value: float) -> str:
    return f"{value:,.4g} day{'s' * bool(value != 1)}"


def count(many: int, noun: str) -> str:
    return f"{many:,} {noun}{'s' * bool(many != 1)}"

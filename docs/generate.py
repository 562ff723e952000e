"""Writes tables.md and kpis.md from their declarations. Run it after changing the schema or the KPIs."""

from pathlib import Path

from twin.kpis import KPIS
from twin.schema import SETTINGS, TABLES

NOTICE = "<!-- Written by docs/generate.py. -->"
BETTER = {1: "more", -1: "less"}


def column_row(column):
    kind = ", ".join(f"`{choice}`" for choice in column.choices) or column.kind.value
    if column.names:
        kind = " or ".join(column.sites) or column.names.removesuffix("s")
    if column.unit:
        kind += f", in `{column.unit}`"
    kind += f", or `{column.endless}`" * bool(column.endless)
    name = f"**{column.name}**" if column.required else column.name
    return (
        f"| {name} | {kind} | {f'`{column.default}`' * bool(column.default)} | {column.meaning} |"
    )


def pages():
    tables = [
        NOTICE,
        "# Tables",
        "",
        "Required columns are **bold**. Only the tables in use need exist.",
    ]
    tables.append(
        "[Writing a model](models.md) explains the kinds of cell, and [the rules](rules.md) what they do."
    )
    for table in (TABLES | {"settings": SETTINGS}).values():
        heading = "setting" if table is SETTINGS else "column"
        tables += [
            "",
            f"## {table.name}",
            "",
            table.meaning,
            "",
            f"| {heading} | holds | blank | meaning |",
            "|---|---|---|---|",
        ]
        tables += map(column_row, table.declared)
    kpis = [
        NOTICE,
        "# KPIs",
        "",
        "Each is measured from the end of the warm-up to the horizon. The service KPIs, from",
    ]
    kpis.append(
        "`fill_rate` to `wait`, cover the customer orders placed in that window and due before its end, and the"
    )
    kpis.append("opening backlog if there is no warm-up. A ratio with nothing under it is blank.")
    kpis += ["", "| KPI | unit | better | meaning |", "|---|---|---|---|"]
    kpis += [
        f"| `{kpi.name}` | {kpi.unit} | {BETTER[kpi.sign]} | {kpi.meaning} |"
        for kpi in KPIS.values()
    ]
    return {"tables.md": "\n".join(tables) + "\n", "kpis.md": "\n".join(kpis) + "\n"}


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")

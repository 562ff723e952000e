"""Small models written inline, and the checks that tests share."""

import io

import openpyxl
import pandas as pd

import scenarios
import twin

SHOP = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind; S,supplier; DC,warehouse; C,customer",
    "products": "product; P",
    "supply": "supplier,product; S,P",
    "lanes": "origin,destination; S,DC; DC,C",
    "inventory": "site,product,policy; DC,P,on_demand",
}
PLANT = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind; F,factory; C,customer",
    "products": "product; P",
    "lanes": "origin,destination; F,C",
    "inventory": "site,product,policy; F,*,on_demand",
    "lines": "line,site; L,F",
    "routings": "line,product,unit_time; L,*,1",
}
LONG_RUN = "setting,value; horizon,3100; warmup,100"


def csv_text(table):
    """Inline tables put `;` between their rows."""
    return "\n".join(row.strip() for row in table.split(";")) + "\n"


def orders(*rows):
    return "date,customer,product,quantity; " + "; ".join(f"{day},C,{product},{units}" for day, product, units in rows)


def frames(base, **changes):
    tables = {name: text for name, text in (base | changes).items() if text}
    return {
        name: pd.read_csv(io.StringIO(csv_text(text)), dtype=str, keep_default_na=False)
        for name, text in tables.items()
    }


def build(base, **changes):
    return twin.load(frames(base, **changes))


def newsvendor(**scenario_file):
    """One order of a gamma(100, 30) quantity meets a stock of 110, and what is short is lost."""
    tables = frames(
        SHOP,
        settings="setting,value; horizon,1.5",
        products="product,price,value; P,10,0",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,110",
        supply="supplier,product,lead_time; S,P,5",
        demand='customer,product,quantity,patience; C,P,"gamma(100, 30)",0',
    )
    named = {
        "more": {"edits": [{"table": "inventory", "set": {"initial": 120}}]},
        "less": {"edits": [{"table": "inventory", "set": {"initial": 80}}]},
        "same": {"edits": [{"table": "settings", "set": {"name": "The same"}}]},
    }
    return twin.load(tables, {"scenarios": named} | scenario_file)


def workbook(file, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in [each.strip().split(",") for each in rows.split(";")] if isinstance(rows, str) else rows:
            sheet.append(row)
    book.save(file)
    return file


def write(folder, base, **changes):
    folder.mkdir(exist_ok=True)
    for name, text in (base | changes).items():
        if text:
            (folder / f"{name}.csv").write_text(csv_text(text), encoding="utf-8")
    return folder


def outcome(base, **changes):
    return twin.Simulation(build(base, **changes)).run()


def kpis(base, **changes):
    return outcome(base, **changes).kpis


def faults(base, **changes):
    try:
        build(base, **changes)
    except twin.ModelError as error:
        return [str(fault) for fault in error.faults]
    return []


def assert_counts(found, **expected):
    pd.testing.assert_series_equal(found[list(expected)], pd.Series(expected, dtype=float), rtol=1e-9, atol=1e-9)


def assert_theory(model, **exact):
    """Each mean lies within four standard errors of theory, and those are small enough to tell."""
    found = scenarios.run(model, replications=60, seed=7).kpis
    for name, value in exact.items():
        margin = 4 * found[name].sem()
        assert abs(found[name].mean() - value) <= margin + 1e-9 < 0.15 * value, name

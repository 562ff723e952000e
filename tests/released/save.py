"""Saves one small, synthetic specimen of every stored format, with what the release made of each.

Run it once for each release, with that release installed: `python save.py FOLDER`. Never run it over an old folder.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

MODEL = {
    "settings.csv": "setting,value\nname,Bakery\nstart,2027-01-04\nhorizon,56\nholding_rate,20%\n",
    "sites.csv": "site,kind\nMill,supplier\nOven,factory\nTown,customer\n",
    "products.csv": "product,price\nFlour,\nBread,5\n",
    "bom.csv": "product,component,quantity\nBread,Flour,1\n",
    "supply.csv": "supplier,product,lead_time,unit_cost\nMill,Flour,fit(receipts.delivered - receipts.ordered),1\n",
    "lanes.csv": "origin,destination\nMill,Oven\nOven,Town\n",
    "lines.csv": "line,site\nDeck,Oven\n",
    "routings.csv": "line,product,unit_time\nDeck,Bread,30 min\n",
    "inventory.csv": "site,product,policy,order_up_to\nOven,Flour,base_stock,120\nOven,Bread,base_stock,50\n",
    "demand.csv": "customer,product,quantity,patience\nTown,Bread,resample(sales.quantity),0\n",
    "scenarios.yaml": """scenarios:
  strike:
    edits:
      - {table: disruptions, add: {disruption: strike, target: Mill, start: 2027-02-01, duration: 10}}
levers:
  bread:
    {table: inventory, where: {product: Bread}, scale: order_up_to, range: [0.4, 1.5]}
""",
}
FLOW = """steps:
  - name: busy days
    filter: {quantity: "> 20"}
    inputs: {sales: sales.csv}
    outputs: {busy: out/busy.csv}
"""


def twin(line):
    done = subprocess.run([sys.executable, "-m", "twin_cli", *line.split(), "--json"], check=True, stdout=-1)
    return json.loads(done.stdout)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def write_inputs():
    dice = np.random.default_rng(1)
    for name, text in MODEL.items():
        write(f"model/{name}", text)
    days = pd.date_range("2026-11-09", periods=63)
    sales = pd.DataFrame({"date": days, "customer": "Town", "product": "Bread", "quantity": dice.poisson(20, 63)})
    receipts = pd.DataFrame({"ordered": days, "delivered": days + pd.to_timedelta(1 + dice.poisson(3, 63), "D")})
    write("model/sales.csv", sales[:56].to_csv(index=False))
    write("model/receipts.csv", receipts[:50].to_csv(index=False))
    write("snapshot/sales.csv", sales[56:].to_csv(index=False))
    write("snapshot/receipts.csv", receipts[50:55].to_csv(index=False))
    write("snapshot/stock.csv", "site,product,quantity\nOven,Flour,90\nOven,Bread,35\n")
    write("flow/sales.csv", sales[:10].to_csv(index=False))
    write("flow/flow.yaml", FLOW)
    loads = pd.DataFrame({"date": pd.date_range("2027-01-01", periods=120), "km": dice.integers(10, 500, 120)})
    loads["mode"] = dice.choice(["road", "rail"], 120)
    loads["hours"] = (loads.km / 60 + 2 * (loads["mode"] == "rail") + dice.normal(0, 0.2, 120)).round(2)
    write("loads.csv", loads.to_csv(index=False))


def save():
    twin("run model --scenario baseline --scenario strike --replications 3 --out results")
    twin("stress model --duration 7 --replications 2 --out stress")
    twin("plan model --bucket 7 --out plan")
    twin("surrogate model --points 20 --replications 2 --out surrogate")
    twin("analyze net loads.csv --target hours~km+mode --out net.json")
    twin("analyze monitor loads.csv --kpi hours --until 2027-03-31 --store store.json")
    twin("sync model snapshot --date 2027-01-11")
    twin("flow flow/flow.yaml")
    twin("analyze predict net.json loads.csv --out predicted.csv")
    answers = {
        "what-if": twin("what-if model --surrogate surrogate --set bread=0.8"),
        "forecast": twin("analyze forecast store.json --steps 3"),
    }
    write("answers.json", json.dumps(answers, indent=1))


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    write_inputs()
    save()

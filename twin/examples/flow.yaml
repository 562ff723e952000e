# From today's stock to a plan and its report. The snapshot and the receipts are synthetic. Run it with `twin flow`.
steps:
  - name: sync
    twin: sync {model} {snapshot} --date 2027-01-04 --out {versions}
    inputs: {model: .., snapshot: snapshot}
    outputs: {versions: out/versions}

  - name: fit
    twin: fit {receipts} --column days --by supplier --by product --out {fits}
    inputs: {receipts: receipts.csv}
    outputs: {fits: out/fits.csv}

  - name: update the lead times
    join: {on: [supplier, product], set: {lead_time: distribution}}
    inputs: {supply: out/versions/2027-01-04/supply.csv, fits: out/fits.csv}
    outputs: {updated: out/supply.csv}

  - name: put them in
    gather: [model, supply]
    inputs: {model: out/versions/2027-01-04, supply: out/supply.csv}
    outputs: {fitted: out/fitted}

  - name: plan
    twin: plan {model} --bucket 14 --safety-time 7 --gap 0.02 --out {plan}
    inputs: {model: out/fitted}
    outputs: {plan: out/plan}

  - name: put the plan in
    gather: [model, plan]
    inputs: {model: out/fitted, plan: out/plan}
    outputs: {planned: out/planned}

  - name: simulate
    twin: run {model} --replications 20 --out {results}
    inputs: {model: out/planned}
    outputs: {results: out/results}

  - name: report
    twin: report {results} --out {report}
    inputs: {results: out/results}
    outputs: {report: out/report.html}

# What do a tariff, a closed port and a closed warehouse cost in service, profit, cash and CO2?
scenarios:
  tariff:
    edits:
      - {table: duties, add: {duty: tariff, origin: Ningbo-Works, destination: "*", rate: 25%, first: 2027-07-01}}

  # After a week, the warehouses turn to each other and then to air freight.
  port-strike:
    edits:
      - {table: disruptions, add: {disruption: strike, target: Port, start: 2027-09-06, duration: 5 w}}

  port-strike-without-air:
    include: port-strike
    edits:
      - {table: lanes, where: {mode: air}, remove: true}

  warehouse-flood:
    edits:
      - {table: disruptions, add: {disruption: flood, target: DC-South, start: 2027-09-06, duration: 5 w}}
      - {table: disruptions, add: {disruption: flood, target: DC-South, effect: stock}}

  close-warehouse:
    edits:
      - {table: sites, where: {site: DC-South}, set: {status: closed}}

levers:
  warehouse-cover: {table: inventory, where: {site: role=depot}, set: cover, range: [10, 45]}
  port-cover: {table: inventory, where: {site: Port}, set: cover, range: [50, 90]}

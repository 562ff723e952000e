# Demand for Plant-B's products grows past its capacity. Which remedy pays?
scenarios:
  flexible-machine:
    cost: {once: 2400000, life: 1825}
    edits:
      - {table: lines, add: {line: Flex, site: Plant-B, calendar: two-shifts, hourly_cost: 60}}
      - table: routings
        add: {line: Flex, product: plant=Plant-B, unit_time: 24 s, setup_time: 10 min, setup_cost: 20, unit_cost: 0.6, max_batch: 3000}

  weekends:
    cost: {per_day: 150}
    edits:
      - {table: lines, where: {site: Plant-B}, set: {calendar: with-weekends}}

  third-shift:
    cost: {once: 120000, life: 1095, per_day: 250}
    edits:
      - {table: lines, where: {site: Plant-B}, set: {calendar: three-shifts}}

  fire:
    edits:
      - table: disruptions
        add:
          - {disruption: fire, target: Plant-A, start: 200, duration: 6 w, ramp: 7}
          - {disruption: fire, target: Plant-A, effect: stock, factor: 0.4}

  fire-with-co-packer:
    include: fire
    edits:
      - {table: sites, add: {site: Co-Packer, kind: supplier, latitude: 50.1, longitude: 8.7}}
      - {table: supply, add: {supplier: Co-Packer, product: plant=Plant-A, lead_time: 5, unit_cost: 8}}
      # No order moves to this lane by itself: the process below decides.
      - {table: lanes, add: {origin: Co-Packer, destination: kind=warehouse, transit_time: 2, priority: 2}}
      - {table: lanes, where: {origin: Plant-A}, set: {switch_after: never}}
    processes:
      call_co_packer: {plant: Plant-A, co_packer: Co-Packer, products: plant=Plant-A}

levers:
  warehouse-cover: {table: inventory, where: {site: kind=warehouse}, scale: cover, range: [0.6, 2]}
  plant-cover: {table: inventory, where: {site: kind=factory, product: type=goods}, scale: cover, range: [0.6, 3]}

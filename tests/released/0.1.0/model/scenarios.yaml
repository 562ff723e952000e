scenarios:
  strike:
    edits:
      - {table: disruptions, add: {disruption: strike, target: Mill, start: 2027-02-01, duration: 10}}
levers:
  bread:
    {table: inventory, where: {product: Bread}, scale: order_up_to, range: [0.4, 1.5]}

description: Quotes and parts.
fields:
  plate: {pattern: 'AB-\d{3}', per: task, ask: "What's the number plate?"}
actions:
  stock: {python: "tests.garage.backend:stock", inputs: [plate], read_only: true}
  reserve:
    python: tests.garage.backend:reserve
    inputs: [plate]
    allow_if: stock.price <= 200
    confirm: Shall I set the part aside for {{ plate }}?
services:
  parts:
    description: What the part costs.
    inputs: {plate: text}
    result: {price: number}
    steps:
      - run: stock
intents:
  quote:
    examples: [I need a quote, quote me for a repair, a quote please]
    steps:
      - verify: identity
      - collect: plate
      - consult: parts
      - say: It is {{ parts.price }}.
      - run: reserve
      - say: Shelf {{ reserve.shelf }}.

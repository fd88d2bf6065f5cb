description: Quotes and bookings.
consults: [workshop.parts, workshop.slot, workshop.hold]
actions:
  book: {python: "tests.garage.backend:reserve", inputs: [plate], confirm: false}
intents:
  quote:
    examples: [I need a quote, quote me for a repair, a quote please]
    steps:
      - collect: plate
      - consult: [workshop.parts, workshop.slot]
      - say: "{{ parts.price }} on {{ slot.day }}."

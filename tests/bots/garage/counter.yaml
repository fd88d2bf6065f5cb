description: Quotes and bookings.
consults: [workshop.parts, workshop.slot, workshop.hold]
actions:
  book: {python: "tests.bots.garage.backend:reserve", inputs: [plate], confirm: false}
  label: {python: "tests.bots.garage.backend:label", inputs: [remark], confirm: false}
  waive: {python: "tests.bots.garage.backend:reserve", inputs: [plate], allow_if: remark == 'yes', confirm: "Waive it?"}
fields:
  remark: {}
intents:
  booking:
    examples: [book me in, make a booking, book a visit]
    steps: [run: book]
  labelling:
    examples: [print a label, label the keys, I want a label]
    steps: [run: label]
  quote:
    examples: [I need a quote, quote me for a repair, a quote please]
    steps:
      - collect: plate
      - consult: [workshop.parts, workshop.slot]
      - say: "{{ parts.price }} on {{ slot.day }}."

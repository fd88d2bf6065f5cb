description: Deposits and loyalty points.
actions:
  look_up: {python: "tests.bots.hotel.backend:look_up", inputs: [booking], read_only: true}
  return_deposit:
    python: tests.bots.hotel.backend:return_deposit
    inputs: [booking]
    allow_if: look_up.deposit <= 200
    confirm: Shall I return {{ look_up.deposit }} euros for {{ booking }}?
    timeout: 1
  points: {python: "tests.bots.hotel.backend:points", requires: identity, read_only: true}
intents:
  deposit:
    description: Get a deposit back.
    examples:
      - I want my deposit back
      - return the deposit
      - refund what I paid up front
      - you still hold my deposit
      - pay back my down payment
      - can I have my money back
    steps:
      - collect: booking
      - run: return_deposit
      - say: "Returned for {{ booking }}, reference {{ return_deposit.reference }}."
  points:
    description: Check loyalty points.
    examples: [how many points do I have, show my loyalty balance, check my reward points, what is my points total]
    steps:
      - verify: identity
      - run: points
      - say: You have {{ points.balance }} points.

description: Refunds and vouchers.
fields:
  order: {pattern: 'ORD-\d{6}', per: task, ask: "Which order is it?"}
actions:
  refund: {python: "bank.py:pay", inputs: [order], confirm: "Refund {{ order }}?"}
  voucher: {python: "bank.py:pay", inputs: [order], confirm: "Issue a voucher for {{ order }}?", idempotent: true}
  track: {python: "bank.py:kill_the_process", read_only: true}
intents:
  parcel:
    examples: [Where is my parcel, track my delivery, has it been shipped]
    steps:
      - run: track
  refund:
    examples: [I want a refund, refund my order, give me my money back]
    steps:
      - run: refund
      - say: Paid.
  voucher:
    examples: [I want a voucher, issue a voucher, give me store credit]
    steps:
      - run: voucher
      - say: Paid.

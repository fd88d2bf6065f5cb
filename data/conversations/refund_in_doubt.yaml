description: When nobody knows whether the money moved, the bot says so and a person checks.
customer: "8841"
turns:
  - say: I'd like a refund for INV-1004
    results:
      get_invoice: {cents: 1200, amount: $12.00, status: paid, card: "4242"}
  - say: "yes"
    breaks: {refund_invoice: unknown}
    expect:
      owner: human
      actions: [get_invoice, {name: refund_invoice, status: unknown}]
      says: couldn't confirm

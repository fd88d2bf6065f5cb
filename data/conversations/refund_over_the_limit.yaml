description: A correction can't carry a yes past the limit, and a person gets the request.
customer: "8841"
turns:
  - say: Please refund INV-1004
    results:
      get_invoice: {cents: 1200, amount: $12.00, status: paid, card: "4242"}
    expect: {confirms: refund_invoice}
  - say: Yes, but make it INV-1003
    results:
      get_invoice: {cents: 60000, amount: $600.00, status: paid, card: "4242"}
    expect: {owner: human, actions: get_invoice, says: over $100, consults: {billing.review_refund: degraded, account.handover: degraded}}
  - say: Hello?
    expect: {owner: human, actions: []}
  - hand_back: billing
    expect: {owner: billing}

description: The backend declines, the customer is told why, and the right number starts the request again.
customer: "8841"
turns:
  - say: Refund INV-2001
    declines: {get_invoice: I can't find INV-2001 on your account.}
    expect: {asking: nothing, outcome: failed, says: can't find}
  - say: Sorry, INV-1001
    results:
      get_invoice: {cents: 4900, amount: $49.00, status: paid, card: "4242"}
    expect: {confirms: refund_invoice, facts: {invoice_id: INV-1001}}
  - say: No, leave it
    expect: {asking: nothing, actions: []}

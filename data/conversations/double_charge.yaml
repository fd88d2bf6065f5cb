description: A double charge is found, confirmed and refunded, after one wrong code.
record: {customer_id: "8841", name: Dana Whitfield}
turns:
  - say: You took my payment two times
    expect: {owner: billing, intent: duplicate_charge, asking: email}
  - say: dana@example.com
    expect: {asking: code}
  - code: wrong
    expect: {asking: code, actions: []}
  - code: right
    results:
      find_duplicate: {found: true, id: INV-1002, original: INV-1001, item: Pro plan, issued: 12 January}
      get_invoice: {cents: 4900, amount: $49.00, status: paid, card: "4242"}
    expect: {confirms: refund_invoice, facts: {invoice_id: INV-1002}, says: $49.00}
  - say: Yes please
    results:
      refund_invoice: {amount: $49.00}
    expect:
      actions: [get_invoice, {name: refund_invoice, inputs: {invoice_id: INV-1002}}]
      outcome: done

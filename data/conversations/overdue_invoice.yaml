description: Paying what is due lifts a suspension, but not on a yes that came too late.
customer: "7310"
turns:
  - say: My last payment didn't go through
    results:
      statement: {unpaid: {id: INV-2002}}
      get_invoice: {amount: $73.00, card: "0077"}
    expect: {intent: pay, confirms: pay_invoice}
  - say: "yes"
    after_minutes: 30
    expect: {confirms: pay_invoice, actions: get_invoice}
  - say: "yes"
    results:
      pay_invoice: {reactivated: true}
    expect: {outcome: done, says: active again}

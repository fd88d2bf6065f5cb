description: Billing, tech and account in one chat, and only billing asks who the customer is.
record: {customer_id: "8841", name: Dana Whitfield}
turns:
  - say: Hi, I'm dana@example.com. Could you email me my receipts?
    expect: {owner: billing, asking: code}
  - code: right
    results:
      mail_invoices: {count: 4}
    expect: {actions: mail_invoices, outcome: done}
  - say: Also the app crashes on my iPad
    expect: {owner: tech, asking: confirm, facts: {device: iPad}}
  - say: No, it still does
    results:
      file_ticket: {ticket: T-5001}
    expect: {actions: file_ticket, says: T-5001}
  - say: And please change my email to dana@work.example
    expect: {owner: account, confirms: change_email, facts: {email: dana@example.com, new_email: dana@work.example}}
  - say: Go ahead
    results:
      change_email: {}
    expect: {actions: change_email, facts: {email: dana@work.example}}

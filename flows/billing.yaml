description: Charges, refunds, invoices and plans.
instructions: Name the invoice and the amount. Never promise a refund before it is made.
sees: [name]
examples:
  - I have a billing question
  - something is off with my bill
  - I need help with a payment
  - a question about my subscription
  - can I talk about my membership fees
  - it's about the premium subscription that I took out
  - there's a problem with an invoice

fields:
  invoice_id:
    label: invoice number
    pattern: 'INV-\d{4}'
    example: INV-1234
    per: task
    ask: Which invoice is this about?
    why: It tells me exactly which payment you mean.
  plan:
    type: choice
    choices: {Starter: [cheap, cheaper, cheapest, smallest], Pro: [professional], Business: [biggest, largest]}
    per: task
    ask: "Which plan would you like: Starter ($12 a month), Pro ($49) or Business ($73)?"

actions:
  statement:
    description: The plan, its status and renewal day, and every invoice.
    python: supportbot.demo.billing:statement
    requires: identity
    read_only: true
  find_duplicate:
    description: Finds an invoice that repeats another.
    python: supportbot.demo.billing:find_duplicate
    requires: identity
    read_only: true
  get_invoice:
    description: One invoice.
    python: supportbot.demo.billing:get_invoice
    requires: identity
    inputs: [invoice_id]
    read_only: true
  quote_plan:
    description: A plan's price.
    python: supportbot.demo.billing:quote_plan
    requires: identity
    inputs: [plan]
    read_only: true
  mail_invoices:
    description: Emails copies of the invoices.
    python: supportbot.demo.billing:mail_invoices
    requires: identity
    idempotent: true
    confirm: false
  mail_card_link:
    description: Emails a link for changing the card.
    python: supportbot.demo.billing:mail_card_link
    requires: identity
    idempotent: true
    confirm: false
  refund_invoice:
    python: supportbot.demo.billing:refund_invoice
    requires: identity
    inputs: [invoice_id]
    idempotent: true
    allow_if: get_invoice.cents <= 10000
    limit: Refunds over $100 need a person.
    confirm: Shall I refund {{ get_invoice.amount }} for {{ invoice_id }} to your card ending {{ get_invoice.card }}?
  pay_invoice:
    python: supportbot.demo.billing:pay_invoice
    requires: identity
    inputs: [invoice_id]
    idempotent: true
    confirm: Shall I charge {{ get_invoice.amount }} to your card ending {{ get_invoice.card }} to pay {{ invoice_id }}?
  extend_invoice:
    python: supportbot.demo.billing:extend_invoice
    requires: identity
    inputs: [invoice_id]
    idempotent: true
    repeatable: true
    confirm: I can give you 14 more days, once. Shall I extend {{ invoice_id }}?
  open_dispute:
    python: supportbot.demo.billing:open_dispute
    requires: identity
    inputs: [invoice_id]
    idempotent: true
    confirm: Shall I open a dispute, so that our payments team looks into {{ invoice_id }}?
  change_plan:
    python: supportbot.demo.billing:change_plan
    requires: identity
    inputs: [plan]
    idempotent: true
    repeatable: true
    confirm: "{{ plan }} is {{ quote_plan.monthly }} a month, billed from {{ quote_plan.starts }}. Shall I switch you to {{ plan }}?"
  cancel_plan:
    python: supportbot.demo.billing:cancel_plan
    requires: identity
    idempotent: true
    irreversible: true
    confirm: You'd keep {{ statement.plan }} until {{ statement.renews }}. Shall I cancel your subscription?

services:
  standing:
    description: Whether the customer owes anything, and for which invoice.
    result:
      overdue: yes_no
      invoice: {type: text, optional: true}
      amount: {type: text, optional: true}
    steps:
      - run: statement
      - return:
          overdue: "{{ statement.unpaid is not none }}"
          invoice: "{{ statement.unpaid.id }}"
          amount: "{{ statement.unpaid.amount }}"

  # A debate in two rounds. Each input is filled by name: from `review_refund`'s own, or from the latest result.
  review_refund:
    description: Weighs a refund that is too large for the bot.
    inputs: {invoice_id: text}
    result: &verdict
      decision: [refund, refund_part, refuse, ask_the_customer]
      why: {description: One or two sentences.}
    timeout: 40
    steps:
      - run: get_invoice
      - run: statement
      - consult: propose
      - consult: criticise
      - consult: propose
      - consult: criticise
      - consult: judge
  propose:
    description: Make the strongest honest case for refunding the invoice, and answer the objection if there is one.
    inputs: {get_invoice: any, statement: any, objection: {optional: true}}
    result: {proposal: {description: At most three sentences.}}
    max_steps: 1
  criticise:
    description: Find the weakest point of the case for refunding the invoice.
    inputs: {get_invoice: any, statement: any, proposal: text}
    result: {objection: {description: At most three sentences.}}
    max_steps: 1
  judge:
    description: Weigh the cases for and against refunding the invoice, and advise the person who will decide.
    instructions: We refund mistakes of ours in full, and unused time in part. Go by the records, not by rhetoric.
    inputs: {get_invoice: any, statement: any, proposal: text, objection: text}
    result: *verdict
    max_steps: 1

intents:
  duplicate_charge:
    description: Fix a double charge.
    examples:
      - you charged me twice
      - I got billed two times this month
      - there are two identical charges on my card
      - I see a duplicate payment on my statement
      - my subscription was taken out twice
      - I've been double billed
      - the same amount left my bank account twice
      - I paid two times for one month
      - please refund the duplicate charge
      - you billed me twice so I'd like one of them refunded
      - I got double charged, give me the extra back
      - why are there two payments for the same plan
      - the fee went through twice when I joined
      - I only ordered once but paid double
    steps:
      - verify: identity
      - if: not invoice_id
        then:
          - run: find_duplicate
          - if: find_duplicate.found
            then:
              - say: >-
                  You're right, and I'm sorry: {{ find_duplicate.id }} repeats {{ find_duplicate.original }}
                  ({{ find_duplicate.item }}, {{ find_duplicate.issued }}).
              - set: {invoice_id: "{{ find_duplicate.id }}"}
            else:
              - say: I can't see a double charge that is still outstanding, but let's look together.
      - transfer: billing.refund

  refund:
    description: Refund a payment.
    examples:
      - I'd like a refund
      - refund
      - refund invoice
      - can you refund this invoice
      - I'd like to get my money back
      - please reverse my last payment
      - how do I get reimbursed
      - I didn't mean to renew, can I have that payment returned
      - I bought extra storage by mistake and want it refunded
      - give me back what I paid
      - I never used it this month, so please credit my card
      - refund another invoice too
      - I'm not happy with the product and want to be paid back
    steps:
      - verify: identity
      - if: not invoice_id
        then:
          - run: statement
          - say: &invoices |-
              Here are your invoices:
              {% for each in statement.invoices %}• {{ each.id }}: {{ each.amount }}, {{ each.item }}, {{ each.issued }} ({{ each.status }})
              {% endfor %}
      - {collect: invoice_id, among: statement.invoices}
      - run: get_invoice
      - if: get_invoice.status == "paid"
        then:
          - if: get_invoice.cents > 10000
            then:  # the action's limit is about to call a person, who gets these results as advice
              - {consult: review_refund, as: verdict, optional: true}
              - consult: account.handover
                with: {request: "A refund of {{ invoice_id }}", findings: "{{ [get_invoice, verdict or none] }}"}
                optional: true
          - run: refund_invoice
          - say: Done. {{ refund_invoice.amount }} is on its way back to you, and should arrive within five working days.
        else:
          - say: "{{ invoice_id }} is {{ 'already refunded' if get_invoice.status == 'refunded' else 'unpaid' }}, so there's nothing to refund."

  refund_status:
    description: Check on a refund.
    examples:
      - where has my refund got to
      - has my refund gone through
      - I'm still waiting for my money to come back
      - how long does a refund take
      - the refund you promised hasn't shown up
      - what's the status of my reimbursement
      - the payment was meant to be reversed but it's still on my statement
      - I sent it back weeks ago and have not been credited
      - when will I see the money in my bank
    steps:
      - verify: identity
      - run: statement
      - if: statement.refunded
        then:
          - say: >-
              {% for each in statement.refunded %}We've refunded {{ each.amount }} for {{ each.id }}. {% endfor %}Banks
              take up to five working days to show it on your card ending {{ statement.card }}.
        else:
          - ask: I can't see a refund on your account yet. Would you like to request one?
            then:
              - transfer: billing.refund

  dispute_charge:
    description: Query a charge you don't recognise.
    examples:
      - I don't recognise this charge
      - what is this payment on my statement
      - I want to dispute a charge
      - you charged me the wrong amount
      - my bill is higher than it should be
      - there's a fee I never agreed to
      - I did not order this
      - I was overcharged
      - money was taken for something I didn't buy
      - why did you bill me after I cancelled
      - there is a mystery charge from you on my card
      - this invoice looks wrong
      - I've been billed more than the advertised price
      - explain this extra cost to me
    steps:
      - verify: identity
      - if: not invoice_id
        then:
          - run: statement
          - say: *invoices
      - {collect: invoice_id, among: statement.invoices}
      - run: get_invoice
      - say: "{{ invoice_id }} is {{ get_invoice.amount }} for {{ get_invoice.item }}, billed on {{ get_invoice.issued }}."
      - run: open_dispute
      - say: I've opened dispute {{ open_dispute.ticket }}. You'll hear from us by email within two working days.

  balance:
    description: See your plan, invoices and what is due.
    examples:
      - how much do I owe
      - what's my balance
      - show me my invoices
      - when is my next payment
      - is my subscription still running
      - which plan is on my account at the moment
      - what plan am I on
      - tell me which plan I am on
      - when does my membership renew
      - do I have anything outstanding
      - tell me the state of my subscription
      - am I up to date with my payments
      - what is my next bill going to be
      - check whether my premium plan is active
      - when is the yearly fee due
      - list my billing history
      - why is my account suspended
      - has my membership been activated yet
    steps:
      - verify: identity
      - run: statement
      - say: >-
          {% if statement.status == 'cancelled' %}Your {{ statement.plan }} plan is cancelled and ends on {{ statement.renews }}.
          {%- else %}You're on {{ statement.plan }} at {{ statement.monthly }} a month, next billed on {{ statement.renews }}.{% endif %}
      - say: *invoices
      - if: statement.unpaid
        then:
          - ask: >-
              {{ statement.unpaid.amount }} is due{{ ', which is why your account is suspended' if statement.status == 'suspended' }}.
              Would you like to pay it now?
            then:
              - transfer: billing.pay
        else:
          - say: Nothing is due.

  invoice_copy:
    description: Get a copy of your invoices.
    examples:
      - can you send me a receipt
      - I need a copy of my invoice
      - email me my bills
      - my accountant needs proof of payment
      - where can I download a VAT invoice
      - I need the receipts for my expenses
    steps:
      - verify: identity
      - run: mail_invoices
      - say: I've emailed all {{ mail_invoices.count }} of your invoices to {{ email }}.

  pay:
    description: Pay what is due, or fix a failed payment.
    examples:
      - let me pay the bill
      - pay my open invoice now
      - I'd like to pay an invoice
      - my payment failed
      - the bank declined my card
      - let me settle the outstanding invoice
      - how do I pay the overdue amount
      - the renewal didn't go through
      - I'd like to pay now so that my subscription stays active
      - can you try charging my card again
      - I need to renew my membership
      - I want to clear my balance
      - can I pay off what is left on my account
      - you keep rejecting my credit card
      - take the subscription fee today
      - I missed a payment and don't want to lose my plan
    steps:
      - verify: identity
      - run: statement
      - if: statement.unpaid
        then:
          - set: {invoice_id: "{{ statement.unpaid.id }}"}
          - run: pay_invoice
          - say: Thank you, {{ invoice_id }} is paid{{ ' and your account is active again' if pay_invoice.reactivated }}.
        else:
          - say: Good news, every invoice is settled and nothing is due. Your plan runs until {{ statement.renews }}.

  more_time:
    description: Get more time to pay.
    examples:
      - can I pay later
      - I need an extension on my bill
      - I can't afford the fee until payday
      - could you push back my due date
      - give me a couple more weeks to pay
      - money is tight this month, can the payment wait
      - is there a grace period for my subscription
      - please extend my membership while I find the money
    steps:
      - verify: identity
      - run: statement
      - if: statement.unpaid
        then:
          - set: {invoice_id: "{{ statement.unpaid.id }}"}
          - run: extend_invoice
          - say: "{{ invoice_id }} is now due on {{ extend_invoice.due }}{{ ', and your account is active again' if extend_invoice.reactivated }}."
        else:
          - say: Nothing is due just now. Your next payment is on {{ statement.renews }}; if you need more time then, just ask.

  update_card:
    description: Change the card you pay with.
    examples:
      - I need to update my card
      - change my payment method
      - my credit card has expired
      - I have a new debit card
      - use a different card from now on
      - can I switch to paying by PayPal
    steps:
      - verify: identity
      - run: mail_card_link
      - say: I've sent a secure link to {{ email }}. Please enter the new card there, and never in this chat.

  change_plan:
    description: Switch to another plan.
    examples:
      - I want to upgrade
      - move me to a cheaper plan
      - downgrade my subscription
      - switch me to the Business plan
      - can I change my plan
      - put me on Starter
      - upgrade to Pro please
      - I need a bigger tier for my team
      - I want to restart my cancelled subscription
      - how do I subscribe to a paid plan
      - sign me up for your premium tier
    steps:
      - verify: identity
      - collect: plan
      - run: quote_plan
      - if: quote_plan.is_current
        then:
          - say: You're already on {{ plan }}.
        else:
          - run: change_plan
          - say: You're now on {{ plan }}.

  prices:
    description: See the plans and prices.
    examples:
      - how much does the subscription cost
      - what plans do you offer
      - what are your prices
      - what's the difference between the plans
      - how much is Pro a month
      - is there a discount or a free trial
    steps:
      - say: |-
          There are three plans, each billed monthly, with no discounts or trials at the moment:
          • Starter, $12: one person, 5 GB
          • Pro, $49: up to five people, 100 GB
          • Business, $73: up to twenty people, 1 TB

  cancel_plan:
    description: Cancel your subscription.
    examples:
      - cancel my subscription
      - I want to cancel my plan
      - stop billing me
      - I'd like to unsubscribe
      - end my membership
      - turn off auto-renewal
      - I don't want to renew next month
      - how do I cancel
      - I no longer want to pay for this service
    steps:
      - verify: identity
      - run: statement
      - if: statement.status == "cancelled"
        then:
          - say: Your subscription is already cancelled, and ends on {{ statement.renews }}.
        else:
          - run: cancel_plan
          - say: It's cancelled, and you won't be billed again. Your notes stay yours to read and export.

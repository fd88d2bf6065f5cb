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
    choices: {Starter: [cheap, cheaper, cheapest, small, smaller, smallest], Pro: [professional], Business: [biggest, largest]}
    per: task
    ask: Which plan would you like?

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
  plans:
    description: The plans, with their monthly prices.
    python: supportbot.demo.billing:plans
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
  mail_invoice:
    description: Emails a copy of one invoice.
    python: supportbot.demo.billing:mail_invoices
    requires: identity
    inputs: [invoice_id]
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
      - charged 2x
      - my bank app shows Larkspur, then Larkspur again a minute later, same amount
      - the page froze so I pressed pay again, and both went through
      - you take the money two time from my card for same month
      - It appears that this month's fee has been debited in duplicate.
      - one subscription, two debits, are you having a laugh
      - I was going through my statement with my glasses on and you're on it twice
      - dupe charge on my cc
      - I got two receipts on the same day for the same thing
      - these two invoices are for the very same month and I paid both
      - you double dipped
    steps:
      - verify: identity
      # The records say which invoice is the duplicate, whichever the customer names. No step here asks for an invoice,
      # so naming two is still one request.
      - run: find_duplicate
      - if: find_duplicate.found
        then:
          - say: >-
              You're right, and I'm sorry: {{ find_duplicate.id }} repeats {{ find_duplicate.original }}
              ({{ find_duplicate.item }}, {{ find_duplicate.issued }}).
          - set: {invoice_id: "{{ find_duplicate.id }}"}
          - transfer: billing.refund
      - say: >-
          {% if find_duplicate.refunded %}You were charged twice, but we've already refunded {{ find_duplicate.refunded }},
          and I can't see any other double charge. A refund can take five working days to reach your card.
          {%- else %}I've checked your payments, and I can't see a double charge.{% endif %}
      - ask: Would you like to look at your invoices anyway, in case one needs a refund or a query?
        then:
          - if: invoice_id
            then:  # otherwise the next task lists them
              - run: statement
              - say: &invoices |-
                  Here are your invoices:
                  {% for each in statement.invoices %}• {{ each.id }}: {{ each.amount }}, {{ each.item }}, {{ each.issued }} ({{ each.status }})
                  {% endfor %}
          - ask: Is it a refund you'd like? If not, I can ask our payments team to look into the charge.
            then:
              - transfer: billing.refund
            else:
              - transfer: billing.dispute_charge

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
      - money back pls
      - this was a waste of money and I want every cent returned
      - my toddler tapped buy and I'd like that purchase undone
      - I want that you return me the money of last month
      - I hereby request reimbursement of my most recent payment.
      - I forgot to cancel before it renewed, any chance of getting that back
      - we paid for training that never took place and expect to be repaid
      - I bought it thinking it was something else, might I have my money returned
      - can u refund me
      - put it back on my card, the thing's no use to me
      - I regret buying it, please undo the payment
      - any chance I could have those few dollars back
      - I want the $30 back that I paid for that session
    steps:
      - verify: identity
      - &list_them {if: not invoice_id, then: [{run: statement}]}
      - &which_invoice
        collect: invoice_id
        among: statement.invoices
        show: "{{ item.id }}: {{ item.amount }}, {{ item.item }}, {{ item.issued }} ({{ item.status }})"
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
      - refund eta?
      - you said five working days and it's been nine
      - I got the email saying I'd been refunded but my bank shows nothing
      - the money you return me is not arrive yet
      - I write to enquire about the progress of the repayment agreed last week.
      - where the hell is the money you said you'd sent back
      - a nice young man told me it would be put back on my card and I keep looking
      - any update on my refund
      - was my refund request approved
      - still no sign of that credit
      - which card did you send the refund to
      - track refund
      - I already asked for my money back, I just want to know whether it's on its way
      - is the reversal still pending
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
      - wth is this charge
      - my wife spotted Larkspur on our statement and neither of us knows why
      - I normally pay twelve and this time you took far more
      - why you take this money, I not understand for what is
      - I wish to contest an item on my latest invoice.
      - there's a sum on my bank letter that I can't account for at all
      - unauthorized txn
      - I'm being billed for an add-on that I never asked for, this is theft
      - I downgraded and you still invoiced me at the old rate
      - the total doesn't add up and I want somebody to look into it
    steps:
      - verify: identity
      - *list_them
      - *which_invoice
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
      - amount due?
      - what day of the month does the money come out
      - I have some debt with you or all is okay
      - Please advise whether any sums remain unpaid on our account.
      - I've lost track of what I've paid you so far
      - I honestly can't remember what I'm subscribed to, could you check
      - r we all square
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
      - receipt pls
      - it's tax season and I need paperwork for everything I paid you
      - my boss won't reimburse me without a document showing the charge
      - I need the factura for my company, can you send
      - Kindly forward duplicates of all invoices issued this year.
      - I deleted the billing email by accident, could you resend it
      - I like to keep a printed bill in my folder, could you send one that I can print
      - invoice pdf
      - I've asked three times for a bloody receipt
      - the auditors want evidence of our Larkspur spending
      - I paid but never got a receipt in my inbox
      - can I have last month's bill as an attachment
      - need inv copies for bookkeeping
      - have you got something in writing that confirms my payment
      - finance is chasing me for the tax invoices
      - how do I save my past invoices to my computer
      - send over the payment confirmation again
    steps:
      - verify: identity
      - if: invoice_id
        then:
          - run: mail_invoice
          - say: I've emailed {{ invoice_id }} to {{ email }}.
        else:
          - run: mail_invoices
          - say: >-
              {% if not mail_invoices.count %}There are no invoices on your account yet.
              {%- else %}I've emailed {{ 'all ' ~ mail_invoices.count ~ ' of your invoices' if mail_invoices.count > 2
              else 'both of your invoices' if mail_invoices.count == 2 else 'your invoice' }} to {{ email }}.{% endif %}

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
      - pay now
      - there's money in the account now, so go ahead and run it again
      - I got a past-due notice and want to get it sorted today
      - I want make the payment of my debt, how I do
      - We wish to remit the outstanding sum without further delay.
      - just take my money and switch me back on
      - I seem to have fallen behind and should like to put that right
      - txn bounced, retry pls
      - I want pay the bill that is open
      - now I would like to pay what I owe
      - I am behind with an invoice and want to pay it today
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
      - I get paid on the 28th, can you hold off until then
      - I've just lost my job and can't cover this bill yet
      - payment extension pls
      - is possible I pay in next week, now I have no money
      - We respectfully request a deferral of the amount now due.
      - my pension doesn't come in until the end of the month
      - bit skint rn, can it wait
      - don't you dare cut me off, I only need a few more days
      - a client is late paying me so I'm going to be late paying you
      - can the deadline on this invoice be moved
      - our accounts department only does its payment run every other Friday
      - I've been in hospital and need some breathing room on what I owe
      - postpone my payment
      - I will pay, just not today
      - any leeway on the overdue bill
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
      - new cc
      - my wallet was stolen and the bank has replaced everything in it
      - I've changed banks, so the one you have will stop working
      - how I can put other card for the payments
      - Future fees should be charged to our corporate card instead.
      - the bank has posted me a new bit of plastic with different numbers on it
      - stop using my personal Visa, I've told you it should be the company one
      - the expiry date on file is out of date
      - where do I enter new billing details
      - swap card on file
      - my partner will be paying from now on, how do we put her card in
      - I'm closing the bank account that you take the fee from
      - replace my saved Mastercard with my Amex
      - I mistyped the card number when I signed up
      - edit payment info
      - I got a reminder that my card runs out next month
      - take the old debit card off and let me add another
    steps:
      - verify: identity
      - run: mail_card_link
      - say: I've sent a secure link to {{ email }}. Please enter your new card there. For your safety, don't type its number in this chat.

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
      - bump me up a tier
      - we've outgrown what we're on, move us to the next one
      - it's only me now, so drop me to the one-person plan
      - I want pass from Starter to Pro
      - Please transfer our subscription to the Business tier from the next billing date.
      - I'm paying for far more than I use, put me on something smaller
      - I'd like to stay, but on the least expensive one if you'd be so kind
      - downgrade pls
      - I picked the wrong package at sign-up and need it swapped
      - I've decided on Pro, go ahead and switch me
      - I left in the spring and would like to start my plan up again
      - get me off this overpriced tier and onto the basic one
      - the plan I have costs more than I can justify, so take me down a level
      - I want the less expensive one
      - I no need the big package, give me the small
      - it is only me using it, so the lowest tier would do
      - this tier is overkill for us
    steps:
      - verify: identity
      - run: plans
      - {collect: plan, among: plans.all, show: "{{ item.plan }}, {{ item.monthly }} a month", only: true}
      - run: quote_plan
      - if: quote_plan.is_current
        then:
          - say: >-
              You're already on {{ plan }}. If you'd like another plan, just name it:
              Starter is $12 a month, Pro $49 and Business $73.
        else:
          - run: change_plan
          - say: Done. You're now on {{ plan }}, at {{ quote_plan.monthly }} a month from {{ quote_plan.starts }}.

  prices:
    description: See the plans and prices.
    examples:
      - how much does the subscription cost
      - what plans do you offer
      - what are your prices
      - what's the difference between the plans
      - how much is Pro a month
      - is there a discount or a free trial
      - pricing?
      - how many people can be on each plan
      - how much storage comes with each tier
      - how many gigs do I get on Starter
      - how many seats does Business include
      - what do I get for the extra money on Pro
      - we are eight in the office, which package would fit and what would it run us
      - how much it cost for one month the most cheap
      - Please provide a schedule of your subscription rates.
      - is it very dear, I'm only on a pension
      - any student deals or promo codes
      - do you bill yearly or only monthly
      - is this thing free or what
      - just give me a straight answer on what it costs
      - which plan has a terabyte of space
      - compare Pro and Business for me
      - is Starter for a single user only
      - what's the damage per month for the top tier
      - how much storage is included in each plan
      - how many people does that plan allow
      - what do I get on the bigger plan
    steps:
      - say: |-
          We have three plans, each at one monthly price for everyone on it:
          • Starter, $12: one person, 5 GB of storage
          • Pro, $49: up to five people, 100 GB of storage
          • Business, $73: up to twenty people, 1 TB of storage
          There are no discounts or free trials at the moment.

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
      - cancel sub
      - I hardly open it any more, so let this month be the last
      - stop the payments but leave my account where it is
      - I not want continue the abonnement, stop it please
      - Please accept this as notice of termination of our subscription.
      - I'm fed up, don't you take another penny from me
      - I should like to stop the monthly money going out, as I don't use it
      - we've moved to another tool and won't be needing the plan
      - make sure it doesn't roll over again
      - I'm cutting back on spending and this membership has to go
      - how do I get out of this recurring charge
      - unsub me from the paid plan
      - I want the plan cancelled
      - the project is over, so please let our plan lapse
      - I want to quit paying for Pro altogether
    steps:
      - verify: identity
      - run: statement
      - if: statement.status == "cancelled"
        then:
          - say: Your subscription is already cancelled, and ends on {{ statement.renews }}.
        else:
          - run: cancel_plan
          - say: Your subscription is cancelled, and you won't be billed again. Your notes stay yours to read and export.

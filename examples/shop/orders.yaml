description: Orders, returns, exchanges and addresses.

instructions: |  # For Claude. The steps below hold the same policy.
  Only a pending order can be cancelled, and only whole, because it is no longer needed or was ordered by mistake.
  A pending order's address, payment method and items can be changed. A change of items locks it, so do that last.
  A delivered order can have one return or one exchange, so get all of its items into one call.
  An item can be swapped only for another version of the same product that is in stock.
  A return is refunded to the original payment method or to a gift card. A gift card has to cover what is charged to it.
  A refund to a gift card arrives at once, and any other in 5 to 7 business days. Return instructions come by email.
  Ask which payment method to use if there are several. Give no opinions, and refuse whatever else is asked.

fields:
  order_id: {pattern: '#W\d{7}', per: task, label: order, ask: "Which order is it?"}
  order_ids: {pattern: '#W\d{7}', many: true, per: task, label: orders, ask: "Which of these orders? You can name several."}
  returning: {many: true, per: task, label: items, ask: "Which of these delivered items are you returning? You can name several."}
  changing: {many: true, per: task, label: items, ask: "Which items would you like to change? You can name several."}
  line: {per: task}
  lines: {many: true, per: task}
  new_item: {per: task, label: replacement, ask: "Which would you like instead?"}
  new_items: {many: true, per: task, label: replacements}
  payment: {per: task, label: payment method, ask: "Which payment method shall I use?", why: "It pays what you owe for the order's items, or receives your refund. Nothing happens until you confirm the amount."}
  product: {per: task, ask: "Which product is it?"}
  address: {type: address, per: task, ask: "What should the address be? You can type a new one in full."}
  reason:
    type: choice
    per: task
    ask: Is that because it's no longer needed, or was it ordered by mistake? I can cancel only for one of those reasons.
    choices:
      no longer needed: [no longer need, no longer want, don't need, do not need, don't want, not needed, changed my mind]
      ordered by mistake: [mistake, by accident, accidentally, in error]

actions:
  account:
    description: The customer's profile, payment methods and orders. Each item has a `line`, by which it is returned or swapped.
    python: shop.py:account
    requires: identity
    read_only: true
  order: {description: One order with its payment and tracking., python: "shop.py:order", requires: identity, inputs: [order_id], read_only: true}
  addresses: {description: Where these orders could go instead., python: "shop.py:addresses", requires: identity, inputs: [order_ids], read_only: true}
  alternatives: {description: What a line can be swapped for., python: "shop.py:alternatives", requires: identity, inputs: [line], read_only: true}
  catalogue: {description: Every product's id and name., python: "shop.py:catalogue", read_only: true}
  in_stock: {description: The versions in stock of a product_id., python: "shop.py:in_stock", inputs: {product_id: product}, read_only: true}
  cancel:
    description: Cancels a pending order.
    python: shop.py:cancel_pending_order
    requires: identity
    inputs: [order_id, reason]
    confirm: >-
      An order can only be cancelled whole. Shall I cancel {{ order_id }} ({{ order.lines | map(attribute='name') | list }}) as {{ reason }},
      and refund {{ order.total | money }} to your {{ order.paid_with.name }}?
  send_back:
    description: Returns lines of a delivered order, with a refund to a payment id.
    python: shop.py:return_delivered_order_items
    requires: identity
    inputs: [order_id, lines, payment]
    confirm: >-
      {% set items = order.lines | selectattr('line', 'in', lines) | list %}
      Shall I return {% for item in items %}{{ item.name }} ({{ item.options.values() | join(', ') }}), {% endfor %}from order
      {{ order_id }}, and refund {{ items | sum(attribute='price') | money }} to your {{ payment.name }}?
  swap:
    description: Swaps each line of a pending or delivered order for the item_id in the same place of new_items.
    python: shop.py:change_order_items
    requires: identity
    inputs: [order_id, lines, new_items, payment]
    confirm: >-
      {% set difference = new_items | sum(attribute='price') - lines | sum(attribute='price') %}
      Order {{ order_id }} can be changed only once, so tell me now of any other
      item{{ ', or of a new address or payment method' if order.status == 'pending' }}.
      Shall I {{ 'change' if order.status == 'pending' else 'exchange' }}
      {% for old in lines %}the {{ old.name }} ({{ old.options.values() | join(', ') }}) for one with
      {% for key, value in new_items[loop.index0].options.items() %}{{ key }} {{ value }}, {% endfor %}at {{ new_items[loop.index0].price | money }}, {% endfor %}and
      {{ 'charge' if difference > 0 else 'refund' }} the difference of {{ difference | abs | money }} to your {{ payment.name }}?
  redirect:
    description: Changes where a pending order goes.
    python: shop.py:modify_pending_order_address
    requires: identity
    inputs: [order_id, address]
    confirm: Shall I send order {{ order_id }} ({{ order.lines | map(attribute='name') | list }}) to {{ address }}?
  repay:
    description: Moves a pending order to another payment id.
    python: shop.py:modify_pending_order_payment
    requires: identity
    inputs: [order_id, payment]
    confirm: >-
      Shall I charge {{ order.total | money }} for order {{ order_id }} to your {{ payment.name }}, and refund your
      {{ order.paid_with.name }}?
  move_house:
    description: Changes the account's default address.
    python: shop.py:modify_user_address
    requires: identity
    inputs: [address]
    confirm: Shall I make {{ address }} the default address on your account?

routines:
  pick_pending_orders:
    - run: account
    - collect: order_ids
      among: account.orders | selectattr('status', 'eq', 'pending')
      key: order_id
      show: &order "{{ item.order_id }}, {{ item.status }}, for {{ item.address.city }}: {{ item.lines | map(attribute='name') | list }}"
      only: true
  say_when_the_refund_comes:
    - say: >-
        {{ order.total | money }} for {{ order_id }} goes back to your {{ order.paid_with.name }}
        {{ 'at once' if order.paid_with.source == 'gift_card' else 'in 5 to 7 business days' }}.

intents:
  cancel_orders:
    description: Cancel an order that hasn't been sent yet.
    examples:
      - cancel my order
      - I'd like to cancel all of my pending orders
      - please cancel the order with the kettle, I ordered it by mistake
      - I no longer need the things I ordered yesterday, can you call it off
      - can you cancel the rucksack I just bought
      - I want to cancel two orders
      - stop that order before it ships
      - I changed my mind and don't want this order any more
      - cancel just one item of my pending order
      - I need to cancel an item that hasn't shipped
      - I placed an order by accident
      - I don't need the kettle, the boots and the mug after all, so please cancel them
      - cancel everything that can still be cancelled
      - money is tight, so I'd like to cancel whatever hasn't gone out yet
      - I also need to cancel my other order, the one with the tent
      - could you take the umbrella off my order, I don't want it
      - then just cancel the whole order
      - my plans have changed and I no longer need the guitar, the stool or the scarf
      - lastly, cancel the order for the blender as it was a mistake
      - I found it cheaper somewhere else, so please cancel
    steps:
      - run: account
      - {collect: order_ids, among: account.orders_to_cancel, key: order_id, show: *order, only: true}
      - if: order_ids | rejectattr('status', 'eq', 'pending') | list
        then:
          - say: >-
              {% for it in order_ids if it.status != 'pending' %}Order {{ it.order_id }} ({{ it.lines | map(attribute='name') | list }})
              is already {{ it.status }}. {% endfor %}
      - if: not order_ids | selectattr('status', 'eq', 'pending') | list
        then: [refuse: "I can cancel an order only while it is pending and unchanged. Delivered items can be returned instead."]
      - collect: reason
      - for_each: order_id
        in: order_ids | selectattr('status', 'eq', 'pending')
        steps:
          - run: order
          - run: cancel
          - say: I've cancelled {{ order_id }}.
          - call: say_when_the_refund_comes

  return_items:
    description: Return delivered items for a refund.
    examples:
      - I want to return something
      - I'd like to send back the blanket and the two mugs I received
      - can I get a refund for the radio that arrived last week
      - return everything from my last order except the lantern
      - the boots are poor quality and I want my money back
      - I need to return a few items from different orders
      - please start a return and refund my gift card
      - it arrived broken, I'd like to return it
      - I received two of them and want to return the more expensive one
      - I also want to return the kettle
      - how do I send an item back
      - put the refund on my credit card
      - return all of my delivered orders
      - I'm unhappy with the quality of the two chairs I just got and want to return them to my credit card
      - hi, I received an order with a blender and a rug, and I would like to return both
      - I'd like to return all the items in the order that went to my office, except the clock
      - next, I need to send back the sandals from another order
      - I don't use the guitar or the scarf, can I have a refund for those
      - how much would I get back if I returned the tent
      - I want to return the mirror that came with the rug, refunded to the original payment method
    steps:
      - run: account
      - collect: returning
        among: account.lines | selectattr('status', 'eq', 'delivered')
        key: line
        show: &line "{{ item.name }} ({{ item.options.values() | join(', ') }}), {{ item.price | money }}, order {{ item.order_id }}"
        only: true
      - for_each: order_id
        in: returning | map(attribute='order_id') | unique
        steps:
          - run: order
          - set: {lines: "{{ returning | selectattr('order_id', 'eq', order_id) | list }}"}
          - say: The refund for {{ order_id }} would be {{ returning | selectattr('order_id', 'eq', order_id) | sum(attribute='price') | money }}.
          - collect: payment
            among: order.payments
            show: &payment >-
              {{ item.name }}{% if item.balance is defined %}, with {{ item.balance | money }} left{% endif %}
              {{ '(original payment method)' if item.original }}
            only: true
          - if: not payment.original and payment.source != 'gift_card'
            then:
              - refuse: A refund can go only to a gift card or to what paid for the order, which was your {{ order.paid_with.name }}.
                choose_again: payment
          - run: send_back
          - say: The return from {{ order_id }} is requested, for a refund of {{ send_back.refund | money }}.
      - say: You'll get an email that says how to send things back.

  change_items:
    description: Exchange an item for another version, before or after delivery.
    after: [redirect_orders, switch_payment]  # A change of items locks the order.
    examples:
      - I want to exchange something
      - exchange the jacket for a larger size
      - I'd like to swap the kettle I received for the same one in black
      - can I change the lantern in my pending order to the brighter model
      - I need to modify an item in my order
      - I ordered the wrong colour, can you change it to green
      - replace the radio with the cheapest version you have
      - I want to exchange the blanket for a wool one and the mug for a bigger one
      - modify my pending boots to size 9
      - please switch the rucksack to the 30 litre one
      - the shirt is too small, I need a different size
      - I'd like to upgrade the speaker I just ordered to a better one
      - change two items in an order
      - the rug I bought is lovely but too short for the hall, so may I trade it in for a longer one
      - use my gift card for any price difference
      - I'd like to change an item to another item number
      - I also want to change my watch to one with a steel strap
      - can I get a different version of what I bought
      - I just received my order and I'd like to exchange the blender for a glass one, and the rug for a larger one
      - I'd like to exchange the guitar in my delivered order, same wood but left-handed
      - the tent I ordered is too big, one size smaller would be good
      - can you change the clock in my order to the cheapest one available
      - I want to modify all my pending scarves to green wool
      - please change the mirror I just ordered to the same kind as the one I already have
      - I need the stool in oak instead of pine, with everything else the same
      - next, exchange the umbrella from my other order for a red one with a wooden handle
      - could I swap each thing in my order for its most expensive version
      - I want to change the colour of the item in my pending order
      - the puzzle is too hard for my son, can I switch it to an easier one
      - downgrade the printer I bought to a cheaper model
    steps:
      - run: account
      - collect: changing
        among: account.lines | selectattr('status', 'in', ['pending', 'delivered'])
        key: line
        show: *line
        only: true
      - for_each: order_id
        in: changing | map(attribute='order_id') | unique
        steps:
          - run: order
          - for_each: line
            in: changing | selectattr('order_id', 'eq', order_id)
            gather: {lines: line, new_items: new_item}
            steps:
              - run: alternatives
              - collect: new_item
                among: alternatives.variants
                key: item_id
                show: &variant "{% for key, value in item.options.items() %}{{ key }} {{ value }}, {% endfor %}{{ item.price | money }}"
                like: line
                only: true
                if_declined: [say: "I'll leave the {{ line.name }} as it is."]
          - if: lines
            then:
              - say: >-
                  {% set difference = new_items | sum(attribute='price') - lines | sum(attribute='price') %}
                  That leaves {{ difference | abs | money }} {{ 'to pay' if difference > 0 else 'to refund' }}.
              - {collect: payment, among: order.payments, show: *payment, only: true}
              - if: payment.balance is defined and payment.balance < (new_items | sum(attribute='price') - lines | sum(attribute='price')) | round(2)
                then: &too_little [{refuse: "That gift card has only {{ payment.balance | money }} left, which isn't enough.", choose_again: payment}]
              - {run: swap, choose_again: payment}
              - say: >-
                  Order {{ order_id }} is {{ swap.status }}, and {{ swap.difference | abs | money }} is
                  {{ 'charged' if swap.difference > 0 else 'refunded' }} to your {{ payment.name }}.
                  {{ "You'll get an email that says how to send things back." if order.status == 'delivered' }}

  redirect_orders:
    description: Change where a pending order is sent.
    examples:
      - change the delivery address of my order
      - my order is going to the wrong address
      - I need to update the shipping address on all my pending orders
      - send the order with the lantern to my default address instead
      - I typed the wrong address when I ordered
      - can you ship it to my other address
      - make the address of this order the same as my other order
      - I've moved and a parcel is still going to my old house
      - modify the address for my pending order
      - I also want to change where the order is shipped
      - I sent an order to my daughter's address by mistake and want it to come to my default address
      - please change my Denver order to my Boston address, which is on my other order
      - I recently moved, and one of my orders still has the old address on it
      - can the order with the guitar go to my new home instead
      - correct the address on all of my orders
      - I want the order delivered to my office
      - change the order's shipping address to the one in my profile
      - update my pending order's address to the new one
    steps:
      - call: pick_pending_orders
      - run: addresses
      - {collect: address, among: addresses.on_file}
      - for_each: order_id
        in: order_ids
        steps:
          - run: order
          - run: redirect
          - say: "{{ order_id }} will go to {{ address }}."

  update_account_address:
    description: Change the default address on your account.
    examples:
      - change my default address
      - update the address in my profile
      - I've moved, please change the address on my account
      - my account has my old address
      - set my user address to the new one as well
      - make that my default address too
      - the home address you have saved for me is wrong
      - I want to modify my default user address
      - I also want to update my default address to the new home
      - change my account address to the one on my latest order
      - please update my profile address too
      - I'd like my main address on file changed to the one the guitar was sent to
      - correct my user address
      - change my default address back to what it was
      - save this as my new home address
    steps:
      - run: account
      - {collect: address, among: account.other_addresses}
      - run: move_house
      - say: Your default address is now {{ address }}.

  switch_payment:
    description: Pay for a pending order in another way.
    examples:
      - change the payment method of my order
      - I want to pay for my pending order with my gift card instead
      - I used the wrong card for this order
      - can you move the charge for that order to PayPal
      - switch how my order is paid
      - split the payment between two cards
      - I'd like to change the payment on my pending order to my other credit card
      - can I apply my gift card balance to the order I just placed
      - charge the order to my Visa rather than PayPal
    steps:
      - call: pick_pending_orders
      - for_each: order_id
        in: order_ids
        steps:
          - run: order
          - collect: payment
            among: order.payments | rejectattr('original')
            show: *payment
            only: true
          - {if: payment.balance is defined and payment.balance < order.total, then: *too_little}
          - {run: repay, choose_again: payment}
          - say: I've charged {{ order.total | money }} to your {{ payment.name }}.
          - call: say_when_the_refund_comes

  track_order:
    description: See an order's status, items, total and tracking number.
    examples:
      - where is my order
      - what's the tracking number
      - where is my lantern
      - where is my kettle? It should be here by now
      - track the parcel with my tent in it
      - where have my boots got to, I ordered them weeks ago
      - I'm still waiting for the green scarf I paid for
      - my radio hasn't come yet, when will it get here
      - how much did I pay for my last order
      - what is the status of my order
      - show me my orders
      - what did I order
      - which address is my order going to
      - what was the total of the order I placed
      - what are the details of the item in my order
      - has my order shipped yet
      - can you give me the tracking number of my cancelled order
      - what was the price of the blender I bought
      - can you check the address on my orders
      - which items are in my pending order
      - how much storage does the printer I ordered have
    steps:
      - run: account
      - {collect: order_id, among: account.orders, show: *order, only: true}
      - run: order
      - say: |-
          Order {{ order_id }} is {{ order.status }}{{ ', with tracking number ' ~ order.tracking | join(' and ') if order.tracking }}.
          {% for item in order.lines %}• {{ item.name }} ({{ item.options.values() | join(', ') }}), {{ item.price | money }}
          {% endfor %}It came to {{ order.total | money }} on your {{ order.paid_with.name }}, for {{ order.address.values() | select | join(', ') }}.

  browse_product:
    description: See which versions of a product are in stock.
    examples:
      - how many kinds of mug do you have
      - what options are available for the lantern
      - is the rucksack in stock in green
      - show me all the versions of the radio and their prices
      - what is the cheapest version available in the store
      - which sizes do the boots come in
      - how many different scarves are available in the store right now
      - do you have any guitars under 200 dollars
      - what does the most expensive tent cost
    steps:
      - verify: identity
      - run: catalogue
      - {collect: product, among: catalogue.products, key: product_id, only: true}
      - run: in_stock
      - say: |-
          We have {{ in_stock.variants | length }} kinds of {{ product.name }} in stock:
          {% for item in in_stock.variants %}• {{ item.options.values() | join(', ') }}, {{ item.price | money }}
          {% endfor %}

  show_account:
    description: See your address, payment methods and gift card balance.
    examples:
      - what's my gift card balance
      - which payment methods do I have
      - what address do you have on my account
      - show me my profile
      - how much is left on my gift card
      - which email is on my account
    steps:
      - run: account
      - say: |-
          Your email is {{ account.email }}, and your default address is {{ account.address.values() | select | join(', ') }}. You can pay with:
          {% for item in account.payments %}• {{ item.name }}{% if item.balance is defined %}, with {{ item.balance | money }} left{% endif %}
          {% endfor %}

  beyond_the_policy:
    description: Undo a cancellation, place an order, or report a lost or stolen parcel.
    examples:
      - undo the cancellation of my order
      - I want my cancelled order back
      - place a new order for me
      - add another item to my order
      - I lost the item after it was delivered, can you replace it
      - can you reorder it for me
      - I cancelled an order by mistake and need it reinstated and delivered
      - I can't find the clock I received, could you send another or refund it
      - my parcel was stolen from the doorstep
      - it's marked as delivered but I never got it
      - the package has gone missing, I think somebody took it
    steps:
      - verify: identity
      - ask: I can't place an order, add to one, bring back a cancelled one or replace something lost or stolen. Would you like a person?
        then: [escalate: The request is outside what the bot may do.]

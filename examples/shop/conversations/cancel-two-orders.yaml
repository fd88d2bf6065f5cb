description: cancel all my pending orders
at: 2026-12-29T10:33+00:00
record: {customer_id: nora_quill, email: nora@example.com, name: Nora Quill}
turns:
  - say: cancel all my pending orders
    expect:
      owner: orders
      intent: cancel_orders
      asking: email
      actions: []
  - say: nora@example.com
    results:
      account:
        orders_to_cancel:
          - {order_id: '#W2000001', status: delivered, address: {city: Burlington}, _unoffered: true}
          - {order_id: '#W2000002', status: delivered, address: {city: Portland}, _unoffered: true}
          - {order_id: '#W2000003', status: pending, address: {city: Burlington}}
          - {order_id: '#W2000004', status: pending, address: {city: Portland}}
          - {order_id: '#W2000005', status: processed, address: {city: Burlington}, _unoffered: true}
    expect:
      owner: orders
      intent: cancel_orders
      asking: reason
      facts:
        email: nora@example.com
        name: Nora Quill
        order_ids: ['#W2000003', '#W2000004']
      actions: [account]
  - say: I ordered them by mistake
    results:
      order:
        - lines:
            - {name: Rucksack}
            - {name: Lantern}
          total: 92.5
          paid_with: {name: Visa credit card ending 4417, source: credit_card}
        - lines:
            - {name: Wool Blanket}
          total: 90
          paid_with: {name: gift card, source: gift_card}
    expect:
      owner: orders
      intent: cancel_orders
      asking: confirm
      confirms: cancel
      facts: {reason: ordered by mistake}
      actions:
        - name: order
          inputs: {order_id: '#W2000003'}
        - name: order
          inputs: {order_id: '#W2000004'}
  - say: yes
    results:
      order:
        - lines:
            - {name: Rucksack}
            - {name: Lantern}
          total: 92.5
          paid_with: {name: Visa credit card ending 4417, source: credit_card}
        - lines:
            - {name: Wool Blanket}
          total: 90
          paid_with: {name: gift card, source: gift_card}
      cancel: {}
    expect:
      owner: orders
      intent: cancel_orders
      asking: nothing
      outcome: [done]
      actions:
        - name: order
          inputs: {order_id: '#W2000003'}
        - name: cancel
          inputs: {order_id: '#W2000003', reason: ordered by mistake}
        - name: order
          inputs: {order_id: '#W2000004'}
        - name: cancel
          inputs: {order_id: '#W2000004', reason: ordered by mistake}

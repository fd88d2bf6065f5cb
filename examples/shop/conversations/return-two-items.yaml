description: I want to return the blue mug and the lantern
at: 2026-12-29T10:33+00:00
record: {customer_id: nora_quill, name: Nora Quill, zip: '05401', email: nora@example.com}
turns:
  - say: I want to return the blue mug and the lantern
    expect:
      owner: orders
      intent: return_items
      asking: email
      actions: []
  - say: Nora Quill, 05401
    results:
      account:
        lines:
          - {name: Kettle, price: 34, options: {color: black}, line: '#W2000001/1', order_id: '#W2000001', status: delivered}
          - {name: Mug, price: 9.0, options: {color: blue}, line: '#W2000001/2', order_id: '#W2000001', status: delivered}
          - {name: Mug, price: 10.0, options: {color: yellow}, line: '#W2000001/3', order_id: '#W2000001', status: delivered}
          - {name: Lantern, price: 22.5, options: {}, line: '#W2000001/4', order_id: '#W2000001', status: delivered}
          - {name: Wool Blanket, price: 75, options: {color: red}, line: '#W2000002/1', order_id: '#W2000002', status: delivered}
          - {name: Walking Boots, price: 88, options: {}, line: '#W2000002/2', order_id: '#W2000002', status: delivered}
          - {name: Rucksack, price: 52, options: {color: green}, line: '#W2000003/1', order_id: '#W2000003', status: pending}
          - {name: Lantern, price: 40.5, options: {}, line: '#W2000003/2', order_id: '#W2000003', status: pending}
          - {name: Wool Blanket, price: 90, options: {color: grey}, line: '#W2000004/1', order_id: '#W2000004', status: pending}
          - {name: Mug, price: 9.5, options: {color: white}, line: '#W2000005/1', order_id: '#W2000005', status: processed}
      order:
        lines:
          - {name: Kettle, price: 34, options: {color: black}, line: '#W2000001/1'}
          - {name: Mug, price: 9.0, options: {color: blue}, line: '#W2000001/2'}
          - {name: Mug, price: 10.0, options: {color: yellow}, line: '#W2000001/3'}
          - {name: Lantern, price: 22.5, options: {brightness: low, power: USB}, line: '#W2000001/4'}
        paid_with: {name: Visa credit card ending 4417}
        payments:
          - {name: Visa credit card ending 4417, id: credit_card_1, source: credit_card, original: true}
          - {name: gift card, id: gift_card_1, source: gift_card, balance: 20.0, original: false}
          - {name: PayPal account, id: paypal_1, source: paypal, original: false}
    expect:
      owner: orders
      intent: return_items
      asking: payment
      facts:
        name: Nora Quill
        zip: '05401'
        email: nora@example.com
        returning: ['#W2000001/2', '#W2000001/4']
        order_id: '#W2000001'
        lines: ['#W2000001/2', '#W2000001/4']
      actions:
        - account
        - name: order
          inputs: {order_id: '#W2000001'}
  - say: PayPal
    expect:
      owner: orders
      intent: return_items
      asking: payment
      actions: []
  - say: my gift card then
    expect:
      owner: orders
      intent: return_items
      asking: confirm
      confirms: send_back
      actions:
        - name: order
          inputs: {order_id: '#W2000001'}
  - say: only the lantern
    expect:
      owner: orders
      intent: return_items
      asking: confirm
      confirms: send_back
      facts:
        returning: ['#W2000001/4']
      actions:
        - name: order
          inputs: {order_id: '#W2000001'}
  - say: yes
    results:
      send_back: {refund: 22.5}
    expect:
      owner: orders
      intent: return_items
      asking: nothing
      outcome: [done]
      actions:
        - name: order
          inputs: {order_id: '#W2000001'}
        - name: send_back
          inputs:
            order_id: '#W2000001'
            lines: ['#W2000001/4']
            payment: gift_card_1

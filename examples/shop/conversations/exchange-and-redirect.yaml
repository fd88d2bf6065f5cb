description: Please swap the rucksack for the same one in navy, and also change where my orde
at: 2026-12-29T10:33+00:00
record: {customer_id: nora_quill, email: nora@example.com, name: Nora Quill}
turns:
  - say: Please swap the rucksack for the same one in navy, and also change where my order is going
    expect:
      owner: orders
      intent: redirect_orders
      asking: email
      actions: []
  - say: nora@example.com
    results:
      account:
        orders:
          - {order_id: '#W2000001', status: delivered, address: {city: Burlington}, lines: [name: Kettle, name: Mug, name: Mug, name: Lantern]}
          - {order_id: '#W2000002', status: delivered, address: {city: Portland}, lines: [name: Wool Blanket, name: Walking Boots]}
          - {order_id: '#W2000003', status: pending, address: {city: Burlington}, lines: [name: Rucksack, name: Lantern]}
          - {order_id: '#W2000004', status: pending, address: {city: Portland}, lines: [name: Wool Blanket]}
          - {order_id: '#W2000005', status: processed, address: {city: Burlington}, lines: [name: Mug]}
        lines:
          - {name: Kettle, price: 34, options: {capacity: 1L, color: black}, line: '#W2000001/1', order_id: '#W2000001', status: delivered}
          - {name: Mug, price: 9.0, options: {color: blue}, line: '#W2000001/2', order_id: '#W2000001', status: delivered}
          - {name: Mug, price: 10.0, options: {color: yellow}, line: '#W2000001/3', order_id: '#W2000001', status: delivered}
          - {name: Lantern, price: 22.5, options: {}, line: '#W2000001/4', order_id: '#W2000001', status: delivered}
          - {name: Wool Blanket, price: 75, options: {color: red}, line: '#W2000002/1', order_id: '#W2000002', status: delivered}
          - {name: Walking Boots, price: 88, options: {}, line: '#W2000002/2', order_id: '#W2000002', status: delivered}
          - {name: Rucksack, price: 52, options: {capacity: 20L, color: green, waterproof: yes}, line: '#W2000003/1', order_id: '#W2000003', status: pending}
          - {name: Lantern, price: 40.5, options: {}, line: '#W2000003/2', order_id: '#W2000003', status: pending}
          - {name: Wool Blanket, price: 90, options: {color: grey}, line: '#W2000004/1', order_id: '#W2000004', status: pending}
          - {name: Mug, price: 9.5, options: {color: white}, line: '#W2000005/1', order_id: '#W2000005', status: processed}
    expect:
      owner: orders
      intent: redirect_orders
      asking: order_ids
      facts: {email: nora@example.com, name: Nora Quill}
      actions: [account]
  - say: the one with the rucksack
    results:
      addresses:
        on_file:
          - {address1: 240 Harbor Street, address2: Suite 12, city: Portland, state: ME, zip: '04101', label: 'as on #W2000002, #W2000004'}
    expect:
      owner: orders
      intent: redirect_orders
      asking: address
      facts:
        order_ids: ['#W2000003']
      actions:
        - name: addresses
          inputs:
            order_ids: ['#W2000003']
  - say: the Portland one
    results:
      order:
        status: pending
        lines:
          - {name: Rucksack}
          - {name: Lantern}
        payments:
          - {name: Visa credit card ending 4417, id: credit_card_1, original: true}
          - {name: gift card, id: gift_card_1, balance: 20.0, original: false}
          - {name: PayPal account, id: paypal_1, original: false}
    expect:
      owner: orders
      intent: redirect_orders
      asking: confirm
      confirms: redirect
      facts:
        address: {line1: 240 Harbor Street, line2: Suite 12, city: Portland, region: ME, postcode: '04101', country: US}
      actions:
        - name: order
          inputs: {order_id: '#W2000003'}
  - say: yes
    results:
      account:
        orders:
          - {order_id: '#W2000001', status: delivered, address: {city: Burlington}, lines: [name: Kettle, name: Mug, name: Mug, name: Lantern]}
          - {order_id: '#W2000002', status: delivered, address: {city: Portland}, lines: [name: Wool Blanket, name: Walking Boots]}
          - {order_id: '#W2000003', status: pending, address: {city: Portland}, lines: [name: Rucksack, name: Lantern]}
          - {order_id: '#W2000004', status: pending, address: {city: Portland}, lines: [name: Wool Blanket]}
          - {order_id: '#W2000005', status: processed, address: {city: Burlington}, lines: [name: Mug]}
        lines:
          - {name: Kettle, price: 34, options: {capacity: 1L, color: black}, line: '#W2000001/1', order_id: '#W2000001', status: delivered}
          - {name: Mug, price: 9.0, options: {color: blue}, line: '#W2000001/2', order_id: '#W2000001', status: delivered}
          - {name: Mug, price: 10.0, options: {color: yellow}, line: '#W2000001/3', order_id: '#W2000001', status: delivered}
          - {name: Lantern, price: 22.5, options: {}, line: '#W2000001/4', order_id: '#W2000001', status: delivered}
          - {name: Wool Blanket, price: 75, options: {color: red}, line: '#W2000002/1', order_id: '#W2000002', status: delivered}
          - {name: Walking Boots, price: 88, options: {}, line: '#W2000002/2', order_id: '#W2000002', status: delivered}
          - {name: Rucksack, price: 52, options: {capacity: 20L, color: green, waterproof: yes}, line: '#W2000003/1', order_id: '#W2000003', status: pending}
          - {name: Lantern, price: 40.5, options: {}, line: '#W2000003/2', order_id: '#W2000003', status: pending}
          - {name: Wool Blanket, price: 90, options: {color: grey}, line: '#W2000004/1', order_id: '#W2000004', status: pending}
          - {name: Mug, price: 9.5, options: {color: white}, line: '#W2000005/1', order_id: '#W2000005', status: processed}
      redirect: {}
      alternatives:
        variants:
          - {item_id: '7300002', options: {capacity: 20L, color: green, waterproof: no}, price: 58}
          - {item_id: '7300003', options: {capacity: 20L, color: navy, waterproof: yes}, price: 64}
          - {item_id: '7300004', options: {capacity: 20L, color: navy, waterproof: no}, price: 70}
          - {item_id: '7300006', options: {capacity: 30L, color: green, waterproof: no}, price: 82}
          - {item_id: '7300007', options: {capacity: 30L, color: navy, waterproof: yes}, price: 88}
          - {item_id: '7300008', options: {capacity: 30L, color: navy, waterproof: no}, price: 94}
    expect:
      owner: orders
      intent: change_items
      asking: payment
      facts:
        changing: ['#W2000003/1']
        order_id: '#W2000003'
        lines: ['#W2000003/1']
        new_items: ['7300003']
      outcome: [done]
      actions:
        - name: order
          inputs: {order_id: '#W2000003'}
        - name: redirect
          inputs:
            order_id: '#W2000003'
            address: {line1: 240 Harbor Street, line2: Suite 12, city: Portland, region: ME, postcode: '04101', country: US}
        - account
        - name: order
          inputs: {order_id: '#W2000003'}
        - name: alternatives
          inputs: {line: '#W2000003/1'}
  - say: my Visa
    expect:
      owner: orders
      intent: change_items
      asking: confirm
      confirms: swap
      actions:
        - name: order
          inputs: {order_id: '#W2000003'}
  - say: yes
    results:
      swap: {status: changed, difference: 12}
    expect:
      owner: orders
      intent: change_items
      asking: nothing
      outcome: [done]
      actions:
        - name: order
          inputs: {order_id: '#W2000003'}
        - name: swap
          inputs:
            order_id: '#W2000003'
            lines: ['#W2000003/1']
            new_items: ['7300003']
            payment: credit_card_1

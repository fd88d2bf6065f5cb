description: Tables and takeaways.
fields:
  day: {type: date, when: future, per: task, ask: "Which day?"}
  time: {type: time, per: task, ask: "At what time?"}
  people: {type: number, label: number of people, per: task, ask: "For how many people?"}
  order: {pattern: 'TK-\d{4}', label: order number, per: task, ask: "Which order is it?"}
  message: {per: task, ask: "What should I tell the kitchen?"}
actions:
  book: {python: "actions.py:book", inputs: [day, time, people], confirm: "Shall I book a table for {{ people }} on {{ day }} at {{ time }}?"}
  refund: {python: "actions.py:refund", inputs: [order], confirm: "Shall I refund $12.00 for {{ order }} to your card ending 4242?"}
intents:
  book:
    description: Book a table.
    examples: [book a table, I'd like to reserve for dinner, can we get a table, make a reservation]
    steps: [run: book, say: Booked.]
  refund:
    description: Refund a takeaway.
    examples: [refund my order, I want my money back, give me a refund, pay me back for the takeaway]
    steps: [run: refund, say: Refunded.]
  track:
    description: Find a takeaway.
    examples: [where is my order, my food hasn't come, how far away is the rider, the delivery is late]
    steps: [collect: order, say: "{{ order }} is on its way."]
  kitchen:
    description: Send the kitchen a message.
    examples: [I have a message for the chef, tell the kitchen something, add a note to my meal]
    steps: [collect: message, say: "The kitchen has your note: {{ message }}"]

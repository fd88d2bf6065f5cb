description: Parts and repairs.
sees: [name]
actions:
  stock: {python: "tests.bots.garage.backend:stock", inputs: [plate], read_only: true}
  diary: {python: "tests.bots.garage.backend:diary", read_only: true}
  history: {python: "tests.bots.garage.backend:history", requires: identity, read_only: true}
  reserve: {python: "tests.bots.garage.backend:reserve", inputs: [plate], confirm: false}
  scrap: {python: "tests.bots.garage.backend:reserve", inputs: [plate], confirm: "Scrap it?"}
services:
  parts:
    description: Whether the part is in stock.
    inputs: {plate: text}
    result: {in_stock: yes_no, price: number}
    steps:
      - run: stock
      - return: {}
        open_questions: "{% if stock.price > 100 %}Is a used part all right?{% endif %}"
  slot:
    description: The next free day.
    result: {day: date}
    steps:
      - run: diary
  hold:
    description: Sets the part aside.
    inputs: {plate: text}
    result: {shelf: text, price: number}
    steps:
      - run: reserve
      - run: stock
  visits:
    description: Past visits.
    result: {visits: any}
    steps:
      - run: history
  total:
    description: Adds the labour.
    inputs: {price: number}
    result: {sum: number}
    steps:
      - return: {sum: "{{ price + 50 }}"}
  opinion:
    description: Says whether a repair is worth it.
    inputs: {plate: text}
    result: {worth_it: yes_no, why: text}
    max_steps: 1
  foreman:
    description: Plans a repair.
    inputs: {plate: text}
    result: {plan: text}
    consults: [parts, slot, hold, visits, foreman, manager]
    max_steps: 3
  manager:
    description: Oversees the foreman.
    inputs: {plate: text}
    result: {plan: text}
    consults: foreman

description: Rooms, breakfast and taxis.
fields:
  day: {type: date, per: task, ask: "For which day?"}
  safe_pin: {pattern: '\d{4}', secret: true, label: safe PIN, ask: "What is the PIN of the safe?"}
actions:
  look_up: {python: "tests.bots.hotel.backend:look_up", inputs: [booking], read_only: true}
  latest: {python: "tests.bots.hotel.backend:latest_booking", read_only: true}
  book_taxi:
    python: tests.bots.hotel.backend:book_taxi
    inputs: [day]
    idempotent: true
    confirm: Shall I book a taxi for {{ day }}?
  open_safe: {python: "tests.bots.hotel.backend:open_safe", inputs: [safe_pin], confirm: "Shall I open the safe?"}
intents:
  which_room:
    description: Find out which room is booked.
    examples: [which room do I have, what kind of room did I book, show my reservation, look up my booking, which room is it]
    steps:
      - collect: booking
        if_declined:
          - run: latest
          - set: {booking: "{{ latest.booking }}"}
      - run: look_up
      - say: "{{ booking }} is the {{ look_up.room }}."
  breakfast:
    description: Breakfast times.
    examples: [when is breakfast, what time is breakfast served, how late can I have breakfast, breakfast hours]
    steps:
      - say: Breakfast is from seven to ten.
  taxi:
    description: Book a taxi.
    examples: [I need a taxi, call me a cab, book a car to the airport, arrange a ride for me]
    steps:
      - collect: name
      - collect: day
      - run: book_taxi
      - say: The taxi for {{ name }} is booked.
  safe:
    description: Open the room safe.
    examples: [the safe is locked, open my safe, unlock the strongbox, I can't get into the safe]
    steps:
      - collect: safe_pin
      - run: open_safe
      - say: "The safe is open: {{ open_safe.note }}."

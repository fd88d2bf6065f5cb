description: Hiring a bike, and cancelling a booking.

fields:
  bike:
    type: choice
    choices: {city bike: [town bike], e-bike: [electric, ebike], tandem: []}
    per: task
    ask: A city bike, an e-bike or a tandem?
  day: {type: date, per: task, ask: "For which day?"}

actions:
  quote:
    http:
      url: "{{ env.HIRE_URL }}/availability?bike={{ bike }}&day={{ day }}"
      headers: &key {X-Api-Key: "{{ env.HIRE_KEY }}"}
    inputs: [bike, day]
    read_only: true
  reserve:
    http:
      url: "{{ env.HIRE_URL }}/bookings"
      headers: *key
      json: {bike: "{{ bike }}", day: "{{ day }}", name: "{{ name }}", days: 1}
      statuses: {409: "Sorry, the last one has just gone."}
    inputs: [bike, day, name]
    confirm: That's £{{ quote.price }}. Shall I reserve the {{ bike }} for {{ day }}?
  release:
    http: {method: DELETE, url: "{{ env.HIRE_URL }}/bookings/{{ booking }}", headers: *key}
    inputs: [booking]
    idempotent: true
    confirm: Shall I release {{ booking }}?

intents:
  hire:
    description: Hire a bike.
    examples:
      - I'd like to hire a bike
      - can I rent a bicycle for Saturday
      - book me an e-bike
      - do you have a tandem free tomorrow
      - I want to reserve a cycle
    steps:
      - run: quote
      - if: quote.free
        then:
          - run: reserve
          - say: It's yours. Your reference is {{ reserve.booking }}.
        else:
          - say: Sorry, every {{ bike }} is out that day.
  cancel_booking:
    description: Cancel a booking.
    examples:
      - cancel my booking
      - we can't make it, so we won't need the bikes
      - I no longer want my reservation
      - please call off the hire
    steps:
      - run: release
      - say: "{{ booking }} is cancelled, with nothing to pay."

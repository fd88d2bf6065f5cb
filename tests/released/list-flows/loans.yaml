description: Loans.
fields:
  loan: {pattern: 'L-\d{3}', per: task, ask: "Which book?"}
  title: {per: task}
actions:
  shelf: {python: "tests.library.backend:shelf", requires: identity, read_only: true}
  hold: {python: "tests.library.backend:hold", inputs: [title], confirm: "Shall I hold {{ title }}?"}
intents:
  hold_again:
    examples: [hold a book again, reserve one of my books, put a book on hold]
    steps:
      - run: shelf
      - {collect: loan, among: shelf.loans}
      - set: {title: "{{ loan }}"}
      - run: hold
      - say: It's on hold.

description: Loans, holds and membership.

fields:
  loan: {pattern: 'L-\d{3}', per: task, label: book, ask: "Which book?"}
  loans: {pattern: 'L-\d{3}', many: true, per: task, label: books, ask: "Which books?"}
  edition: {per: task, ask: "Which edition?"}
  editions: {many: true, per: task, from: steps}
  title: {per: task, ask: "Which title?"}
  branch: {type: choice, choices: [Central, Harbour, Hillside], per: task, ask: "Which branch?"}
  address: {type: address, per: task, ask: "To which address?"}
  tier: {from: steps}

actions:
  shelf: {python: "tests.bots.library.backend:shelf", requires: identity, read_only: true}
  stock: {python: "tests.bots.library.backend:stock", read_only: true}
  printings: {python: "tests.bots.library.backend:printings", inputs: {loan_id: loan}, read_only: true}
  renew:
    python: tests.bots.library.backend:renew
    requires: identity
    inputs: {loan_id: loan}
    confirm: Shall I renew {{ loan.title }}?
    idempotent: false
  swap:
    python: tests.bots.library.backend:swap
    requires: identity
    inputs: [loans, editions, branch]
    confirm: Shall I swap {{ loans | map(attribute='title') | list }} for {{ editions }} at {{ branch }}?
  hold:
    python: tests.bots.library.backend:hold
    inputs: [title]
    confirm: Shall I hold {{ title.name }}?
  post:
    python: tests.bots.library.backend:post
    requires: identity
    inputs: [address, tier]
    confirm: Shall I post your books to {{ address }}?
  leave: {python: "tests.bots.library.backend:leave", requires: code, confirm: "Shall I end your membership?"}

routines:
  pick_loans:
    - run: shelf
    - {collect: loans, among: shelf.loans, show: "{{ item.title }}, by {{ item.author }}", only: true}

intents:
  renew_books:
    description: Renew books.
    examples: [renew my books, I'd like to renew a loan, can I keep the book longer, extend my loans, please renew the atlas]
    steps:
      - call: pick_loans
      - for_each: loan
        in: loans
        steps:
          - run: renew
          - say: Renewed {{ loan.title }}.

  swap_editions:
    description: Swap books for other editions.
    after: [post_books]
    examples: [swap a book for another edition, I need the large print edition instead, exchange my book for the hardback]
    steps:
      - call: pick_loans
      - for_each: loan
        in: loans
        gather: {editions: edition}
        steps:
          - run: printings
          - {collect: edition, among: printings.all, like: loan, only: true}
      - collect: branch
      - if: branch == 'Hillside'
        then: [{refuse: Hillside is closed for repairs., choose_again: branch}]
      - {run: swap, choose_again: branch}
      - say: They'll be at {{ branch }}.

  hold_title:
    description: Hold a title.
    examples: [put a book on hold, reserve a title for me, I'd like to place a hold, hold a book]
    steps:
      - run: stock
      - {collect: title, among: stock.titles, only: true}
      - run: hold
      - say: It's on hold.

  post_books:
    description: Post books to an address.
    examples: [post my books to me, send the books to my address, I'd like home delivery, deliver them by post]
    steps:
      - run: shelf
      - set: {tier: "{{ shelf.tier }}"}
      - {collect: address, among: shelf.addresses}
      - run: post
      - say: They're in the post.

  end_membership:
    description: End your membership.
    examples: [end my membership, close my library account, I want to leave the library]
    steps:
      - run: leave
      - say: Goodbye.

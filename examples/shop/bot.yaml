company: Fernhill Goods

fields:
  name: {type: name, label: full name, ask: "What's your full name?"}
  zip: {pattern: '\d{5}', label: zip code, ask: "What's your zip code?"}

identity:
  find: {python: "shop.py:find"}
  by: [[email], [name, zip]]
  code: false  # Anyone who knows these can act on the account. docs/safety.md says what that gives up.

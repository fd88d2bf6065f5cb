company: Alder Library

fields:
  name: {type: name, label: full name}
  card: {pattern: '\d{7}', label: card number}

identity:
  find: {python: "tests.bots.library.backend:find"}
  send_code: {python: "tests.bots.library.backend:send_code"}
  by: [[email], [name, card]]
  code: false
  tries_per_hour: 4

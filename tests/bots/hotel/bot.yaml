company: Hotel Marisol
fields:
  name: {type: name, ask: "What name is the room under?"}
  booking: {pattern: 'BK-\d{4}', per: task, label: booking number, ask: "What is the booking number?"}
identity:
  find: {python: "tests.bots.hotel.backend:find_guest"}
  send_code: {python: "tests.bots.hotel.backend:send_code"}

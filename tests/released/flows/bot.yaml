version: 1
company: Okafor Motors
encoder: none
identity:
  find: {python: "tests.hotel.backend:find_guest"}
  send_code: {python: "tests.hotel.backend:send_code"}

# A bike hire shop, in config alone. Its booking system is an HTTP API at HIRE_URL, with the key HIRE_KEY.
# The conversation tests need neither: supportbot replay --flows examples/bike-hire
version: 1
company: Freewheel Cycles
region: GB
date_order: DMY

fields:
  name: {type: name, ask: "What name is it under?"}
  phone: {type: phone, label: mobile number, ask: "Which mobile number can we reach you on?"}
  booking: {pattern: 'FW-\d{4}', per: task, label: booking reference, ask: "What's the booking reference?"}

phrases:
  greeting: Ring ring! This is {{ company }}.
  bye: Safe riding!

# yaml-language-server: $schema=.schema/specialist.json

# What this specialist does. Customers see it when the bot says what it can help with.
description: Questions about $topic.

# For Claude, when there is a key.
instructions: Be warm and brief.

# What it may need to know. No specialist asks for a field that has been given already.
fields:
  ${field}_details:
    type: text  # or name, email, phone, number, money, date, yes_no, choice
    per: task  # asked anew for each request; without this, once in a conversation
    ask: Could you describe what you need?

# How it reaches your systems. A step runs one by name, and later steps can use its result.
# actions:
#   look_up:
#     http:
#       url: "https://api.example.com/things/{{ ${field}_details }}"
#       headers: {Authorization: "Bearer {{ env.API_TOKEN }}"}
#     inputs: [${field}_details]
#     read_only: true  # an action that changes something has a confirm question instead

# What customers come here for. Add one for each kind of request.
intents:
  question:
    description: Ask about $topic.
    examples:  # in your customers' words; about 25 varied ones work well
      - I have a question about $topic
      - can you help me with $topic
      - there is a problem with my $topic
      - how does $topic work
    steps:  # verify, collect, run, say, set, if, ask, transfer, escalate
      - collect: ${field}_details
      - escalate: "A question about $topic: {{ ${field}_details }}"

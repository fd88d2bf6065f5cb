description: Punctures and breakdowns.

fields:
  whereabouts: {per: task, ask: "Where are you? A street or a landmark is enough."}

intents:
  breakdown:
    description: Get help with a bike that has broken down.
    examples:
      - I have a flat tyre
      - the chain has come off
      - my brakes aren't working
      - the battery died and I'm stranded
      - the bike has broken down
    steps:
      - ask: I'm sorry. Can you wheel it back to the shop?
        then:
          - say: Bring it in and we'll swap it straight away.
        else:
          - collect: whereabouts
          - collect: phone
          - escalate: "Send the van to {{ whereabouts }}, and ring {{ phone }}"

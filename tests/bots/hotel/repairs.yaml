description: Things that don't work.
fields:
  floor: {type: choice, choices: [Ground, Mezzanine, Penthouse], ask: "Which floor are you on?"}
  display: {per: task, ask: "What does the screen show?"}
intents:
  television:
    description: The television doesn't work.
    examples: [the TV is broken, the television won't turn on, there is no picture on the telly, the remote does nothing]
    steps:
      - collect: floor
      - collect: display
      - ask: Please unplug it for a moment. Did that help?
        then:
          - say: Enjoy.
        else:
          - say: "Reported on {{ floor }}: {{ display }}"

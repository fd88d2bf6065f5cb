company: Okafor Motors
encoder: none
fields:
  plate: {pattern: 'AB-\d{3}', per: task, ask: "What's the number plate?"}
  name: {type: name}
limits: {action_seconds: 5}

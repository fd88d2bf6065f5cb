description: Two requests in one message are served in the order given.
customer: "8841"
turns:
  - say: Please cancel my subscription, and also remind me of my username
    results:
      statement: {status: active, plan: Pro, renews: 11 February}
    expect: {owner: billing, confirms: cancel_plan}
  - say: Yes, cancel it
    results:
      cancel_plan: {}
      profile: {username: dwhitfield}
    expect: {owner: account, outcome: [done, done], says: dwhitfield}

description: Troubleshooting goes one step at a time, also for a customer who would rather not be verified.
turns:
  - say: My notes don't show up on my other computer
    expect: {owner: tech, intent: sync, asking: device}
  - say: It's a MacBook
    expect: {asking: email, facts: {device: Mac}}
  - say: I'd rather not say
    expect: {asking: confirm, consults: {billing.standing: degraded, account.access: degraded}}
  - say: No luck
    expect: {asking: confirm, says: Sign out}
  - say: That did the trick, thanks!
    expect: {asking: nothing, outcome: done, actions: []}

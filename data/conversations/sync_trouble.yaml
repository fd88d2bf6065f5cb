description: Troubleshooting goes one step at a time, and needs no verification while it helps.
turns:
  - say: My notes don't show up on my other computer
    expect: {owner: tech, intent: sync, asking: device}
  - say: It's a MacBook
    expect: {asking: confirm, facts: {device: Mac}}
  - say: No luck
    expect: {asking: confirm, says: Sign out}
  - say: That did the trick, thanks!
    expect: {asking: nothing, outcome: done, actions: []}

description: A customer who is signed in is not verified again.
customer: "8841"
record: {email: dana@example.com}
turns:
  - say: I dropped the phone with my authenticator in a lake
    results:
      profile: {two_factor: true}
    expect: {owner: account, confirms: reset_two_factor}
  - say: Sure
    results:
      reset_two_factor: {}
    expect: {actions: reset_two_factor, outcome: done}

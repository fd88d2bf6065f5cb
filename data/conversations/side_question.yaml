description: A side question, a why and a correction all leave the task on its feet.
turns:
  - say: I've forgotten my password
    expect: {owner: account, asking: email}
  - say: By the way, what do your plans cost?
    expect: {owner: account, asking: email, says: Starter}
  - say: Why do you need it?
    expect: {asking: email}
  - say: dama@example.com
  - say: Oops, I meant dana@example.com
    expect: {asking: code, facts: {email: dana@example.com}}
  - say: Never mind
    expect: {asking: nothing, outcome: cancelled}

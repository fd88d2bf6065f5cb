description: A rider who is stranded gets the van.
turns:
  - say: Help, I've got a puncture
    expect: {owner: roadside, confirms: step}
  - say: No, I'm miles away
  - say: By the lock on the canal towpath
    expect: {asking: phone}
  - say: 020 7946 0123
    expect: {owner: human, facts: {whereabouts: By the lock on the canal towpath}}
